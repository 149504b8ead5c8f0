"""The lines of a tensor file in text: flat values, or upstream's `name:v,v,v` lines.

Such files are typed, printed or saved from spreadsheets, so titles, comments and stray punctuation
are recognised by guessing. Users' files depend on each guess: keep them as they are.
"""

import csv
import re

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array

# Quotes and brackets come from spreadsheets and from printed lists.
_PUNCTUATION = str.maketrans({**dict.fromkeys("\"'[]", " "), "\N{MINUS SIGN}": "-"})
_SEPARATORS_TO_SPACES = str.maketrans(",;", "  ")
# What means nothing at either end of a line. \x1a is the end-of-file mark of DOS.
_PADDING = ",; \t\"'[]\N{NO-BREAK SPACE}\x1a"
_SPREADSHEET_ERROR = r"#(?:N/[AD]|NV$|[A-Z/0]+[!?])"  # Such as #N/A or #DIV/0!.
_COMMENT = re.compile(rf"(?!{_SPREADSHEET_ERROR})#")
_MISSING = re.compile(rf"{_SPREADSHEET_ERROR}|(?i:n/?a|<na>|null|none|missing)|[-?.]")
_BOOLS = {"true": 1, "false": 0}
_TITLE_SAMPLE_CHARACTERS = 400
# Significant digits with which every float reads back exactly.
_FLOAT32_DIGITS = 9
_FLOAT64_DIGITS = 17


class Row(Struct, frozen=True):
    """The values on one line of a file, as text. Lines count from 1."""

    line: int
    text: str


def rows_by_name(text: str, source: str) -> dict[str | None, list[Row]]:
    """The rows of each name in a file's text. Flat values have the name None.

    Flat rows include the blank ones, whose empty cells may stand for missing values.
    """
    if "\0" in text:
        raise UsageError(f"{source} is not UTF-8 text", "Save it as UTF-8; name raw bytes .bin.")
    all_rows = rows_of(text)
    rows = [row for row in all_rows if not is_blank(row.text)]
    if not rows:
        raise UsageError(f"{source} holds no values")
    # The last row decides, since a title may hold a colon too.
    if ":" not in rows[-1].text:
        return {None: all_rows}
    return _named_rows(rows, source)


def rows_of(text: str) -> list[Row]:
    """A row for each line, but for empty lines and comments."""
    lines = enumerate(text.splitlines(), start=1)
    return [Row(number, line) for number, line in lines if line and not _is_comment(line)]


def _is_comment(line: str) -> bool:
    return _COMMENT.match(line.strip()) is not None


def is_blank(line: str) -> bool:
    """Whether a line holds only white space, separators, quotes and brackets."""
    return not line.strip().strip(_PADDING)


def _named_rows(rows: list[Row], source: str) -> dict[str | None, list[Row]]:
    parts = [split_name(row.text) for row in rows]
    names_with_values = {name for name, values in parts if name and not _is_words(values)}
    named: dict[str | None, list[Row]] = {}
    for row, (name, values) in zip(rows, parts, strict=True):
        may_be_title = not named and row is not rows[-1]
        # Junk under a name that also has values is a damaged case, and the rest must not shift.
        is_title = is_remark if name in names_with_values else _is_words
        if may_be_title and is_title(values):
            continue
        if not name:
            raise UsageError(f"line {row.line} of {source} is not of the form name:v,v,v")
        named.setdefault(name, []).append(Row(row.line, values))
    return named


def split_name(line: str) -> tuple[str, str]:
    """A line's name and its values. Values never hold a colon, so the last one ends the name."""
    name, _, values = line.strip().rpartition(":")
    return name.lstrip(_PADDING).rstrip(' \t"'), values


def is_remark(values: str) -> bool:
    """Whether what follows a name's colon is written for people, as in "output: from the board"."""
    is_legible = values.isprintable() and "\N{REPLACEMENT CHARACTER}" not in values
    return values.startswith(" ") and is_legible and _is_words(values)


def _is_words(values: str) -> bool:
    """Whether what follows a name is words, and not numbers, nothing, or a string tensor's hex."""
    is_empty_or_hex = re.fullmatch(r"\s*([0-9a-fA-F]{8,})?", values) is not None
    return not is_empty_or_hex and _is_title(values)


def without_title(rows: list[Row]) -> list[Row]:
    """Flat rows from the first that holds numbers. If none does, the last, to be reported."""
    for place, row in enumerate(rows):
        if not _is_title(row.text):
            return rows[place:]
    return rows[-1:]


def _is_title(line: str) -> bool:
    """Whether a line is words. One bad value among numbers is an error, not a title."""
    sample = without_punctuation(line.strip()[:_TITLE_SAMPLE_CHARACTERS])
    starts_with_number = re.match(r"[-+.]?\d", sample)
    starts_with_date_or_time = re.match(r"\d+[-/:]\d+[-/:]\d", sample)
    if starts_with_number and not starts_with_date_or_time:
        return False
    cells = re.split(r"[,;\t]", sample)
    if any(parse_number(cell) is not None for cell in cells):
        return False
    words = words_of(sample)
    numbers = [word for word in words if parse_number(word) is not None]
    missing = [word for word in words if marks_missing(word)]
    if missing and len(numbers) + len(missing) == len(words):
        return False
    return len(numbers) <= len(words) / 2


def marks_missing(word: str) -> bool:
    """Whether a word is what some program writes in place of a value, such as #N/A or NULL."""
    return _MISSING.fullmatch(word) is not None


def without_punctuation(line: str) -> str:
    """A line without quotes and brackets, and without separators at its ends."""
    return line.strip().translate(_PUNCTUATION).strip(_PADDING)


def cells_of(line: str) -> list[str]:
    """A line's cells as a CSV file has them: a separator between quotes is part of its cell."""
    separator = next((each for each in ";\t" if each in line), ",")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # A cell is far too long to be a number or a column's name.
        return [line]
    return [cell.strip() for cell in cells]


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
