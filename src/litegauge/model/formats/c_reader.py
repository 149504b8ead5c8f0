"""Find the model in C source, as `xxd -i` and firmware projects write it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.model.schema import IDENTIFIER, IDENTIFIER_SPAN, has_identifier
from litegauge.units import listed

SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".ino")
MAX_SOURCE_BYTES = 512 * 2**20

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_CHARACTER = r"'(?:[^'\\\n]|\\\w{1,3}|\\.)'"
_LINE_COMMENT = r"//[^\n]*"
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
_DIRECTIVE = r"^[ \t]*#[^\n]*"
# Literals come first, so that a // inside one starts no comment.
_LITERAL_OR_IGNORED = re.compile(
    rf"(?P<literal>{_STRING}|{_CHARACTER})|{_LINE_COMMENT}|{_BLOCK_COMMENT}|{_DIRECTIVE}",
    re.DOTALL | re.MULTILINE,
)
_BRACED_LIST = re.compile(r"\{(?P<items>[^{}]*)(?P<closing>\}|\Z)")
_ASSIGNED_STRINGS = re.compile(rf"=\s*(?P<literals>(?:{_STRING}\s*)+)")
# The name that an initializer follows: as `name[...]`, or else as the last word.
_DECLARED_NAME = re.compile(r"(\w+)\s*\[[^\[\]]*\][^;{}\[\]]*$|(\w+)[\s={]*$")
_BYTE_CAST = re.compile(r"\(\s*(?:(?:un)?signed\s+)?(?:char|u?int8_t)\s*\)")
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_INTEGER = re.compile(r"([-+]?)(0x[\da-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,18})[ul]*")

_SIMPLE_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SIMPLE_ESCAPES["\n"] = ""  # A backslash at the end of a line continues it.
# How the identifier starts in a string: as text, in hexadecimal or in octal.
_IDENTIFIER_SPELLINGS = (IDENTIFIER.decode(), r"\x54\x46", r"\124")
_MAX_DECLARATION_LENGTH = 300
_MAX_QUOTED_ELEMENT = 40
_NOT_A_BYTE = -1


class _ModelArray(NamedTuple):
    """An array in the source whose bytes have the .tflite identifier."""

    name: str
    data: bytes


def read_c_array(source: bytes, name: str) -> bytes:
    """The bytes of the one model in `source`. Raises a UsageError about the file `name`."""
    code = _code_of(source)
    arrays = [*_string_arrays(code), *_braced_arrays(code, name)]
    if not arrays:
        raise UsageError(
            f"{name} holds no byte array that is a .tflite model",
            "If this header only declares the array, give the source file that defines it.",
        )
    if len({array.data for array in arrays}) > 1:
        raise UsageError(
            f"{name} holds {len(arrays)} models: {listed(array.name for array in arrays)}",
            "Put the one that you want in a file of its own.",
        )
    array = arrays[0]
    declared = _declared_length(code, array.name)
    if declared is not None and declared > len(array.data):
        raise UsageError(
            f"{name} is cut off: '{array.name}' has {len(array.data):,} of its {declared:,} bytes",
            "Generate the file again.",
        )
    return array.data


def _code_of(source: bytes) -> str:
    """The source as text, without its comments and preprocessor lines."""
    # Only ASCII matters here, and dropping NULs reads the UTF-16 that PowerShell's > writes.
    text = source.translate(None, b"\0").decode("ascii", errors="ignore").replace("\r", "\n")
    return _LITERAL_OR_IGNORED.sub(lambda match: match["literal"] or " ", text)


def _declared_length(code: str, array_name: str) -> int | None:
    """The value of a variable such as `model_len`, which xxd writes beside the array."""
    match = re.search(rf"\b{array_name}_(?:len|length|size)\s*=\s*(\d{{1,18}})[uUlL]*\s*;", code)
    return int(match[1]) if match else None


def _string_arrays(code: str) -> Iterator[_ModelArray]:
    """Yield the models that are written as string literals."""
    for match in _ASSIGNED_STRINGS.finditer(code):
        literals = match["literals"]
        if not any(spelling in literals for spelling in _IDENTIFIER_SPELLINGS):
            continue
        data = b"".join(_unescape(literal) for literal in re.findall(_STRING, literals))
        if has_identifier(data):
            yield _ModelArray(_name_before(code, match.start()), data)


def _braced_arrays(code: str, file_name: str) -> Iterator[_ModelArray]:
    """Yield the models that are written as a list of bytes."""
    # `xxd -i < model` writes the values alone, to be included between braces.
    braced = code if "{" in code else "{" + code + "}"
    for match in _BRACED_LIST.finditer(braced):
        items = _BYTE_CAST.sub("", match["items"]).split(",")
        if [_byte(item) for item in items[IDENTIFIER_SPAN]] != list(IDENTIFIER):
            continue
        name = _name_before(code, match.start())
        if not match["closing"]:
            message = f"{file_name} is cut off: '{name}' has no closing brace"
            raise UsageError(message, "Copy it again.")
        if not items[-1].strip():  # A trailing comma.
            items.pop()
        yield _ModelArray(name, _bytes_of(items, f"'{name}' in {file_name}"))


def _bytes_of(items: list[str], array_label: str) -> bytes:
    # Millions of items have a few hundred spellings, so each spelling is parsed once.
    values = {item: _byte(item) for item in set(items)}
    if _NOT_A_BYTE in values.values():
        position = next(index for index, item in enumerate(items) if values[item] == _NOT_A_BYTE)
        quoted = items[position].strip()[:_MAX_QUOTED_ELEMENT]
        raise UsageError(f"element {position:,} of {array_label} is not a byte: '{quoted}'")
    return bytes(map(values.__getitem__, items))


def _name_before(code: str, initializer_start: int) -> str:
    declaration_start = max(0, initializer_start - _MAX_DECLARATION_LENGTH)
    match = _DECLARED_NAME.search(code[declaration_start:initializer_start])
    if match is None:
        return "model"
    return match[1] or match[2]


def _byte(item: str) -> int:
    """The value of a character or integer literal, or `_NOT_A_BYTE`."""
    item = item.strip()
    if len(item) > 2 and item.startswith("'") and item.endswith("'"):
        character = _unescape(item)
        return character[0] if len(character) == 1 else _NOT_A_BYTE
    match = _INTEGER.fullmatch(item.lower())
    if match is None:
        return _NOT_A_BYTE
    sign, digits = match.groups()
    is_octal = digits.isdigit() and digits.startswith("0")
    value = int(sign + digits, 8 if is_octal else 0)  # Base 0 reads the prefixes 0x and 0b.
    return value % 256 if -128 <= value <= 255 else _NOT_A_BYTE


def _unescape(literal: str) -> bytes:
    """The bytes of a string or character literal, which is given with its quotes."""
    return _ESCAPE.sub(_escaped_character, literal[1:-1]).encode("latin-1")


def _escaped_character(escape: re.Match[str]) -> str:
    hexadecimal, octal, letter = escape.groups()
    if hexadecimal:
        return chr(int(hexadecimal, 16))
    if octal:
        return chr(int(octal, 8) % 256)
    return _SIMPLE_ESCAPES.get(letter, letter)
