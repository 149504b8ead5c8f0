"""Numbers in text: flat values, and upstream's `name:v,v,v` lines."""

import cmath
import re
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array

# Quotes and brackets come from spreadsheets and from printed lists.
_CLEAN = str.maketrans({**dict.fromkeys("\"'[]", " "), "\N{MINUS SIGN}": "-"})
_SEPARATORS = str.maketrans(",;", "  ")
_EDGES = ",; \t\"'[]\N{NO-BREAK SPACE}\x1a"
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # But for a spreadsheet's #N/A or #DIV/0!.
_BOOLS = {"true": 1, "false": 0}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)?(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int
    text: str


def split(text: str, source: str) -> dict[str | None, list[Row]]:
    """The rows of each name in the file. Flat values have the name None."""
    if "\0" in text:
        raise UsageError(f"{source} is not UTF-8 text", "Save it as UTF-8; name raw bytes .bin.")
    lines = (Row(number, line.strip()) for number, line in enumerate(text.splitlines(), start=1))
    rows = [row for row in lines if row.text.strip(_EDGES) and not _COMMENT.match(row.text)]
    if not rows:
        raise UsageError(f"{source} holds no values")
    if ":" not in rows[-1].text:
        return {None: rows}
    named: dict[str | None, list[Row]] = {}
    for row in rows:
        # Values never hold a colon, so the last one ends the name.
        name, colon, values = row.text.rpartition(":")
        is_title = not named and row is not rows[-1] and _is_title(values if colon else row.text)
        if is_title and not re.fullmatch(r"\s*([0-9a-fA-F]{8,})?", values):
            continue
        if not (name := name.lstrip(_EDGES).rstrip(' \t"')):
            raise UsageError(f"line {row.line} of {source} is not of the form name:v,v,v")
        named.setdefault(name, []).append(Row(row.line, values))
    return named


def without_title(rows: list[Row]) -> list[Row]:
    """Flat rows from the first that holds numbers. The last one stays, to be reported."""
    first = next((i for i, row in enumerate(rows) if not _is_title(row.text)), len(rows) - 1)
    return rows[first:]


def _is_title(line: str) -> bool:
    """Whether a line is words. One bad value among numbers is an error, not a title."""
    head = line[:400].translate(_CLEAN).strip(_EDGES)
    if re.match(r"[-+.]?\d", head) and not re.match(r"\d+[-/:]\d+[-/:]\d", head):
        return False
    fields, words = re.split(r"[,;\t]", head), head.translate(_SEPARATORS).split()
    numbers = sum(_number(word) is not None for word in words)
    return 2 * numbers <= len(words) and all(_number(field) is None for field in fields)


def _number(word: str) -> Any:
    if (word := word.strip().lower()) in _BOOLS:
        return _BOOLS[word]
    if word.isascii() and "_" not in word:
        # complex() alone would read an accountant's negative number, (1.5), as positive.
        for kind in (int, float, complex) if word.rstrip(")")[-1:] in "ij" else (int, float):
            try:
                return kind(
                    word.replace("i", "j") if kind is complex and word[-1:] == "i" else word
                )
            except ValueError:
                continue
    return None


def words(rows: list[Row], where: str, *, count: int | None, real: bool) -> list[list[str]]:
    """Each row's values. `count`, the size of one case, settles what a comma means."""
    lines = [row.text.translate(_CLEAN).strip(_EDGES) for row in rows]
    for row, line in zip(rows, lines, strict=True):
        if gap := re.search(r"[,;]\s*[,;]|\t *\t", line):
            place = len(line[: gap.start()].translate(_SEPARATORS).split()) + 1
            raise UsageError(f"value {place:,} on line {row.line} of {where} is missing")
    found = [line.translate(_SEPARATORS).split() for line in lines]
    mixed = (
        row
        for row, line in zip(rows, lines, strict=True)
        if "," in line and re.search(r"\d(\s*;|\s+[-+]?\d)", line)
    )
    if sum(map(len, found)) == count or (first := next(mixed, None)) is None:
        return found
    fields = [line.replace(";", " ").split() for line in lines]
    commas = [field for each in fields for field in each if "," in field]
    if not all(_DECIMAL_COMMA.fullmatch(field) for field in commas):
        return found
    if real and not all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", field) for field in commas):
        return [[field.replace(",", ".") for field in each] for each in fields]
    raise UsageError(
        f"the comma in '{commas[0]}' on line {first.line} of {where} is ambiguous",
        "Use one separator between values, a point for decimals, and none for thousands.",
    )


def numbers(rows: list[Row], found: list[list[str]], where: str, *, real: bool) -> Array:
    """The words as one flat array: float64 if `real` or if any is written as a float."""
    flat = [word for each in found for word in each]
    if all(row.text.isascii() and "_" not in row.text for row in rows):
        for kind in (float,) if real else (int, float):
            try:
                values = np.fromiter(map(kind, flat), np.int64 if kind is int else float, len(flat))
            except OverflowError:
                break
            except ValueError:
                continue
            if not np.isinf(values).any():
                return values
    parsed = []
    for row, each in zip(rows, found, strict=True):
        for place, word in enumerate(each, start=1):
            value = _number(word) if len(word) < 400 else None
            if value is None or _overflows(word, value):
                what = "is not a number" if value is None else "is too large"
                raise UsageError(
                    f"value {place:,} on line {row.line} of {where} {what}: '{word[:40]}'",
                    "Separate numbers with commas, semicolons, spaces or line breaks.",
                )
            parsed.append(value)
    if any(isinstance(value, complex) for value in parsed):
        return np.array(parsed, complex)
    if real or not all(isinstance(value, int) for value in parsed):
        # As an int, "-0" has lost its sign.
        signs = [-1 if word[0] == "-" else 1 for word in flat]
        return np.asarray(np.copysign(np.array(parsed, float), signs))
    low, high = min(parsed, default=0), max(parsed, default=0)
    fits = (kind for kind in ("int64", "uint64") if _holds(kind, low, high))
    return np.array(parsed, next(fits, "object"))


def _overflows(word: str, value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) > sys.float_info.max
    return cmath.isinf(value) and "inf" not in word.lower()


def _holds(kind: str, low: int, high: int) -> bool:
    return dtypes.limits(kind)[0] <= low and high <= dtypes.limits(kind)[1]


def line(values: Array) -> str:
    """Values joined by commas, with enough digits to read back exactly."""
    flat = values.ravel()
    if flat.dtype == object:
        return dtypes.encode(flat, "string").hex()
    digits = 17 if flat.real.dtype.itemsize == 8 else 9
    if flat.dtype.kind == "c":
        form, items = f"%.{digits}g%+.{digits}gj", np.stack([flat.real, flat.imag], 1).ravel()
    elif flat.dtype.kind in "biu":
        form, items = "%d", flat
    else:
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN is not an error here.
            form, items = f"%.{digits}g", flat.astype(float)
    return ",".join([form] * flat.size) % tuple(items.tolist())
