"""Split an item's values into cases of a tensor's shape, refusing any that do not fill them."""

import csv
import math
import re
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import squeezed
from litegauge.tensors.formats.read import Item
from litegauge.tensors.formats.suffixes import FORMATS, format_of
from litegauge.tensors.formats.text import text_lines, text_values, text_words
from litegauge.tensors.formats.text.table import INDEX_HINT, Table
from litegauge.units import counted, dims, listed

Shape: TypeAlias = tuple[int, ...]


class _Layout(Struct, frozen=True):
    """The port that values are for, and the shape of one of its cases."""

    port: Port
    shape: Shape

    @property
    def count(self) -> int:
        """The number of values in one case."""
        return math.prod(self.shape)

    def stacked(self, flat: Array, source: str) -> Array:
        """Flat values as one or more whole cases."""
        if flat.size == self.count:
            return flat.reshape(1, *self.shape)
        if flat.size == 0 or self.count == 0 or flat.size % self.count:
            raise self.misfit(source, f"{flat.size:,}")
        return flat.reshape(flat.size // self.count, *self.shape)

    def misfit(self, source: str, held: str, hint: str = "") -> UsageError:
        """The error for a source that holds something else than whole cases."""
        needed = counted(self.count, f"{self.port.tensor.type} value")
        message = f"{self.port} needs {needed} ({dims(self.shape)}), but {source} holds {held}"
        if hint:
            return UsageError(message, hint)
        if self.port.role == "input":
            return UsageError(message, "Check the file, or set another shape with --shape.")
        return UsageError(message, "Check the file.")


def split_into_cases(item: Item, port: Port, shape: Shape, *, quantize: bool) -> Array:
    """The item's values with the shape (cases, *shape), not yet converted to the port's type."""
    layout = _Layout(port, shape)
    is_real = quantize and port.tensor.quantized
    if item.raw is not None:
        return _from_bytes(item.raw, item.source, layout, is_real)
    if item.is_ragged:
        return np.concatenate([_from_array(array, item.source, layout) for array in item.arrays])
    if item.arrays:
        return _from_array(item.arrays[0], item.source, layout)
    if port.tensor.type == "string" and item.name is None:
        return _from_csv_strings(item, layout)
    if port.tensor.type == "string":
        return np.stack([_from_hex_strings(row, item.source, layout) for row in item.rows])
    is_real = is_real or dtypes.is_float(port.tensor.type)
    if item.name:
        return _from_named_rows(item, layout, is_real)
    return _from_flat_rows(item, layout, is_real)


def _from_array(array: Array, source: str, layout: _Layout) -> Array:
    has_case_axis = array.ndim > len(layout.shape) and array.shape[1:] == layout.shape
    if has_case_axis and len(array):
        return array
    # Dimensions of 1 may be left out, and a case may be flat. Most other shapes are another layout.
    accepted = (squeezed(layout.shape), (layout.count,))
    held = squeezed(array.shape)
    is_accepted = len(held) < 2 or held in accepted or held[1:] in accepted
    if not is_accepted and regrouping(array.shape, layout.port, layout.shape) is None:
        hint = ""
        if array.size == layout.count:
            hint = "Transpose or reshape the array."
        elif layout.count and array.size and array.size % layout.count == 0:
            cases = array.size // layout.count
            hint = f"If that is {cases:,} cases, reshape it to {dims((cases, *layout.shape))}."
        raise layout.misfit(source, f"{array.size:,} ({dims(array.shape)})", hint)
    return layout.stacked(array.ravel(), source)


def regrouping(given: Shape, port: Port, shape: Shape) -> str | None:
    """Say how an array of another shape fills an input's cases, if it does so in only one way."""
    held = squeezed(given)
    wanted = squeezed(shape)
    if port.role != "input" or len(held) < 2 or 0 in held:
        return None
    if len(wanted) == 1:
        # A flat input has no layout to get wrong: 49x40 fills 1x1960.
        case = next((each for each in (held, held[1:]) if math.prod(each) == wanted[0]), ())
        if case:
            return f"{dims(case)} flattened to {dims(shape)}" if len(case) > 1 else None
    if len(held) > 2 or len(wanted) not in (1, 2) or 0 in wanted:
        return None
    rows, width = held
    rows_per_case, spare = divmod(math.prod(wanted), width)
    columns_could_be_cases = rows == wanted[0]
    are_steps = width == wanted[1] if len(wanted) == 2 else not (spare or columns_could_be_cases)
    if are_steps and rows > rows_per_case and rows % rows_per_case == 0:
        return f"the rows of {dims(held)} grouped {rows_per_case:,} to a case"
    return None


def _from_bytes(data: bytes | memoryview, source: str, layout: _Layout, is_real: bool) -> Array:
    type_name = "float32" if is_real else layout.port.tensor.type
    if type_name == "string":
        return _deserialized(data, source, layout)[np.newaxis]
    value_bits = dtypes.bits(type_name) or 0
    case_bits = layout.count * value_bits
    case_bytes = (case_bits + 7) // 8
    cases = _count_raw_cases(len(data), case_bytes, type_name, source, layout)
    if case_bits % 8 == 0:
        # Bools are read as bytes, so that a value above 1 is refused later.
        read_as = "uint8" if type_name == "bool" else type_name
        return dtypes.decode(data, read_as, cases * layout.count).reshape(cases, *layout.shape)
    # Each case of a packed type is padded to a whole byte.
    decoded = []
    for start in range(0, len(data), case_bytes):
        values = dtypes.decode(data[start : start + case_bytes], type_name, layout.count)
        decoded.append(values.reshape(layout.shape))
    return np.stack(decoded)


def _count_raw_cases(
    length: int, case_bytes: int, type_name: str, source: str, layout: _Layout
) -> int:
    """A file of no known format must be exactly one case: it may well be something else."""
    has_known_suffix = format_of(source) is not None
    cases = length // case_bytes if case_bytes else 1
    is_whole = cases > 0 and cases * case_bytes == length
    if is_whole and (cases == 1 or has_known_suffix):
        return cases
    if has_known_suffix:
        hint = "Check the file. Raw bytes have the tensor's type, or float32 with --quantize."
    else:
        hint = f"It was read as raw bytes. The formats are {listed(FORMATS)}."
        if layout.port.role == "input":
            hint += " Images and .wav are read too, and --preprocess reads anything else."
    needed = f"{case_bytes:,} bytes ({dims(layout.shape)} {type_name})"
    raise UsageError(f"{layout.port} needs {needed}, but {source} holds {length:,}", hint)


def _deserialized(data: bytes | memoryview, source: str, layout: _Layout) -> Array:
    """One case of strings, from the bytes in which a model would store it."""
    with suppress(ValueError):
        strings = dtypes.decode(data, "string", layout.count)
        if len(dtypes.encode(strings, "string")) == len(data):
            return strings.reshape(layout.shape)
    raise layout.misfit(source, "no such serialized string tensor")


def _from_csv_strings(item: Item, layout: _Layout) -> Array:
    try:
        table = csv.reader(
            row.text.strip() for row in item.rows if not text_lines.is_blank(row.text)
        )
        strings = [cell for cells in table for cell in cells]
    except csv.Error as error:
        raise UsageError(f"cannot read the strings in {item}: {error}") from None
    return layout.stacked(np.array(strings, object), item.source)


def _from_hex_strings(row: text_lines.Row, source: str, layout: _Layout) -> Array:
    where = f"line {row.line} of {source}"
    digits = row.text.strip(' ,;"')
    if not re.fullmatch(r"[0-9a-fA-F]*", digits) or len(digits) % 2:
        message = f"{layout.port} needs a serialized string tensor in hex, but {where} is not hex"
        raise UsageError(message, "To give plain words, use a .csv without names.")
    return _deserialized(bytes.fromhex(digits), where, layout)


def _from_named_rows(item: Item, layout: _Layout, is_real: bool) -> Array:
    """Each row is one case, unless all the rows just fill one flat input."""
    rows = item.rows
    where = f"{item.source} (for {layout.port})"
    words = text_words.split_words(rows, where, expected=layout.count * len(rows), is_real=is_real)
    flat = _numbers(rows, words, where, layout, is_real)
    fills_flat_input = layout.port.role == "input" and squeezed(layout.shape) == flat.shape
    if fills_flat_input and len(set(map(len, words))) == 1:
        return flat.reshape(1, *layout.shape)
    for row, on_row in zip(rows, words, strict=True):
        if len(on_row) != layout.count:
            raise layout.misfit(f"line {row.line} of {item.source}", f"{len(on_row):,}")
    return flat.reshape(len(rows), *layout.shape)


def _from_flat_rows(item: Item, layout: _Layout, is_real: bool) -> Array:
    """One case may be broken into lines anywhere. Several must form a regular table."""
    table = Table(item.rows, item.source)
    columns = table.columns_beside_index()
    if columns is not None:
        held = f"{counted(columns, 'column')} after one that has no name"
        raise layout.misfit(item.source, held, INDEX_HINT)
    rows = table.rows
    where = f"{item.source} (for {layout.port})"
    words = text_words.split_words(rows, where, expected=layout.count, is_real=is_real)
    flat = _numbers(rows, words, where, layout, is_real)
    if len(rows) > 1 and flat.size > layout.count:
        _refuse_row_labels(rows, words, item.source, layout)
        _refuse_column_numbers(table, words, item.source, layout)
    if flat.size != layout.count or len(rows) == 1:
        table.check_no_row_is_missing(rows_per_case=layout.count // max(len(words[0]), 1))
    return layout.stacked(flat, item.source)


def _numbers(
    rows: list[text_lines.Row], words: list[list[str]], where: str, layout: _Layout, is_real: bool
) -> Array:
    flat = text_values.to_numbers(rows, words, where, is_real=is_real)
    if is_real or not dtypes.is_integer(layout.port.tensor.type):
        return flat
    return text_values.as_integers(flat, words)


def _refuse_row_labels(
    rows: list[text_lines.Row], words: list[list[str]], source: str, layout: _Layout
) -> None:
    """A column of row numbers must not pass for more cases. It gives lines an odd width."""
    valid_widths = {math.prod(layout.shape[axis:]) for axis in range(len(layout.shape) + 1)}
    for row, on_row in zip(rows, words, strict=True):
        if len(on_row) not in valid_widths or len(on_row) != len(words[0]):
            held = f"{sum(map(len, words)):,}, with {len(on_row):,} on line {row.line}"
            hint = "Give each case its own line, with no empty cell and no column of labels."
            raise layout.misfit(source, held, hint)


def _refuse_column_numbers(
    table: Table, words: list[list[str]], source: str, layout: _Layout
) -> None:
    """A row of column numbers must not pass for a case above decimals, or for a part of one."""
    rows = table.rows
    first_words = words[0]
    width = len(first_words)
    counting = [str(number) for number in range(width + 1)]
    counts_from_0_or_1 = first_words in (counting[:-1], counting[1:])
    if counts_from_0_or_1 and width > 2 and all("." in row.text for row in rows[1:]):
        raise UsageError(
            f"line {rows[0].line} of {source} could be column numbers or a case of {layout.port}",
            "Remove it if it is a header; otherwise write its values with decimal points.",
        )
    total = width * len(rows)
    if layout.count and total % layout.count and table.may_have_column_numbers():
        hint = f"Line {rows[0].line} counts from 0, like a header. If it is one, remove it."
        raise layout.misfit(source, f"{total:,}", hint)
