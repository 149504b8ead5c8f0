"""Tensor files and arrays as named values. This needs no model; `bind` fits the values to one."""

import os
from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from msgspec import Struct, structs

from litegauge import files
from litegauge.errors import UsageError
from litegauge.files import PathLike, path_text
from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.tensors.formats import memory_map, names, numpy_reader
from litegauge.tensors.formats.suffixes import TEXT_FORMATS, check_size, format_of
from litegauge.tensors.formats.text import text_lines, text_values, text_words
from litegauge.tensors.formats.text.table import INDEX_HINT, Table


class Item(Struct, frozen=True, eq=False):
    """The values of one tensor, in one or more cases, before a model says what they are for.

    They are of one of three kinds: see `arrays`, `rows` and `raw`.
    """

    source: str  # The file, or what messages call the caller's arrays.
    name: str | None  # None if the format has no names.
    content: tuple[Array, ...] | list[text_lines.Row] | bytes | memoryview

    @staticmethod
    def of_array(source: str, array: Array, name: str | None = None) -> "Item":
        """An item whose cases are all in one array."""
        return Item(source, name, (array,))

    @staticmethod
    def of_bytes(source: str, data: bytes | memoryview) -> "Item":
        """An unnamed item of raw bytes, whose type and shape only a model can give."""
        return Item(source, None, data)

    def __str__(self) -> str:
        return self.source if self.name is None else f"'{self.name}' in {self.source}"

    @property
    def arrays(self) -> tuple[Array, ...]:
        """One array with all cases, or one a case if `is_ragged`. Empty for text and raw bytes."""
        return self.content if isinstance(self.content, tuple) else ()

    @property
    def rows(self) -> list[text_lines.Row]:
        """The lines of a text file. Empty for arrays and raw bytes."""
        return self.content if isinstance(self.content, list) else []

    @property
    def raw(self) -> bytes | memoryview | None:
        """The raw bytes. None for arrays and text."""
        return self.content if isinstance(self.content, bytes | memoryview) else None

    @property
    def is_text(self) -> bool:
        """Whether the values are text, and so have no type or shape of their own."""
        return isinstance(self.content, list)

    @property
    def is_ragged(self) -> bool:
        """Whether the cases differ in shape, so that each has an array of its own."""
        return len(self.arrays) > 1

    def ragged_case(self, number: int) -> "Item":
        """An item with only one of a ragged item's cases."""
        return structs.replace(self, content=self.arrays[number : number + 1])

    def values(self) -> Array:
        """All cases' values where no model gives a type: one array as it is, else flat."""
        if self.raw is not None:
            message = f"{self} is raw bytes, which have no type without a model"
            raise UsageError(message, "Use .npz or .npy.")
        if self.is_ragged:
            return np.concatenate([array.ravel() for array in self.arrays])
        if self.arrays:
            return self.arrays[0]
        rows = self.rows if self.name else self._table_rows()
        words = text_words.split_words(rows, str(self), expected=None, is_real=True)
        return text_values.to_numbers(rows, words, str(self), is_real=False)

    def warnings(self) -> list[Notice]:
        """About the parts of a table that were read as values, but may be none."""
        if not self.is_text or self.name:
            return []
        return list(Table(self.rows, self.source).warnings())

    def _table_rows(self) -> list[text_lines.Row]:
        table = Table(self.rows, self.source)
        if table.columns_beside_index() is not None:
            raise UsageError(f"the first column of {self.source} has no name", INDEX_HINT)
        return table.rows


def to_items(
    source: Any,
    label: str,
    *,
    numbered: bool = False,
    dtype: type | None = None,
    copy: bool = True,
    if_irregular: str | None = None,
) -> list[Item]:
    """The tensors in a file, in a mapping from names to arrays, or in bare arrays.

    Args:
        source: A path, a mapping, or values. A mapping's key None gives an unnamed tensor.
        label: What messages call values that are not from a file, such as "expected".
        numbered: Read bare values as an `array_list`, and name each array by its position.
            Without it they are one unnamed tensor.
        dtype: The type of the arrays, if numpy is not to choose it.
        copy: Copy the caller's arrays. Items for `bind.Cases` need that: it releases the pages
            of a memory map, which would undo the caller's changes to a private one.
        if_irregular: The message for nested lists of unequal lengths, in place of the usual one.
    """
    if isinstance(source, str | os.PathLike):
        return read_tensors(source)
    if not isinstance(source, Mapping):
        source = dict(enumerate(array_list(source))) if numbered else {None: source}
    if not source:
        raise UsageError(f"{label} holds no tensors")
    items = []
    try:
        for key, values in source.items():
            array: Array = np.array(values, dtype) if copy else np.asarray(values, dtype)
            items.append(Item.of_array(label, array, None if key is None else str(key)))
    except ValueError:
        raise UsageError(if_irregular or f"the {label} values are not regular arrays") from None
    return items


def array_list(values: Any) -> Sequence[Any]:
    """A list or a tuple holds the values of several tensors. Anything else is one tensor's."""
    return values if isinstance(values, list | tuple) else [values]


def read_tensors(path: PathLike, form: str | None = None) -> list[Item]:
    """The tensors in a file, in its order. The suffix gives the format unless `form` does.

    A file of no known format is read as raw bytes.
    """
    source = path_text(path)
    with files.reading(path) as file:
        form = _actual_format(file, form or format_of(path))
        length = os.fstat(file.fileno()).st_size
        check_size(source, length, form)
        if form in TEXT_FORMATS:
            return text_items(
                text_lines.rows_by_name(files.decode_text(file.read()), source), source
            )
        if form == "npz":
            by_name = numpy_reader.read_npz(file, source)
            return [Item(source, names.from_file(name), tuple(by_name[name])) for name in by_name]
        data = memory_map.file_contents(file, length)
        if form == "npy":
            return [Item.of_array(source, numpy_reader.parse_npy(data, source))]
        return [Item.of_bytes(source, data)]


def read_text(path: PathLike) -> str | None:
    """The text of a tensor file, or None if its format is not text."""
    with files.reading(path) as file:
        form = _actual_format(file, format_of(path))
        if form not in TEXT_FORMATS:
            return None
        check_size(path_text(path), os.fstat(file.fileno()).st_size, form)
        return files.decode_text(file.read())


def _actual_format(file: IO[bytes], claimed: str | None) -> str | None:
    """numpy's files are known by their first bytes, whatever they are called."""
    head = file.read(len(numpy_reader.NPY_MAGIC))
    file.seek(0)
    if head == numpy_reader.NPY_MAGIC:
        return "npy"
    if head.startswith(numpy_reader.ZIP_MAGICS) and claimed != "raw":
        return "npz"
    return claimed


def text_items(by_name: Mapping[str | None, list[text_lines.Row]], source: str) -> list[Item]:
    """An item for each name in a text file, from the rows that it has there."""
    items = []
    for label, rows in by_name.items():
        name = None if label is None else names.from_file(label)
        items.append(Item(source, name, rows))
    return items
