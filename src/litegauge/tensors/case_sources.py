"""Where one input's values come from, case by case.

To add a kind of source, such as a video, implement `CaseSource` and choose it in
`given_sources.py`. Commands see only the `Feed`, so they need no change.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.results.records import Notice
from litegauge.tensors.formats.bind import Cases
from litegauge.tensors.formats.layout import Shape, regrouping
from litegauge.tensors.formats.read import Item
from litegauge.tensors.input_info import InputInfo
from litegauge.units import dims, size

MAX_CASES = 1_000_000
MAX_CASE_BYTES = 2 * 2**30


class Place(NamedTuple):
    """The file that a case comes from, if any, and its number among that file's cases."""

    file: str | None
    number: int


class CaseSource(Protocol):
    """The values of one of a model's inputs, for each case."""

    @property
    def count(self) -> int | None:
        """How many cases it holds, or None if it can make any number."""

    @property
    def warnings(self) -> list[Notice]:
        """What the user should know about the values."""

    def case(self, number: int) -> Array:
        """A new array in the input's type and shape.

        Cases may be asked for in any order and more than once, and must come out the same each
        time. If `count` is 1, that case serves for every `number`.
        """

    def place(self, number: int) -> Place:
        """Where a case comes from."""

    def describe(self) -> InputInfo:
        """What results say about the input."""


class GivenSource:
    """Values from the user's file or array. Making one checks them all."""

    def __init__(self, port: Port, shape: Shape, item: Item, *, quantize: bool) -> None:
        self._port = port
        self._shape = shape
        self._file = item.source
        self._preparation = regrouping(item.arrays[0].shape, port, shape) if item.arrays else None
        self._cases = Cases(item, port, shape, quantize=quantize)

    @property
    def count(self) -> int:
        """How many cases were given."""
        return len(self._cases)

    @property
    def warnings(self) -> list[Notice]:
        """About values that are probably not what was meant."""
        return self._cases.warnings

    def case(self, number: int) -> Array:
        """One of the given cases. After the last, they start again."""
        return self._cases[number % self.count]

    def place(self, number: int) -> Place:
        """The case's number. Whoever gave the item knows its file."""
        return Place(None, number % self.count)

    def describe(self) -> InputInfo:
        """The input, and the file that holds its values."""
        return input_info(
            self,
            self._port,
            self._shape,
            source="given",
            file=self._file,
            preparation=self._preparation,
        )


def input_info(cases: CaseSource, port: Port, shape: Shape, **origin: Any) -> InputInfo:
    """Describe an input. Strings have no fixed size, so they take that of the first case."""
    if port.tensor.type == "string":
        size_bytes = len(dtypes.encode(cases.case(0), "string"))
    else:
        size_bytes = replace(port.tensor, shape=shape).nbytes
    return InputInfo(port.name, port.tensor.type, list(shape), size_bytes, **origin)


def check_case_size(port: Port, shape: Shape) -> None:
    """Refuse a shape for which making one case would take too much memory."""
    needed = math.prod(shape) * dtypes.held_bytes(port.tensor.type)
    if not 0 < needed <= MAX_CASE_BYTES:
        message = f"{port} would take {size(needed)} a case; the limit is {size(MAX_CASE_BYTES)}"
        raise UsageError(message, f"Give it another --shape than {dims(shape)}.")
