"""Keep the cases that Python code makes in a scratch file, since commands read them again."""

import marshal
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.tensors.case_sources import MAX_CASES
from litegauge.tensors.formats.convert import in_numpy_type
from litegauge.tensors.formats.read import Item
from litegauge.tensors.streams.lazy import Lazy
from litegauge.units import counted, size

MAX_SCRATCH_BYTES = 16 * 2**30


def case_items(case: Any, source: str, input_count: int) -> list[Item]:
    """The tensors of one case: a mapping by name, a list with one for each input, or one array."""
    if isinstance(case, Mapping):
        named = {str(name): values for name, values in case.items()}
    elif input_count > 1 and isinstance(case, list | tuple):
        if len(case) != input_count:
            held = counted(len(case), "array")
            raise UsageError(f"the model has {input_count} inputs, but {source} holds {held}")
        named = {str(position): values for position, values in enumerate(case)}
    else:
        return [Item.of_array(source, _plain_array(case, source))]
    if not named:
        raise UsageError(f"{source} holds no tensors")
    return [Item.of_array(source, _plain_array(each, source), name) for name, each in named.items()]


def _plain_array(values: Any, source: str) -> Array:
    """The values as numbers or strings of a fixed width, which bytes can hold."""
    try:
        plain = np.asarray(values)
        if plain.dtype == object:
            plain = np.array(plain.tolist())
    except ValueError:
        plain = np.array(None)
    if plain.dtype == object:
        message = f"{source} is not a regular array, but a {type(values).__name__}"
        raise UsageError(message, "Give only the values of the model's inputs, with no label.")
    return in_numpy_type(plain)


def kept(parts: Iterable[list[Item]], limit: int | None) -> Lazy[list[Item]]:
    """Read `parts` once, or only the first `limit` of them, and give them again in any order."""
    scratch = _Scratch()
    for items in islice(parts, limit):
        scratch.add(items)
    if not scratch.count:
        raise UsageError("the given iterable holds no cases", "A generator runs only once.")
    return Lazy(scratch.count, scratch.read)


class _Scratch:
    """Lists of items, one after another in a temporary file. Add all before reading any."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = array("q", [0])
        self._lock = threading.Lock()

    @property
    def count(self) -> int:
        return len(self._starts) - 1

    def add(self, items: list[Item]) -> None:
        if self.count == MAX_CASES or self._starts[-1] > MAX_SCRATCH_BYTES:
            limits = f"{MAX_CASES:,} cases or {size(MAX_SCRATCH_BYTES)}"
            raise UsageError(
                f"the given cases pass the limit of {limits}", "Give fewer, or set --cases."
            )
        record = []
        for item in items:
            arrays = [(each.dtype.str, each.shape, each.tobytes()) for each in item.arrays]
            record.append((item.source, item.name, arrays))
        self._file.write(marshal.dumps(record))
        self._starts.append(self._file.tell())

    def read(self, number: int) -> list[Item]:
        with self._lock:
            self._file.seek(self._starts[number])
            record = self._file.read(self._starts[number + 1] - self._starts[number])
        items = []
        for source, name, stored in marshal.loads(record):
            arrays = [np.frombuffer(data, dtype).reshape(shape) for dtype, shape, data in stored]
            items.append(Item(source, name, tuple(arrays)))
        return items
