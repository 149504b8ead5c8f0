"""The values of C's integer, character and string literals."""

import re

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
CHARACTER = r"'(?:[^'\\\n]|\\\w{1,3}|\\.)'"

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_INTEGER = re.compile(
    r"([-+]?)(0x[\da-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})[ul]*", re.ASCII
)
_SIMPLE_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def unsigned_value(literal: str, width: int) -> int | None:
    """An integer as `width` bytes store it, or None if it is no integer or does not fit."""
    match = _INTEGER.fullmatch(literal.strip().lower())
    if match is None:
        return None
    sign, digits = match.groups()
    is_octal = digits.isdigit() and digits.startswith("0")
    value = int(sign + digits, 8 if is_octal else 0)  # Base 0 reads the prefixes 0x and 0b.
    limit = 1 << (8 * width)
    return value % limit if -limit // 2 <= value < limit else None


def unescape(literal: str) -> bytes:
    """The bytes of a string or character literal, given with its quotes. Only ASCII is exact."""
    return _ESCAPE.sub(_escaped_character, literal[1:-1]).encode("latin-1", errors="replace")


def _escaped_character(escape: re.Match[str]) -> str:
    hexadecimal, octal, letter = escape.groups()
    if hexadecimal:
        return chr(int(hexadecimal, 16))
    if octal:
        return chr(int(octal, 8) % 256)
    return _SIMPLE_ESCAPES.get(letter, letter)
