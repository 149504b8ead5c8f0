"""Write text that compiles as C11 and as C++11, whatever names and values go into it."""

import re
import unicodedata

import numpy as np

from litegauge.model.dtypes import Array

# What the types, NAN, INFINITY and alignas of `array` need.
INCLUDES = "#include <math.h>\n#include <stdalign.h>\n#include <stdbool.h>\n#include <stdint.h>\n"

_MAX_IDENTIFIER = 48
_WIDTH = 100
_TYPES = {"bool": "bool", "float32": "float", "float64": "double"}
_TYPES |= {f"{u}int{bits}": f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)}


def identifier(text: str, prefix: str = "model") -> str:
    """A lower-case stem for identifiers, with `prefix` first if it would not start with a letter.

    Add a suffix such as '_data': the stem alone may be a keyword, and two texts may share one.
    """
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    stem = "_".join(re.findall(r"[a-z0-9]+", letters))
    return (stem if stem[:1].isalpha() else f"{prefix}_{stem}")[:_MAX_IDENTIFIER].rstrip("_")


def comment(text: str) -> str:
    """A block comment on one line, in ASCII, that nothing in `text` can end early."""
    plain = "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text)
    # Part the pairs that close or open a comment, or start a trigraph.
    return "/* " + re.sub(r"(\*(?=/)|/(?=\*)|\?(?=\?))", r"\1 ", plain) + " */"


def element_type(values: Array) -> str:
    """The C type of the elements that `array` writes. A type that C lacks goes as its bytes."""
    return _TYPES.get(values.dtype.name, "unsigned char")


def array(
    name: str, values: Array | bytes | memoryview, *, align: int = 0, qualifiers: str = "const"
) -> str:
    """The definition of a flat array, exact to the bit but for the payload of a NaN.

    C has no empty array, so one without values gets a single zero.
    """
    if isinstance(values, np.ndarray) and values.dtype.name in _TYPES:
        kind, items = element_type(values), _literals(values.ravel()) or ["0"]
        per_line = max(1, _WIDTH // (max(map(len, items)) + 2) - 1)
        lines = [", ".join(items[i : i + per_line]) for i in range(0, len(items), per_line)]
    else:
        raw = memoryview((values.tobytes() if isinstance(values, np.ndarray) else values) or b"\0")
        kind = "unsigned char"
        lines = [
            "0x" + raw[i : i + 16].hex(" ").replace(" ", ", 0x") for i in range(0, len(raw), 16)
        ]
    start = f"alignas({align}) " if align else ""
    return f"{start}{qualifiers} {kind} {name}[] = {{\n  " + ",\n  ".join(lines) + "\n};\n"


def _literals(flat: Array) -> list[str]:
    if flat.dtype.kind == "f":
        special = {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}
        suffix = "f" if flat.itemsize == 4 else ""
        # numpy prints the shortest digits that read back to the same value of that width.
        return [special.get(text, text + suffix) for text in map(str, flat)]
    if flat.dtype.name == "uint64":
        return [f"{n}u" for n in flat.tolist()]
    # The lowest int64 has no literal: C reads it as minus a number that is too large.
    return ["INT64_MIN" if n == -(2**63) else str(int(n)) for n in flat.tolist()]
