"""Turn the words of a text file into numbers. Errors call the file `where`."""

import cmath
import sys
from decimal import Decimal
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors.formats.text import text_lines
from litegauge.tensors.formats.text.text_lines import Row

_MAX_EXACT_FLOAT = 2**53  # From here on, a float64 lacks some integers.
_TOO_LONG_FOR_A_NUMBER = 400
_SHOWN_CHARACTERS = 40


def to_numbers(rows: list[Row], words: list[list[str]], where: str, *, is_real: bool) -> Array:
    """The rows' words as one flat array: float64 if `is_real` or if any is written as a float."""
    flat_words = [word for on_row in words for word in on_row]
    if all(text_lines.is_plain(row.text) for row in rows):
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
            number = text_lines.parse_number(word) if len(word) < _TOO_LONG_FOR_A_NUMBER else None
            if number is None or _overflows(word, number):
                problem = "is not a number" if number is None else "is too large"
                shown = word[:_SHOWN_CHARACTERS]
                message = f"value {place:,} on line {row.line} of {where} {problem}: '{shown}'"
                raise UsageError(message, _hint_for(word, row, rows[-1]))
            numbers.append(number)
    return numbers


def _hint_for(word: str, row: Row, last_row: Row) -> str:
    """What to do about a word that is not a number."""
    if text_lines.marks_missing(word):
        return "Fill in the missing value, or delete its case."
    if ":" in word and row is not last_row and ":" not in last_row.text:
        return f"If the lines are name:v,v,v, check line {last_row.line}, which has no name."
    return "Separate numbers with commas, semicolons, spaces or line breaks."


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
