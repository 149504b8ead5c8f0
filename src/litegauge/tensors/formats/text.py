"""The lines of a tensor file in text: flat values, or upstream's `name:v,v,v` lines.

Such files are typed, printed or saved from spreadsheets, so titles, comments and stray punctuation
are recognised by guessing. Users' files depend on each guess: keep them as they are.
"""

import re
from dataclasses import dataclass

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array

# Quotes and brackets come from spreadsheets and from printed lists.
_PUNCTUATION = str.maketrans({**dict.fromkeys("\"'[]", " "), "\N{MINUS SIGN}": "-"})
_SEPARATORS_TO_SPACES = str.maketrans(",;", "  ")
# What means nothing at either end of a line. \x1a is the end-of-file mark of DOS.
_PADDING = ",; \t\"'[]\N{NO-BREAK SPACE}\x1a"
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # But for a spreadsheet's #N/A or #DIV/0!.
_BOOLS = {"true": 1, "false": 0}
_TITLE_SAMPLE_CHARACTERS = 400
# Significant digits with which every float reads back exactly.
_FLOAT32_DIGITS = 9
_FLOAT64_DIGITS = 17


@dataclass(frozen=True)
class Row:
    """The values on one line of a file, as text. Lines count from 1."""

    line: int
    text: str


def rows_by_name(text: str, source: str) -> dict[str | None, list[Row]]:
    """The rows of each name in a file's text. Flat values have the name None."""
    if "\0" in text:
        raise UsageError(f"{source} is not UTF-8 text", "Save it as UTF-8; name raw bytes .bin.")
    lines = (Row(number, line.strip()) for number, line in enumerate(text.splitlines(), start=1))
    rows = [row for row in lines if row.text.strip(_PADDING) and not _COMMENT.match(row.text)]
    if not rows:
        raise UsageError(f"{source} holds no values")
    # The last row decides, since a title may hold a colon too.
    if ":" not in rows[-1].text:
        return {None: rows}
    return _named_rows(rows, source)


def _named_rows(rows: list[Row], source: str) -> dict[str | None, list[Row]]:
    named: dict[str | None, list[Row]] = {}
    for row in rows:
        # Values never hold a colon, so the last one ends the name.
        name, _, values = row.text.rpartition(":")
        may_be_title = not named and row is not rows[-1]
        if may_be_title and _is_title(values) and not _is_empty_or_hex(values):
            continue
        name = name.lstrip(_PADDING).rstrip(' \t"')
        if not name:
            raise UsageError(f"line {row.line} of {source} is not of the form name:v,v,v")
        named.setdefault(name, []).append(Row(row.line, values))
    return named


def _is_empty_or_hex(values: str) -> bool:
    """Whether this is an empty tensor or a string tensor, neither of which shows any numbers."""
    return re.fullmatch(r"\s*([0-9a-fA-F]{8,})?", values) is not None


def without_title(rows: list[Row]) -> list[Row]:
    """Flat rows from the first that holds numbers. If none does, the last, to be reported."""
    for place, row in enumerate(rows):
        if not _is_title(row.text):
            return rows[place:]
    return rows[-1:]


def _is_title(line: str) -> bool:
    """Whether a line is words. One bad value among numbers is an error, not a title."""
    sample = without_punctuation(line[:_TITLE_SAMPLE_CHARACTERS])
    starts_with_number = re.match(r"[-+.]?\d", sample)
    starts_with_date_or_time = re.match(r"\d+[-/:]\d+[-/:]\d", sample)
    if starts_with_number and not starts_with_date_or_time:
        return False
    cells = re.split(r"[,;\t]", sample)
    if any(parse_number(cell) is not None for cell in cells):
        return False
    words = words_of(sample)
    numbers = [word for word in words if parse_number(word) is not None]
    return len(numbers) <= len(words) / 2


def without_punctuation(line: str) -> str:
    """A line without quotes and brackets, and without separators at its ends."""
    return line.translate(_PUNCTUATION).strip(_PADDING)


def words_of(line: str) -> list[str]:
    """Split a line at commas, semicolons and white space."""
    return line.translate(_SEPARATORS_TO_SPACES).split()


def is_plain(text: str) -> bool:
    """Whether text is free of what only Python reads as a number: 1_000, other scripts' digits."""
    return text.isascii() and "_" not in text


def parse_number(word: str) -> int | float | complex | None:
    """The number that a word spells, or None. True is 1, and false is 0."""
    word = word.strip().lower()
    if word in _BOOLS:
        return _BOOLS[word]
    if not is_plain(word):
        return None
    for number_type in (int, float):
        try:
            return number_type(word)
        except ValueError:
            continue
    return _parse_complex(word)


def _parse_complex(word: str) -> complex | None:
    # complex() alone would read an accountant's negative number, (1.5), as positive.
    if not word.rstrip(")").endswith(("i", "j")):
        return None
    if word.endswith("i"):
        word = word.replace("i", "j")
    try:
        return complex(word)
    except ValueError:
        return None


def format_values(values: Array) -> str:
    """Values joined by commas, with enough digits to read back exactly. Strings become hex."""
    flat = values.ravel()
    if flat.dtype == object:
        return dtypes.encode(flat, "string").hex()
    digits = _FLOAT64_DIGITS if flat.real.dtype.itemsize == 8 else _FLOAT32_DIGITS
    if flat.dtype.kind == "c":
        template = f"%.{digits}g%+.{digits}gj"
        numbers = np.stack([flat.real, flat.imag], 1).ravel()
    elif flat.dtype.kind in "biu":
        template = "%d"
        numbers = flat
    else:
        template = f"%.{digits}g"
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN is not an error here.
            numbers = flat.astype(float)
    # One formatting call for the whole line is much quicker than one for each value.
    return ",".join([template] * flat.size) % tuple(numbers.tolist())
