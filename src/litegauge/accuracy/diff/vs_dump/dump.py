"""The tensors that a device dumped, by their place in the model."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from litegauge.accuracy.diff.slice_cache import Values
from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import ABSENT
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.bind import Cases, bind, match, port_named
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.units import counted, listed

DumpLike: TypeAlias = PathLike | Mapping[Any, ArrayLike] | Sequence[ArrayLike] | Array


class Dump:
    """The given tensors by their index in the subgraph. Their shapes are known only once run."""

    def __init__(
        self, entry: Entry, source: DumpLike, cases: int | None, quantize: bool | None
    ) -> None:
        self._asked, self._quantize = cases, bool(quantize)
        self._items: dict[int, tuple[Item, Port]] = {}
        self._cases: dict[int, Cases] = {}
        self.warnings: list[Notice] = []
        items = _read(source)
        self.label = items[0].source
        made = {i for op in entry.subgraph.operators for i in op.outputs if i != ABSENT}
        ignored = []
        for item in items:
            port = _port(entry, item, made)
            if port.index not in made:
                ignored.append(f"'{item.name or port.name}'")
            elif self._items.setdefault(port.index, (item, port))[0] is not item:
                raise UsageError(f"{self.label} gives {port} twice")
        if not self._items:
            raise UsageError(
                f"{self.label} holds nothing that an op computes, only {listed(ignored)}",
                "Give the model's outputs to --expected, and its inputs to --inputs.",
            )
        if ignored:
            message = f"No op computes {listed(ignored)} in {self.label}, so it was not checked."
            self.warnings.append(Notice("not-compared", message))
        if absent := [p for p in entry.outputs if p.index in made and p.index not in self._items]:
            self.warnings.append(Notice("not-compared", f"{self.label} lacks {listed(absent)}."))

    def fit(self, values: Values, feed: Feed) -> None:
        """Read the dump with the types and shapes of a run, and settle the number of cases."""
        for index, (item, port) in self._items.items():
            if index not in values:
                raise UsageError(f"{port} is a {port.tensor.type} tensor, which has no values")
            if not (isinstance(item.content, tuple) and len(item.content) > 1):
                self._cases[index] = Cases(
                    item, port, values[index].shape, quantize=self._is_real(item)
                )
            count = len(self._cases.get(index) or item.content)
            is_open = feed.count == 1 and any(each.source != "given" for each in feed.inputs)
            if is_open and not self._asked and index == next(iter(self._items)):
                feed.count = count  # Generated cases do not depend on how many there are.
            if count < feed.count or (count > feed.count and not self._asked):
                raise UsageError(
                    f"{item} holds {counted(count, 'case')}, but the inputs have {feed.count:,}",
                    "Give the inputs that the device ran, or take the first few with --cases.",
                )

    def case(self, number: int, values: Values) -> Values:
        found = {index: cases[number] for index, cases in self._cases.items()}
        for index in self._items.keys() - found.keys():  # Its cases differ in shape.
            item: Any = self._items[index][0]
            port, shape = self._items[index][1], values[index].shape
            one = replace(item, content=item.content[number : number + 1])
            found[index] = bind(one, port, shape, quantize=self._is_real(one))[0, ...]
        return found

    def _is_real(self, item: Item) -> bool:
        """A device dumps stored integers even if the inputs are real values to quantize."""
        is_raw = isinstance(item.content, bytes | memoryview)
        return self._quantize and not is_raw and item.values().dtype.kind == "f"


def _read(source: DumpLike) -> list[Item]:
    if isinstance(source, str | os.PathLike):
        return read_tensors(source)
    if not isinstance(source, Mapping):
        arrays: Any = source if isinstance(source, list | tuple) else [source]
        source = dict(enumerate(arrays))
    try:
        items = [Item("expected", str(key), (np.array(v),)) for key, v in source.items()]
    except ValueError:
        raise UsageError("the expected values are not regular arrays") from None
    if not items:
        raise UsageError("expected holds no tensors")
    return items


def _port(entry: Entry, item: Item, made: set[int]) -> Port:
    """An output as usual; any other tensor by its name, or as tensor_INDEX."""
    if item.name is None:
        return entry.outputs[next(iter(match([item], entry.outputs)))]
    tensors = entry.subgraph.tensors
    named = [index for index, tensor in enumerate(tensors) if tensor.name == item.name]
    port = port_named(entry.outputs, item.name)
    if port and (not named or item.name in (port.name, port.tensor.name)):
        return port
    if not named and (by_index := re.fullmatch(r"tensor_(\d{1,9})", item.name)):
        named = [int(by_index[1])] if int(by_index[1]) < len(tensors) else []
    named = [index for index in named if index in made] or named[:1]
    if len(named) > 1:
        hint = f"Name it by its index, as in tensor_{named[0]}."
        raise UsageError(f"{item} could be any of {len(named)} tensors of that name", hint)
    if named:
        return Port("tensor", 0, named[0], item.name, None, tensors[named[0]])
    if port := port_named(entry.inputs, item.name):
        return port
    known = [*(port.name for port in entry.outputs), *(tensors[index].name for index in made)]
    message = f"{item.source} names '{item.name}', but the model has no such tensor"
    raise UsageError(message, choices(item.name, known))
