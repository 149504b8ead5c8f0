"""Read --labels: an array, one label a line, or a table of files and their labels."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from litegauge import files
from litegauge.accuracy.evaluate.labels.file_table import (
    LABEL_HEADERS,
    cells_of,
    read_file_table,
)
from litegauge.accuracy.evaluate.labels.table import (
    LabelSource,
    LabelTable,
    as_numbers,
    composed,
    table_of_values,
)
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.tensors.formats.read import read_tensors, read_text
from litegauge.tensors.formats.text import text_lines, text_values, text_words
from litegauge.tensors.formats.text.table import Table
from litegauge.tensors.formats.text.text_lines import Row

_MAX_TITLE_LINES = 5


def read_labels(labels: LabelSource) -> LabelTable:
    """Read a file of labels, or take the caller's own."""
    if not isinstance(labels, str | os.PathLike):
        return table_of_values(labels, "the given labels")
    source = files.path_text(labels)
    text = read_text(labels)
    if text is not None:
        return _from_text(text, source)
    first, *others = read_tensors(labels)
    if first.raw is not None:  # Unlike a tensor's, a file of labels with any other suffix is text.
        return _from_text(files.decode_text(bytes(first.raw)), source)
    if others:
        raise UsageError(f"{source} holds several arrays", "Save the labels alone, as .npy.")
    return table_of_values(first.values(), source)


def _from_text(text: str, source: str) -> LabelTable:
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        raise UsageError(f"{source} is not UTF-8 text", "Save the labels as UTF-8, or as .npy.")
    all_rows = text_lines.rows_of(composed(text))
    rows = [row for row in all_rows if not text_lines.is_blank(row.text)]
    if not rows:
        raise UsageError(f"{source} holds no labels")
    with_files = read_file_table(rows, source)
    if with_files is not None:
        return with_files
    table = Table(all_rows, source)
    numeric_rows = [row for row in table.rows if _holds_numbers(row)]
    is_table = any(len(cells_of(row)) > 1 for row in numeric_rows)
    # A word in a table of numbers is an error. In a single column, it may be a class's name.
    if not is_table and len(numeric_rows) < len(table.rows):
        return table_of_values(_names(rows), source)
    titles = rows[: len(rows) - len(table.rows)]
    numbers = table_of_values(_numbers(table.rows, source), source)
    return replace(numbers, columns=cells_of(titles[-1]) if titles else ())


def _holds_numbers(row: Row) -> bool:
    words = text_lines.words_of(text_lines.without_punctuation(row.text))
    return as_numbers(words) is not None


def _numbers(rows: list[Row], source: str) -> Array:
    """Rows of equal length are a case each. Any others are one list, wrapped or on one line."""
    words = text_words.split_words(rows, source, expected=None, is_real=True)
    values = text_values.to_numbers(rows, words, source, is_real=True)
    is_table = len(rows) > 1 and len(set(map(len, words))) == 1
    return values.reshape(len(rows), -1) if is_table else values


def _names(rows: Sequence[Row]) -> Array:
    rows = _without_header(rows)
    cells = [cells_of(row) for row in rows]
    if len(cells) == 1:
        return np.array(cells[0])
    # A name may hold a comma, as ImageNet's do.
    names = [
        on_row[0] if len(on_row) == 1 else row.text.strip()
        for row, on_row in zip(rows, cells, strict=True)
    ]
    return np.array(names)


def _without_header(rows: Sequence[Row]) -> Sequence[Row]:
    """Among names, only a word such as "label" that stands once can be told from a class."""
    words = [re.sub(r"\W", "", row.text).lower() for row in rows]
    for place, word in enumerate(words[:_MAX_TITLE_LINES]):
        if word in LABEL_HEADERS and words.count(word) == 1:
            return rows[place + 1 :]
    return rows
