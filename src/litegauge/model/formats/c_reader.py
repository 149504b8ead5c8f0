"""Find the model in C source, as `xxd -i` and firmware projects write it."""

import re
from collections.abc import Iterator

from litegauge.errors import UsageError
from litegauge.model.schema import IDENTIFIER
from litegauge.units import listed

SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".ino")
MAX_SOURCE_BYTES = 512 * 2**20

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
# Literals come first, so that a // inside one starts no comment.
_NOISE = re.compile(
    rf"({_STRING}|'(?:[^'\\\n]|\\\w{{1,3}}|\\.)')|//[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*#[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_BRACES = re.compile(r"\{([^{}]*)(\}|\Z)")
_STRINGS = re.compile(rf"=\s*((?:{_STRING}\s*)+)")
_NAME = re.compile(r"(\w+)\s*\[[^\[\]]*\][^;{}\[\]]*$|(\w+)[\s={]*$")
_CAST = re.compile(r"\(\s*(?:(?:un)?signed\s+)?(?:char|u?int8_t)\s*\)")
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_LETTERS = dict(zip("abfnrtv\n", [*"\a\b\f\n\r\t\v", ""], strict=True))
_INTEGER = re.compile(r"([-+]?)(0x[\da-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,18})[ul]*")


def read_c_array(source: bytes, name: str) -> bytes:
    """The bytes of the one array in `source` that holds a model."""
    # Only ASCII matters here, and dropping NULs reads the UTF-16 that PowerShell's > writes.
    text = source.translate(None, b"\0").decode("ascii", errors="ignore").replace("\r", "\n")
    text = _NOISE.sub(lambda match: match[1] or " ", text)
    models = list(_models(text, name))
    if not models:
        raise UsageError(
            f"{name} holds no byte array that is a .tflite model",
            "If this header only declares the array, give the source file that defines it.",
        )
    if len({data for _, data in models}) > 1:
        raise UsageError(
            f"{name} holds {len(models)} models: {listed(array for array, _ in models)}",
            "Put the one that you want in a file of its own.",
        )
    array, data = models[0]
    declared = re.search(rf"\b{array}_(?:len|length|size)\s*=\s*(\d{{1,18}})[uUlL]*\s*;", text)
    if declared and int(declared[1]) > len(data):
        raise UsageError(
            f"{name} is cut off: '{array}' has {len(data):,} of its {int(declared[1]):,} bytes",
            "Generate the file again.",
        )
    return data


def _models(text: str, name: str) -> Iterator[tuple[str, bytes]]:
    for match in _STRINGS.finditer(text):
        if IDENTIFIER.decode() in match[1] or "\\x54\\x46" in match[1] or "\\124" in match[1]:
            data = b"".join(_unescape(part) for part in re.findall(_STRING, match[1]))
            if data[4:8] == IDENTIFIER:
                yield _array_name(text, match.start()), data
    # `xxd -i < model` writes the values alone, to be included between braces.
    for match in _BRACES.finditer(text if "{" in text else f"{{{text}}}"):
        items = _CAST.sub("", match[1]).split(",")
        if [_byte(item) for item in items[4:8]] != list(IDENTIFIER):
            continue
        array = _array_name(text, match.start())
        if not match[2]:
            raise UsageError(f"{name} is cut off: '{array}' has no closing brace", "Copy it again.")
        if not items[-1].strip():
            items.pop()
        table = {item: _byte(item) for item in set(items)}
        if -1 in table.values():
            place = next(i for i, item in enumerate(items) if table[item] == -1)
            raise UsageError(
                f"element {place:,} of '{array}' in {name} is not a byte: "
                f"'{items[place].strip()[:40]}'"
            )
        yield array, bytes(map(table.__getitem__, items))


def _array_name(text: str, start: int) -> str:
    match = _NAME.search(text[max(0, start - 300) : start])
    return (match[1] or match[2]) if match else "model"


def _byte(item: str) -> int:
    """The value of one initializer, or -1 if it is not a byte."""
    item = item.strip()
    if len(item) > 2 and item[0] == item[-1] == "'":
        character = _unescape(item)
        return character[0] if len(character) == 1 else -1
    if not (match := _INTEGER.fullmatch(item.lower())):
        return -1
    octal = match[2].isdigit() and match[2].startswith("0")
    value = int(match[1] + match[2], 8 if octal else 0)
    return value % 256 if -128 <= value <= 255 else -1


def _unescape(literal: str) -> bytes:
    def character(match: re.Match[str]) -> str:
        digits, octal, letter = match.groups()
        if letter:
            return _LETTERS.get(letter, letter)
        return chr((int(digits, 16) if digits else int(octal, 8)) % 256)

    return _ESCAPE.sub(character, literal[1:-1]).encode("latin-1")
