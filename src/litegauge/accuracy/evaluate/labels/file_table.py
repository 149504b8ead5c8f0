"""Read a table that names each label's file: a CSV, "file label" lines, or y_labels.csv."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.evaluate.labels.table import (
    LabelTable,
    MLPerfColumns,
    as_numbers,
    table_of_values,
)
from litegauge.errors import UsageError
from litegauge.tensors.formats.text import text_lines, text_values, text_words
from litegauge.tensors.formats.text.text_lines import Row
from litegauge.units import counted

LABEL_HEADERS = ("label", "labels", "class", "classes", "target", "category", "y", "y_true")
# A column without a name is pandas' index.
_KEY_HEADERS = ("file", "filename", "path", "image", "image_id", "id", "index", "unnamed: 0", "")
_FILE_NAME = re.compile(r".*\S\.[A-Za-z][A-Za-z0-9]{1,3}")
_FILE_THEN_LABEL = re.compile(rf"({_FILE_NAME.pattern}) +(\S.*)")
_NUMBER_WITH_COMMA = re.compile(r"[-+]?\d+,\d+")
_MAX_TITLE_LINES = 5
_MLPERF_WIDTHS = (3, 5)  # File, number of classes, label; then the window and its stride.


class _Layout(NamedTuple):
    """Where a table's body begins, which column names the files, and the header if it has one."""

    start: int
    key_column: int
    header: list[str]


def cells_of(row: Row) -> list[str]:
    """A row's cells, without the empty ones at its end."""
    cells = text_lines.cells_of(row.text.strip("\x1a \N{NO-BREAK SPACE}"))
    while cells and not cells[-1]:
        cells.pop()
    spaced = _FILE_THEN_LABEL.fullmatch(cells[0]) if len(cells) == 1 else None
    return [spaced[1].strip(), spaced[2]] if spaced else cells


def read_file_table(rows: Sequence[Row], source: str) -> LabelTable | None:
    """Read these rows, or return None if no column of theirs names files."""
    all_cells = [cells_of(row) for row in rows]
    layout = _layout(all_cells)
    if layout is None:
        return None
    rows = rows[layout.start :]
    body = all_cells[layout.start :]
    width = len(body[0])
    for row, cells in zip(rows, body, strict=True):
        if len(cells) != width:
            raise UsageError(
                f"line {row.line} of {source} has {counted(len(cells), 'cell')}, "
                f"but line {rows[0].line} has {width}",
                "Give each line a file and its label.",
            )

    mlperf = _mlperf_columns(body) if layout.key_column == 0 else None
    columns = [2] if mlperf else _label_columns(layout, width)
    labels = [[cells[column] for column in columns] for cells in body]
    keys = [cells[layout.key_column] for cells in body]
    names = [layout.header[column] for column in columns] if layout.header else []
    return replace(_labels(rows, labels, source), keys=keys, columns=names, mlperf=mlperf)


def _layout(all_cells: Sequence[list[str]]) -> _Layout | None:
    width = len(all_cells[-1])
    if width < 2:
        return None
    for column, last in enumerate(all_cells[-1]):
        if _FILE_NAME.fullmatch(last):
            start = next(n for n, cells in enumerate(all_cells) if _has_file(cells, column))
            header = _lowered(all_cells[start - 1]) if start else []
            return _Layout(start, column, header if len(header) == width else [])
    # Files may go by their names without a suffix, which only a header tells from labels.
    for place, cells in enumerate(all_cells[:-1][:_MAX_TITLE_LINES]):
        header = _lowered(cells)
        named = [name for name in _KEY_HEADERS if name in header]
        if named and len(header) == width:
            return _Layout(place + 1, header.index(named[0]), header)
    return None


def _has_file(cells: Sequence[str], column: int) -> bool:
    return len(cells) > max(column, 1) and _FILE_NAME.fullmatch(cells[column]) is not None


def _lowered(cells: Sequence[str]) -> list[str]:
    return [cell.lower() for cell in cells]


def _mlperf_columns(body: Sequence[list[str]]) -> MLPerfColumns | None:
    """Every line of such a file gives the same number of classes, window and stride."""
    if len(body[0]) not in _MLPERF_WIDTHS:
        return None
    numbers = as_numbers(cell for cells in body for cell in (cells[1], *cells[3:]))
    if numbers is None:
        return None
    first, *others = np.unique(numbers.reshape(len(body), -1), axis=0).tolist()
    if others or not all(number > 1 and number.is_integer() for number in first):
        return None
    return MLPerfColumns(*map(int, first))


def _label_columns(layout: _Layout, width: int) -> list[int]:
    """The one column that the header calls the label, or else all that do not identify a case."""
    others = [column for column in range(width) if column != layout.key_column]
    if not layout.header:
        return others
    named = [column for column in others if layout.header[column] in LABEL_HEADERS]
    if len(named) == 1 and layout.header[named[0]] != "y":  # That could stand beside an x.
        return named
    return [column for column in others if layout.header[column] not in _KEY_HEADERS] or others


def _labels(rows: Sequence[Row], labels: Sequence[list[str]], source: str) -> LabelTable:
    cells = [cell for on_row in labels for cell in on_row]
    words = [cell for cell in cells if not _NUMBER_WITH_COMMA.fullmatch(cell)]
    if as_numbers(word.replace("\N{MINUS SIGN}", "-") for word in words) is not None:
        # A comma in quotes is read as a decimal one, or refused if it may be something else.
        quoted = [
            Row(row.line, ",".join(f'"{cell}"' for cell in on_row))
            for row, on_row in zip(rows, labels, strict=True)
        ]
        split = text_words.split_words(quoted, source, expected=len(cells), is_real=True)
        numbers = text_values.to_numbers(quoted, split, source, is_real=True)
        return table_of_values(numbers.reshape(len(rows), -1), source)
    if len(labels[0]) > 1:
        raise UsageError(
            f"{source} has {len(labels[0])} columns that could hold the label",
            "Call one of them 'label' in a header line, or delete the others.",
        )
    return table_of_values(cells, source)
