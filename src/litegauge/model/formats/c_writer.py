"""Write text that compiles as C11 and as C++11, whatever names and values go into it."""

import re
import unicodedata

import numpy as np

from litegauge.model.dtypes import Array

# What the types, NAN, INFINITY and alignas of `array` need.
INCLUDES = "#include <math.h>\n#include <stdalign.h>\n#include <stdbool.h>\n#include <stdint.h>\n"

_MAX_IDENTIFIER_LENGTH = 48
_LINE_WIDTH = 100
_BYTES_PER_LINE = 16
_BYTE_TYPE = "unsigned char"
_C_TYPES = {
    "bool": "bool",
    "float32": "float",
    "float64": "double",
    **{f"int{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
}
_FLOAT_MACROS = {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}
_INT64_MIN = -(2**63)
# The first character of a pair that closes a comment, opens one, or starts a trigraph.
_UNSAFE_IN_COMMENT = re.compile(r"(\*(?=/)|/(?=\*)|\?(?=\?))")


def identifier(text: str, prefix: str = "model") -> str:
    """A lower-case stem for identifiers, with `prefix` first if it would not start with a letter.

    Add a suffix such as '_data': the stem alone may be a keyword, and two texts may share one.
    """
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall(r"[a-z0-9]+", unaccented.lower()))
    if not stem[:1].isalpha():
        stem = f"{prefix}_{stem}"
    return stem[:_MAX_IDENTIFIER_LENGTH].rstrip("_")


def comment(text: str) -> str:
    """A block comment on one line, in ASCII, that nothing in `text` can end early."""
    printable = "".join(map(_printable, text))
    safe = _UNSAFE_IN_COMMENT.sub(r"\1 ", printable)
    return f"/* {safe} */"


def element_type(values: Array) -> str:
    """The C type of the elements that `array` writes. A type that C lacks goes as its bytes."""
    return _C_TYPES.get(values.dtype.name, _BYTE_TYPE)


def array(
    name: str, values: Array | bytes | memoryview, *, align: int = 0, qualifiers: str = "const"
) -> str:
    """The definition of a flat array, exact to the bit but for the payload of a NaN.

    C has no empty array, so one without values gets a single zero.
    """
    if not isinstance(values, np.ndarray):
        c_type = _BYTE_TYPE
        lines = _byte_lines(values)
    elif values.dtype.name in _C_TYPES:
        c_type = element_type(values)
        lines = _number_lines(values.ravel())
    else:
        c_type = _BYTE_TYPE
        lines = _byte_lines(values.tobytes())
    alignment = f"alignas({align}) " if align else ""
    body = ",\n  ".join(lines)
    return f"{alignment}{qualifiers} {c_type} {name}[] = {{\n  {body}\n}};\n"


def _printable(character: str) -> str:
    """The character if it is printable ASCII, and otherwise Python's escape for it."""
    if " " <= character <= "~":
        return character
    return ascii(character).strip("'")


def _byte_lines(data: bytes | memoryview) -> list[str]:
    view = memoryview(data or b"\0")
    lines = []
    for start in range(0, len(view), _BYTES_PER_LINE):
        digits = view[start : start + _BYTES_PER_LINE].hex(" ")
        lines.append("0x" + digits.replace(" ", ", 0x"))
    return lines


def _number_lines(flat: Array) -> list[str]:
    literals = _literals(flat) or ["0"]
    column_width = max(map(len, literals)) + len(", ")
    per_line = max(1, _LINE_WIDTH // column_width - 1)
    starts = range(0, len(literals), per_line)
    return [", ".join(literals[start : start + per_line]) for start in starts]


def _literals(flat: Array) -> list[str]:
    if flat.dtype.kind == "f":
        suffix = "f" if flat.dtype.name == "float32" else ""
        # numpy prints the shortest digits that read back to the same value of that width.
        return [_FLOAT_MACROS.get(text, text + suffix) for text in map(str, flat)]
    if flat.dtype.name == "uint64":
        return [f"{value}u" for value in flat.tolist()]
    # The lowest int64 has no literal: C reads it as minus a number that is too large.
    return ["INT64_MIN" if value == _INT64_MIN else str(int(value)) for value in flat.tolist()]
