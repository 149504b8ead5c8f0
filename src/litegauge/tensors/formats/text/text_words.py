"""Split the lines of a text file into the words that spell its values.

Errors call the file `where`. Like those of `text_lines`, the guesses here must stay as they are.
"""

import re

from litegauge.errors import UsageError
from litegauge.tensors.formats.text import text_lines
from litegauge.tensors.formats.text.text_lines import Row

_EMPTY_CELL = re.compile(r"[,;]\s*[,;]|\t *\t")
_SEMICOLON_OR_SPACE_BETWEEN_VALUES = re.compile(r"\d(\s*;|\s+[-+]?\d)")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_POINT = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+")
_GROUPED_DIGITS = re.compile(rf"[-+]?[1-9]\d{{0,2}}(,\d{{3}})+(\.\d+)?|{_THOUSANDS_POINT.pattern}")
_THOUSANDS_SPACE = re.compile(
    r"\d{1,3}[\xa0\u202f]\d{3}(?!\d)"
)  # As French and other locales have.
_QUOTED_COMMA = re.compile(r'"[^",]*\d,\d')
_SEPARATOR_HINT = "Use one separator between values, a point for decimals, and none for thousands."


def split_words(
    rows: list[Row], where: str, *, expected: int | None, is_real: bool
) -> list[list[str]]:
    """Each row's values as words.

    Commas separate values if that gives the `expected` number of them, or if no line mixes them
    with another separator. Otherwise they may be decimal commas, which only `is_real` values take.
    So may a comma in a quoted cell.
    """
    lines = [text_lines.without_punctuation(row.text) for row in rows]
    for row, line in zip(rows, lines, strict=True):
        _check_cells(line, row.line, where)
    if any(_QUOTED_COMMA.search(row.text) for row in rows):
        cells = _quoted_decimals(rows, where, expected, is_real)
        if cells is not None:
            return cells
    words = [text_lines.words_of(line) for line in lines]
    if sum(map(len, words)) == expected:
        return words
    for row, line in zip(rows, lines, strict=True):
        if "," in line and _SEMICOLON_OR_SPACE_BETWEEN_VALUES.search(line):
            place_in_file = f"line {row.line} of {where}"
            return _with_decimal_commas(lines, place_in_file, is_real) or words
    return words


def _check_cells(line: str, number: int, where: str) -> None:
    """Refuse an empty cell, and a cell that would be split into two values."""
    empty_cell = _EMPTY_CELL.search(line)
    if empty_cell:
        place = len(text_lines.words_of(line[: empty_cell.start()])) + 1
        raise UsageError(f"value {place:,} on line {number} of {where} is missing")
    grouped = None if line.isascii() else _THOUSANDS_SPACE.search(line)
    if grouped and any(separator in line for separator in ",;\t"):
        message = f"the space in '{grouped[0]}' on line {number} of {where} is ambiguous"
        raise UsageError(message, _SEPARATOR_HINT)


def _with_decimal_commas(lines: list[str], where: str, is_real: bool) -> list[list[str]] | None:
    """Each line's words if commas are decimal marks, or None if some comma cannot be one."""
    words = [line.replace(";", " ").split() for line in lines]
    with_comma = [word for on_line in words for word in on_line if "," in word]
    for word in with_comma:
        if _THOUSANDS_POINT.fullmatch(word):
            raise _ambiguous_comma(word, where)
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
    cells = text_lines.cells_of(row.text.replace("\N{MINUS SIGN}", "-"))
    return [cell for cell in cells if not text_lines.is_blank(cell)]


def _with_points(words: list[list[str]]) -> list[list[str]]:
    return [[word.replace(",", ".") for word in on_line] for on_line in words]


def _ambiguous_comma(word: str, where: str) -> UsageError:
    return UsageError(f"the comma in '{word}' on {where} is ambiguous", _SEPARATOR_HINT)
