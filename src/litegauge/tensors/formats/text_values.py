"""The values on the lines of a text file: first as words, then as numbers.

Errors call the file `where`. Like those of `text`, the guesses here must stay as they are.
"""

import cmath
import re
import sys
from decimal import Decimal
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import text
from litegauge.tensors.formats.text import Row

_EMPTY_CELL = re.compile(r"[,;]\s*[,;]|\t *\t")
_SEMICOLON_OR_SPACE_BETWEEN_VALUES = re.compile(r"\d(\s*;|\s+[-+]?\d)")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED_DIGITS = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+,\d+)")
_QUOTED_COMMA = re.compile(r'"[^",]*\d,\d')
_MAX_EXACT_FLOAT = 2**53  # From here on, a float64 lacks some integers.
_TOO_LONG_FOR_A_NUMBER = 400
_SHOWN_CHARACTERS = 40


def split_words(
    rows: list[Row], where: str, *, expected: int | None, is_real: bool
) -> list[list[str]]:
    """Each row's values as words.

    Commas separate values if that gives the `expected` number of them, or if no line mixes them
    with another separator. Otherwise they may be decimal commas, which only `is_real` values take.
    So may a comma in a quoted cell.
    """
    lines = [text.without_punctuation(row.text) for row in rows]
    for row, line in zip(rows, lines, strict=True):
        empty_cell = _EMPTY_CELL.search(line)
        if empty_cell:
            place = len(text.words_of(line[: empty_cell.start()])) + 1
            raise UsageError(f"value {place:,} on line {row.line} of {where} is missing")
    if any(_QUOTED_COMMA.search(row.text) for row in rows):
        cells = _quoted_decimals(rows, where, expected, is_real)
        if cells is not None:
            return cells
    words = [text.words_of(line) for line in lines]
    if sum(map(len, words)) == expected:
        return words
    for row, line in zip(rows, lines, strict=True):
        if "," in line and _SEMICOLON_OR_SPACE_BETWEEN_VALUES.search(line):
            place_in_file = f"line {row.line} of {where}"
            return _with_decimal_commas(lines, place_in_file, is_real) or words
    return words


def _with_decimal_commas(lines: list[str], where: str, is_real: bool) -> list[list[str]] | None:
    """Each line's words if commas are decimal marks, or None if some comma cannot be one."""
    words = [line.replace(";", " ").split() for line in lines]
    with_comma = [word for on_line in words for word in on_line if "," in word]
    if not all(_DECIMAL_COMMA.fullmatch(word) for word in with_comma):
        return None
    if not is_real or all(_THOUSANDS_COMMA.fullmatch(word) for word in with_comma):
        raise _ambiguous_comma(with_comma[0], where)
    return _with_points(words)


def _quoted_decimals(
    rows: list[Row], where: str, expected: int | None, is_real: bool
) -> list[list[str]] | None:
    """Each row's cells if the quoted ones are numbers like "0,5", or None if they are lists."""
    cells = [_filled_cells(row) for row in rows]
    with_comma = [
        (row.line, cell)
        for row, on_row in zip(rows, cells, strict=True)
        for cell in on_row
        if "," in cell
    ]
    if not with_comma:
        return None
    # A spreadsheet also quotes a whole line of values that it holds in one cell.
    may_be_lines = expected != 1 and all(len(on_row) == 1 for on_row in cells)
    for line, cell in with_comma:
        if _DECIMAL_COMMA.fullmatch(cell):
            continue
        if _GROUPED_DIGITS.fullmatch(cell) and not may_be_lines:
            raise _ambiguous_comma(cell, f"line {line} of {where}")
        return None
    may_be_pairs = may_be_lines and len(with_comma) == len(rows)
    if may_be_pairs and len(rows) == 1 and expected == 2:
        return None
    fits_as_pairs = may_be_pairs and expected in (None, 2, 2 * len(rows))
    may_be_thousands = all(_THOUSANDS_COMMA.fullmatch(cell) for _, cell in with_comma)
    if not is_real or fits_as_pairs or may_be_thousands:
        line, cell = with_comma[0]
        raise _ambiguous_comma(cell, f"line {line} of {where}")
    return _with_points(cells)


def _filled_cells(row: Row) -> list[str]:
    cells = text.cells_of(row.text.replace("\N{MINUS SIGN}", "-"))
    return [cell for cell in cells if not text.is_blank(cell)]


def _with_points(words: list[list[str]]) -> list[list[str]]:
    return [[word.replace(",", ".") for word in on_line] for on_line in words]


def _ambiguous_comma(word: str, where: str) -> UsageError:
    return UsageError(
        f"the comma in '{word}' on {where} is ambiguous",
        "Use one separator between values, a point for decimals, and none for thousands.",
    )


def to_numbers(rows: list[Row], words: list[list[str]], where: str, *, is_real: bool) -> Array:
    """The rows' words as one flat array: float64 if `is_real` or if any is written as a float."""
    flat_words = [word for on_row in words for word in on_row]
    if all(text.is_plain(row.text) for row in rows):
        values = _parse_at_once(flat_words, is_real)
        if values is not None:
            return values
    numbers = _parse_one_by_one(rows, words, where)
    if any(isinstance(number, complex) for number in numbers):
        return np.array(numbers, complex)
    if is_real or not all(isinstance(number, int) for number in numbers):
        # As an int, "-0" has lost its sign.
        signs = [-1 if word[0] == "-" else 1 for word in flat_words]
        return np.asarray(np.copysign(np.array(numbers, float), signs))
    return np.array(numbers, _integer_type(numbers))


def as_integers(values: Array, words: list[list[str]]) -> Array:
    """What `to_numbers` gave, as integers if all are whole: numpy.savetxt writes 10 as 1.0e+01."""
    if values.dtype.kind != "f" or not np.isfinite(values).all():
        return values
    if (values != np.trunc(values)).any():
        return values
    if (np.abs(values) < _MAX_EXACT_FLOAT).all():
        return values.astype(np.int64)
    flat_words = [word for on_row in words for word in on_row]
    exact = [
        int(value) if abs(value) < _MAX_EXACT_FLOAT else int(Decimal(word))
        for value, word in zip(values.tolist(), flat_words, strict=True)
    ]
    return np.array(exact, _integer_type(exact))


def _parse_at_once(words: list[str], is_real: bool) -> Array | None:
    """The quick way, for int64 values and for floats that are not infinite. None for the rest."""
    if not is_real:
        try:
            return np.fromiter(map(int, words), np.int64, len(words))
        except OverflowError:
            return None
        except ValueError:
            pass
    try:
        values = np.fromiter(map(float, words), float, len(words))
    except ValueError:
        return None
    # An infinity may have been written as one, or be a number that is too large.
    return None if np.isinf(values).any() else values


def _parse_one_by_one(rows: list[Row], words: list[list[str]], where: str) -> list[Any]:
    """The slow way, which takes every kind of number and can name a bad word."""
    numbers = []
    for row, on_row in zip(rows, words, strict=True):
        for place, word in enumerate(on_row, start=1):
            number = text.parse_number(word) if len(word) < _TOO_LONG_FOR_A_NUMBER else None
            if number is None or _overflows(word, number):
                problem = "is not a number" if number is None else "is too large"
                shown = word[:_SHOWN_CHARACTERS]
                message = f"value {place:,} on line {row.line} of {where} {problem}: '{shown}'"
                if text.marks_missing(word):
                    raise UsageError(message, "Fill in the missing value, or delete its case.")
                hint = "Separate numbers with commas, semicolons, spaces or line breaks."
                raise UsageError(message, hint)
            numbers.append(number)
    return numbers


def _overflows(word: str, number: int | float | complex) -> bool:
    if isinstance(number, int):
        return abs(number) > sys.float_info.max
    return cmath.isinf(number) and "inf" not in word.lower()


def _integer_type(numbers: list[int]) -> str:
    """The numpy type that holds all these integers exactly."""
    low = min(numbers, default=0)
    high = max(numbers, default=0)
    for type_name in ("int64", "uint64"):
        least, most = dtypes.limits(type_name)
        if least <= low and high <= most:
            return type_name
    return "object"
