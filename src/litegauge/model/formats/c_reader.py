"""Find the model in C source, as `xxd -i` and firmware projects write it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.formats.c_literals import CHARACTER, STRING, unescape, unsigned_value
from litegauge.model.schema import IDENTIFIER, IDENTIFIER_SPAN, has_identifier
from litegauge.units import listed

SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".ino")
MAX_SOURCE_BYTES = 512 * 2**20

_LINE_COMMENT = r"//[^\n]*"
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
_DIRECTIVE = r"^[ \t]*#[^\n]*"
# Literals come first, so that a // inside one starts no comment.
_LITERAL_OR_IGNORED = re.compile(
    rf"(?P<string>{STRING})|(?P<character>{CHARACTER})"
    rf"|{_LINE_COMMENT}|{_BLOCK_COMMENT}|{_DIRECTIVE}",
    re.DOTALL | re.MULTILINE,
)
_BRACED_LIST = re.compile(r"\{(?P<items>[^{}]*)(?P<closing>\}|\Z)")
_ASSIGNED_STRINGS = re.compile(
    rf"=\s*(?:\{{\s*)?(?P<literals>(?:{STRING}\s*)+)(?P<closing>[;,}}])?"
)
_ARRAY_OF_NUMBERS = re.compile(r"\{\s*[-+]?\d[\w.]*\s*,")
# The name that an initializer follows: as `name[...]`, or else as the last word.
_DECLARED_NAME = re.compile(r"(\w+)\s*\[[^\[\]]*\][^;{}\[\]]*$|(\w+)[\s={]*$")
_CAST = re.compile(r"\(\s*(?:(?:un)?signed\s+)?(?:char|short|int|u?int(?:8|16|32|64)_t)\s*\)")

# How the identifier starts in a string: as text, in hexadecimal or in octal.
_IDENTIFIER_SPELLINGS = (IDENTIFIER.decode(), r"\x54\x46", r"\124")
# An array's elements are bytes, or words in either byte order.
_ELEMENT_TYPES = [np.dtype(code) for code in ("u1", "<u2", ">u2", "<u4", ">u4", "<u8", ">u8")]
_MAX_DECLARATION_LENGTH = 300
_MAX_QUOTED_ELEMENT = 40


class _ModelArray(NamedTuple):
    """An array in the source whose bytes have the .tflite identifier."""

    name: str
    data: bytes
    width: int = 1  # The bytes in each of its elements.


def read_c_array(source: bytes, name: str) -> bytes:
    """The bytes of the one model in `source`. Raises a UsageError about the file `name`."""
    code = _code_of(source)
    arrays = [*_string_arrays(code, name), *_braced_arrays(code, name)]
    if not arrays:
        raise _no_model(code, name)
    if len({array.data for array in arrays}) > 1:
        raise UsageError(
            f"{name} holds {len(arrays)} models: {listed(array.name for array in arrays)}",
            "Put the one that you want in a file of its own.",
        )
    array = arrays[0]
    declared = _declared_bytes(code, array)
    if declared > len(array.data):
        raise UsageError(
            f"{name} is cut off: '{array.name}' has {len(array.data):,} of its {declared:,} bytes",
            "Generate the file again.",
        )
    is_last_word_padded = len(array.data) - declared < array.width
    return array.data[:declared] if is_last_word_padded else array.data


def _no_model(code: str, name: str) -> UsageError:
    message = f"{name} holds no byte array that is a .tflite model"
    if "\0" in code:
        hint = "It is binary, or UTF-16 without a byte-order mark. Save it as UTF-8."
    elif _ARRAY_OF_NUMBERS.search(code):
        message += ": there is no flatbuffer in any of its arrays"
        hint = (
            "Generated code, as a model compiler writes it, has only weights and kernel calls. "
            "Give the .tflite file that it was made from."
        )
    else:
        hint = "If this header only declares the array, give the source file that defines it."
    return UsageError(message, hint)


def _code_of(source: bytes) -> str:
    """The source as text, without its comments, preprocessor lines and continued lines."""
    text = files.decode_text(source).replace("\r\n", "\n").replace("\r", "\n")
    return _LITERAL_OR_IGNORED.sub(_kept_text, text).replace("\\\n", "")


def _kept_text(match: re.Match[str]) -> str:
    """What stays of a literal, a comment or a directive."""
    character = match["character"]
    if character is None:
        return match["string"] or " "
    # As a number, ',' or '}' is not taken for the end of an element.
    value = unescape(character) if character.isascii() else b""
    return str(value[0]) if len(value) == 1 else character


def _declared_bytes(code: str, array: _ModelArray) -> int:
    """The size by a variable such as `model_len`, which xxd writes, or else the array's own."""
    match = re.search(rf"\b{array.name}_(?:len|length|size)\s*=\s*(\d{{1,18}})[uUlL]*\s*;", code)
    if match is None:
        return len(array.data)
    declared = int(match[1])
    # Beside an array of words, the variable may count those.
    in_words = declared * array.width
    return min(declared, in_words, key=lambda size: abs(size - len(array.data)))


def _string_arrays(code: str, file_name: str) -> Iterator[_ModelArray]:
    """Yield the models that are written as string literals."""
    for match in _ASSIGNED_STRINGS.finditer(code):
        if not any(spelling in match["literals"] for spelling in _IDENTIFIER_SPELLINGS):
            continue
        literals = re.findall(STRING, match["literals"])
        data = b"".join(map(unescape, literals))
        if not has_identifier(data):
            continue
        name = _name_before(code, match.start())
        if not match["closing"]:
            message = f"{file_name} is cut off: the strings of '{name}' end without a semicolon"
            raise UsageError(message, "Copy it again.")
        if not all(literal.isascii() for literal in literals):
            message = f"the strings of '{name}' in {file_name} hold characters that are not ASCII"
            raise UsageError(message, "Write such bytes as escapes, such as \\xff.")
        yield _ModelArray(name, data)


def _braced_arrays(code: str, file_name: str) -> Iterator[_ModelArray]:
    """Yield the models that are written as a list of bytes, or of 16, 32 or 64-bit words."""
    # `xxd -i < model` writes the values alone, to be included between braces.
    braced = code if "{" in code else "{" + code + "}"
    for match in _BRACED_LIST.finditer(braced):
        items = _CAST.sub("", match["items"]).split(",")
        element_type = _type_with_identifier(items)
        if element_type is None:
            continue
        name = _name_before(code, match.start())
        if not match["closing"]:
            message = f"{file_name} is cut off: '{name}' has no closing brace"
            raise UsageError(message, "Copy it again.")
        if not items[-1].strip():  # A trailing comma.
            items.pop()
        data = _bytes_of(items, element_type, f"'{name}' in {file_name}")
        yield _ModelArray(name, data, element_type.itemsize)


def _type_with_identifier(items: list[str]) -> np.dtype[Any] | None:
    """The type of element in which these items spell the identifier, if there is one."""
    for element_type in _ELEMENT_TYPES:
        width = element_type.itemsize
        head = items[: IDENTIFIER_SPAN.stop // width]
        # An element that does not fit is reported later, by its position.
        values = [unsigned_value(item, width) or 0 for item in head]
        if has_identifier(np.array(values, element_type).tobytes()):
            return element_type
    return None


def _bytes_of(items: list[str], element_type: np.dtype[Any], array_label: str) -> bytes:
    width = element_type.itemsize
    # Millions of bytes have a few hundred spellings, so each spelling is parsed once.
    values = {item: unsigned_value(item, width) for item in set(items)}
    if None in values.values():
        position = next(index for index, item in enumerate(items) if values[item] is None)
        quoted = items[position].strip()[:_MAX_QUOTED_ELEMENT]
        element = "byte" if width == 1 else f"{8 * width}-bit word"
        raise UsageError(f"element {position:,} of {array_label} is not a {element}: '{quoted}'")
    return np.fromiter(map(values.__getitem__, items), element_type, len(items)).tobytes()


def _name_before(code: str, initializer_start: int) -> str:
    declaration_start = max(0, initializer_start - _MAX_DECLARATION_LENGTH)
    match = _DECLARED_NAME.search(code[declaration_start:initializer_start])
    if match is None:
        return "model"
    return match[1] or match[2]
