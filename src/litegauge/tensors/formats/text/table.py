"""A flat text file as a table: what stands around its values, and what could pass for them.

Column numbers, row numbers and rows of empty cells would each shift or add cases.
"""

from collections.abc import Iterator

from litegauge.errors import UsageError
from litegauge.results.records import Notice
from litegauge.tensors.formats.text import text_lines
from litegauge.tensors.formats.text.text_lines import Row

INDEX_HINT = "That column is probably an index. Delete it, or save with index=False in pandas."

_NO_NAME = ("", "Unnamed: 0")  # The second is pandas' word for a column that it read without one.
_MIN_COUNTED_ROWS = 4  # Fewer rows of integers begin with 0, 1, 2 by chance.


class Table:
    """The rows of a file without names. Messages call the file `source`.

    Attributes:
        rows: The rows of values: those after any titles, but for rows of empty cells.
    """

    def __init__(self, all_rows: list[Row], source: str) -> None:
        self._source = source
        filled = [row for row in all_rows if not text_lines.is_blank(row.text)]
        self.rows = text_lines.without_title(filled)
        titles = filled[: len(filled) - len(self.rows)]
        self._last_title = titles[-1] if titles else None
        self._blank_rows = [row for row in all_rows if text_lines.is_blank(row.text)]

    def columns_beside_index(self) -> int | None:
        """If the header names every column but the first, as pandas' does, how many it names."""
        header = self._last_title
        below = self.rows[0]
        if len(self.rows) > 1 and _counts_from(0, _words(below)):
            header, below = self.rows[:2]
        if header is None:
            return None
        names = text_lines.cells_of(header.text)
        cells = text_lines.cells_of(below.text)
        if len(names) < 2 or len(names) != len(cells):
            return None
        if names[0] in _NO_NAME and all(names[1:]) and cells[0]:
            return len(names) - 1
        return None

    def check_no_row_is_missing(self, rows_per_case: int) -> None:
        """Refuse a row of empty cells that could stand for values, since later ones would shift."""
        width = len(_words(self.rows[0]))
        empty_lines = {row.line for row in self._blank_rows if _has_empty_cells(row, width)}
        first_line = self.rows[0].line
        if self._last_title and _names_columns(self._last_title, width):
            first_line = self._last_title.line
        previous_line = first_line
        for place, row in enumerate(self.rows):
            # A row that is shorter than a case cannot stand for one, so it may separate two.
            separates_cases = rows_per_case > 1 and place % rows_per_case == 0
            empty = [line for line in range(previous_line, row.line) if line in empty_lines]
            if empty and not separates_cases:
                raise UsageError(
                    f"the values on line {empty[0]} of {self._source} are missing",
                    "Fill in its empty cells, or delete the line.",
                )
            previous_line = row.line

    def warnings(self) -> Iterator[Notice]:
        """Say what was read as values, or left out, but may have been meant otherwise."""
        first = self.rows[0]
        if self.may_have_column_numbers():
            yield Notice(
                "ambiguous-table",
                f"Line {first.line} of {self._source} counts from 0, like the header that pandas "
                "writes, and was read as values. If it is a header, delete it or save with "
                "header=False. If not, write its 0 as 0.0.",
            )
        if self._may_have_row_numbers():
            yield Notice(
                "ambiguous-table",
                f"The first column of {self._source} counts its rows, like the index that pandas "
                "writes, and was read as values. If it is an index, delete it or save with "
                "index=False. If not, write its first value with a decimal point.",
            )
        width = len(_words(first))
        above = [row for row in self._blank_rows if row.line == first.line - 1]
        if self._last_title is None and above and _has_empty_cells(above[0], width):
            yield Notice(
                "ambiguous-table",
                f"Line {above[0].line} of {self._source} has only empty cells and was left out. "
                "If it stands for a case, fill it in. If not, delete it.",
            )

    def may_have_column_numbers(self) -> bool:
        """Whether the first row of values could be the header of a table without column names."""
        if len(self.rows) < 2:
            return False
        first = _words(self.rows[0])
        if not _counts_from(0, first):
            return False
        if len(first) == 1:
            # A lone 0 is a common value, and stands out only above decimals.
            return self._last_title is None and all("." in row.text for row in self.rows[1:])
        return not _counts_from(len(first), _words(self.rows[1]))

    def _may_have_row_numbers(self) -> bool:
        first = _words(self.rows[0])
        if len(self.rows) < 2 or len(first) < 2 or first[0] not in ("0", "1"):
            return False
        if not _counts_from(int(first[0]), [_words(row)[0] for row in self.rows]):
            return False
        stands_beside_decimals = all("." in word for word in first[1:])
        return stands_beside_decimals or len(self.rows) >= _MIN_COUNTED_ROWS


def _words(row: Row) -> list[str]:
    """A row's words. There is always one, even if it is empty."""
    return text_lines.words_of(text_lines.without_punctuation(row.text)) or [""]


def _counts_from(start: int, words: list[str]) -> bool:
    return all(word == str(number) for number, word in enumerate(words, start))


def _has_empty_cells(row: Row, width: int) -> bool:
    """Whether a blank row has a cell for each column, unlike the brackets of a printed list."""
    cells = text_lines.cells_of(row.text)
    # A tab among blank lines is stray white space, unless there are columns for it to separate.
    is_stray_space = width == 1 and row.text.isspace()
    return len(cells) >= width and not any(cells) and not is_stray_space


def _names_columns(title: Row, width: int) -> bool:
    names = text_lines.cells_of(title.text)
    return len(names) == width and all(names)
