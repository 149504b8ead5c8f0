"""The values on the lines of a text file: first as words, then as numbers.

Errors call the file `where`. Like those of `text`, the guesses here must stay as they are.
"""

import cmath
import re
import sys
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
_TOO_LONG_FOR_A_NUMBER = 400
_SHOWN_CHARACTERS = 40


def split_words(
    rows: list[Row], where: str, *, expected: int | None, is_real: bool
) -> list[list[str]]:
    """Each row's values as words.

    Commas separate values if that gives the `expected` number of them, or if no line mixes them
    with another separator. Otherwise they may be decimal commas, which only `is_real` values take.
    """
    lines = [text.without_punctuation(row.text) for row in rows]
    for row, line in zip(rows, lines, strict=True):
        empty_cell = _EMPTY_CELL.search(line)
        if empty_cell:
            place = len(text.words_of(line[: empty_cell.start()])) + 1
            raise UsageError(f"value {place:,} on line {row.line} of {where} is missing")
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
        raise UsageError(
            f"the comma in '{with_comma[0]}' on {where} is ambiguous",
            "Use one separator between values, a point for decimals, and none for thousands.",
        )
    return [[word.replace(",", ".") for word in on_line] for on_line in words]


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
                raise UsageError(
                    f"value {place:,} on line {row.line} of {where} {problem}: '{shown}'",
                    "Separate numbers with commas, semicolons, spaces or line breaks.",
                )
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
