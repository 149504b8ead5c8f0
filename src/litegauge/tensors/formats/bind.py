"""Fit the values in a file to a model's inputs or outputs: names, counts and cases."""

import csv
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port, find, lookup
from litegauge.tensors.formats import memory_map, text
from litegauge.tensors.formats.convert import convert
from litegauge.tensors.formats.read import FORMATS, Item
from litegauge.units import counted, dims, listed

Shape = tuple[int, ...]
_BLOCK_BYTES = 2**20


def port_named(ports: Sequence[Port], name: str) -> Port | None:
    """The port that a name in a file means. numpy.savez names unnamed arrays arr_0, arr_1..."""
    alike = [port for port in ports if port.name.lower() == name.lower()]
    by_place = lookup(ports, int(name[4:])) if re.fullmatch(r"arr_[0-9]{1,9}", name) else None
    return lookup(ports, name) or by_place or (alike[0] if len(alike) == 1 else None)


def match(items: Sequence[Item], ports: Sequence[Port]) -> dict[int, Item]:
    """Each item by its port's position. An item that belongs to no port is an error."""
    found: dict[int, Item] = {}
    for item in items:
        if item.name is not None:
            port = port_named(ports, item.name) or find(ports, item.name, item.source)
        elif len(ports) == 1:
            port = ports[0]
        else:
            role = ports[0].role if ports else "input"
            raise UsageError(
                f"{item} holds one unnamed tensor, but the model has {counted(len(ports), role)}",
                "Use an .npz or name:v,v,v lines"
                + (", or give each input with --input NAME=FILE." if role == "input" else "."),
            )
        if found.setdefault(port.position, item) is not item:
            raise UsageError(f"{item.source} gives {port} twice")
    return found


def bind(item: Item, port: Port, shape: Shape, *, quantize: bool = False) -> Array:
    """The item's cases in the port's type, stacked: the result's shape is (cases, *shape)."""
    return convert(_laid_out(item, port, shape, quantize), port, item.source, quantize=quantize)


class Cases:
    """What `bind` gives, a case at a time: all are checked at once, but none is kept."""

    def __init__(self, item: Item, port: Port, shape: Shape, *, quantize: bool = False) -> None:
        self._values = _laid_out(item, port, shape, quantize)
        self._convert = partial(convert, port=port, source=item.source, quantize=quantize)
        self._step = max(_BLOCK_BYTES // max(self._values[:1].nbytes, 1), 1)
        for start in range(0, len(self), self._step):
            self._load(start)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, number: int) -> Array:
        if not self._start <= number < self._start + self._step:
            self._load(number)
        return np.array(self._block[number - self._start, ...], order="C")

    def _load(self, start: int) -> None:
        memory_map.release(self._values)
        self._block = self._convert(self._values[start : start + self._step], skipped=start)
        self._start = start


def _laid_out(item: Item, port: Port, shape: Shape, quantize: bool) -> Array:
    real = quantize and port.tensor.quantized
    if isinstance(item.content, bytes | memoryview):
        return _from_bytes(item, item.content, port, shape, real)
    if isinstance(item.content, tuple):
        parts = [_from_array(item, each, port, shape) for each in item.content]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
    if port.tensor.type == "string":
        return _from_words(item, item.content, port, shape)
    return _from_rows(item, item.content, port, shape, real)


def _mismatch(source: object, port: Port, shape: Shape, held: str, hint: str = "") -> UsageError:
    needs = counted(math.prod(shape), f"{port.tensor.type} value")
    usual = "Check the file, or set another shape with --shape."
    return UsageError(
        f"{port} needs {needs} ({dims(shape)}), but {source} holds {held}",
        hint or (usual if port.role == "input" else "Check the file."),
    )


def _cases(item: Item, flat: Array, port: Port, shape: Shape) -> Array:
    count = math.prod(shape)
    if flat.size != count and (not flat.size or not count or flat.size % count):
        raise _mismatch(item.source, port, shape, f"{flat.size:,}")
    return flat.reshape(flat.size // count if count else 1, *shape)


def _from_array(item: Item, array: Array, port: Port, shape: Shape) -> Array:
    if array.shape[1:] == shape and array.ndim > len(shape) and len(array):
        return array
    wanted, held = ([n for n in each if n != 1] for each in (shape, array.shape))
    # Dimensions of 1 may be left out, and a case may be flat. Any other shape is another layout.
    layouts = (wanted, [math.prod(shape)])
    if len(held) > 1 and held not in layouts and held[1:] not in layouts:
        hint = "Transpose or reshape the array." if array.size == math.prod(shape) else ""
        raise _mismatch(item.source, port, shape, f"{array.size:,} ({dims(array.shape)})", hint)
    return _cases(item, array.ravel(), port, shape)


def _from_bytes(
    item: Item, data: bytes | memoryview, port: Port, shape: Shape, real: bool
) -> Array:
    kind, count = "float32" if real else port.tensor.type, math.prod(shape)
    if kind == "string":
        return _serialized(item.source, data, port, shape)[None]
    length = (count * (dtypes.bits(kind) or 0) + 7) // 8
    cases = len(data) // length if length else 1
    is_raw = Path(item.source).suffix.lower() in FORMATS
    if not cases or cases * length != len(data) or (cases > 1 and not is_raw):
        hint = "Check the file. Raw bytes have the tensor's type, or float32 with --quantize."
        raise UsageError(
            f"{port} needs {length:,} bytes ({dims(shape)} {kind}), "
            f"but {item.source} holds {len(data):,}",
            hint if is_raw else f"It was read as raw bytes. The formats are {listed(FORMATS)}.",
        )
    if length * 8 == count * (dtypes.bits(kind) or 0):
        flat = dtypes.decode(data, "uint8" if kind == "bool" else kind, cases * count)
        return flat.reshape(cases, *shape)
    parts = (data[case * length :][:length] for case in range(cases))  # Each has its own padding.
    return np.stack([dtypes.decode(part, kind, count).reshape(shape) for part in parts])


def _serialized(source: str, data: bytes | memoryview, port: Port, shape: Shape) -> Array:
    with suppress(ValueError):
        strings = dtypes.decode(data, "string", math.prod(shape))
        if len(dtypes.encode(strings, "string")) == len(data):
            return strings.reshape(shape)
    raise _mismatch(source, port, shape, "no such serialized string tensor")


def _from_words(item: Item, rows: list[text.Row], port: Port, shape: Shape) -> Array:
    if item.name is None:
        try:
            words = [word for each in csv.reader(row.text for row in rows) for word in each]
        except csv.Error as error:
            raise UsageError(f"cannot read the strings in {item}: {error}") from None
        return _cases(item, np.array(words, object), port, shape)
    cases = []
    for row in rows:
        where, digits = f"line {row.line} of {item.source}", row.text.strip(' ,;"')
        if not re.fullmatch(r"[0-9a-fA-F]*", digits) or len(digits) % 2:
            message = f"{port} needs a serialized string tensor in hex, but {where} is not hex"
            raise UsageError(message, "To give plain words, use a .csv without names.")
        cases.append(_serialized(where, bytes.fromhex(digits), port, shape))
    return np.stack(cases)


def _from_rows(item: Item, rows: list[text.Row], port: Port, shape: Shape, real: bool) -> Array:
    count, where = math.prod(shape), f"{item.source} (for {port})"
    real = real or dtypes.is_float(port.tensor.type)
    rows = rows if item.name else text.without_title(rows)
    found = text.words(rows, where, count=count * (len(rows) if item.name else 1), real=real)
    flat = text.numbers(rows, found, where, real=real)
    for row, each in zip(rows, found, strict=True):
        if item.name and len(each) != count:
            raise _mismatch(f"line {row.line} of {item.source}", port, shape, f"{len(each):,}")
    if not item.name and len(rows) > 1 and flat.size > count:
        _check_table(item, rows, found, port, shape)
    return flat.reshape(len(rows), *shape) if item.name else _cases(item, flat, port, shape)


def _check_table(
    item: Item, rows: list[text.Row], found: list[list[str]], port: Port, shape: Shape
) -> None:
    """A column of row numbers or a row of column numbers must not pass for more cases."""
    widths = {math.prod(shape[axis:]) for axis in range(len(shape) + 1)}
    for row, each in zip(rows, found, strict=True):
        if len(each) not in widths or len(each) != len(found[0]):
            held = f"{sum(map(len, found)):,}, with {len(each):,} on line {row.line}"
            hint = "For several cases give each its own line, with no column of labels."
            raise _mismatch(item.source, port, shape, held, hint)
    is_numbered = any(found[0] == [str(i + a) for i in range(len(found[0]))] for a in (0, 1))
    if is_numbered and len(found[0]) > 2 and all("." in row.text for row in rows[1:]):
        raise UsageError(
            f"line {rows[0].line} of {item.source} could be column numbers or a case of {port}",
            "Remove it if it is a header; otherwise write its values with decimal points.",
        )
