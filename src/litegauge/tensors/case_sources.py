"""Where one input's values come from, case by case.

To add a kind of source, such as a folder of images, implement `CaseSource` and choose it in
`given_sources.py`. Commands see only the `Feed`, so they need no change.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.results.records import Notice
from litegauge.tensors import generate
from litegauge.tensors.checked_options import CheckedOptions
from litegauge.tensors.formats.bind import Cases
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.formats.read import Item
from litegauge.tensors.input_info import InputInfo
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.propagate import input_domains
from litegauge.tensors.spans import Span, default_span, given_span, inferred_span
from litegauge.units import dims, size

MAX_CASE_BYTES = 2 * 2**30
_MAX_LISTED_VALUES = 16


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

    def describe(self) -> InputInfo:
        """What results say about the input."""


class GivenSource:
    """Values from the user's file or array. Making one checks them all."""

    def __init__(self, port: Port, shape: Shape, item: Item, *, quantize: bool) -> None:
        self._port = port
        self._shape = shape
        self._file = item.source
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

    def describe(self) -> InputInfo:
        """The input, and the file that holds its values."""
        return _input_info(self, self._port, self._shape, source="given", file=self._file)


@dataclass(frozen=True)
class GeneratedSource:
    """Random values within a span."""

    port: Port
    shape: Shape
    span: Span
    distribution: str
    seed: int
    span_source: str  # "range", "inferred" or "default", as in `InputInfo.source`.
    reason: str | None = None  # For an inferred span.

    @property
    def count(self) -> None:
        """None: there is no end to generated cases."""
        return None

    @property
    def warnings(self) -> list[Notice]:
        """None: generated values are valid."""
        return []

    def case(self, number: int) -> Array:
        """Draw one case. It has its own seed, so it depends on no other case or input."""
        seed = (number, self.port.position, self.seed)
        return generate.draw(self.port.tensor.type, self.shape, self.span, self.distribution, seed)

    def describe(self) -> InputInfo:
        """The input, its span, and the reason for that span."""
        has_bounds = self.span.low.size > 0
        return _input_info(
            self,
            self.port,
            self.shape,
            source=self.span_source,
            reason=self.reason,
            low=self.span.low.min().item() if has_bounds else None,
            high=self.span.high.max().item() if has_bounds else None,
            values=self._only_values() if has_bounds else None,
        )

    def _only_values(self) -> list[int | float] | None:
        """The values themselves, if they are few and the span leaves no choice."""
        if self.port.tensor.type == "string" or math.prod(self.shape) > _MAX_LISTED_VALUES:
            return None
        if not (self.span.low == self.span.high).all():
            return None
        values: list[int | float] = np.broadcast_to(self.span.low, self.shape).ravel().tolist()
        return values


def _input_info(cases: CaseSource, port: Port, shape: Shape, **origin: Any) -> InputInfo:
    """Describe an input. Strings have no fixed size, so they take that of the first case."""
    if port.tensor.type == "string":
        size_bytes = len(dtypes.encode(cases.case(0), "string"))
    else:
        size_bytes = replace(port.tensor, shape=shape).nbytes
    return InputInfo(port.name, port.tensor.type, list(shape), size_bytes, **origin)


def generated_sources(options: CheckedOptions, shapes: Sequence[Shape]) -> dict[int, CaseSource]:
    """A source for each input that the user gave no values for, by position."""
    ports = [port for port in options.entry.inputs if port.position not in options.given.by_input]
    if not ports:
        return {}
    _check_size(ports, shapes)
    domains = input_domains(options.entry, shapes)
    return {
        port.position: _generated(port, shapes[port.position], domains[port.position], options)
        for port in ports
    }


def _generated(
    port: Port, shape: Shape, domain: Domain | None, options: CheckedOptions
) -> GeneratedSource:
    reason = None
    if port.position in options.ranges:
        span = given_span(port, options.ranges[port.position], is_real=options.quantize)
        span_source = "range"
    elif domain is not None:
        span = inferred_span(port.tensor, domain)
        span_source = "inferred"
        reason = domain.reason
    else:
        span = default_span(port.tensor)
        span_source = "default"
    return GeneratedSource(
        port, shape, span, options.distribution, options.seed, span_source, reason
    )


def _check_size(ports: Sequence[Port], shapes: Sequence[Shape]) -> None:
    def held_bytes(port: Port) -> int:
        # A dimension of 0 counts as 1, since numpy refuses huge dimensions even beside a 0.
        elements = math.prod(length or 1 for length in shapes[port.position])
        return elements * dtypes.held_bytes(port.tensor.type)

    total = sum(held_bytes(port) for port in ports)
    if total > MAX_CASE_BYTES:
        largest = max(ports, key=held_bytes)
        raise UsageError(
            f"the generated inputs would take {size(total)} a case; "
            f"the limit is {size(MAX_CASE_BYTES)}",
            f"Give {largest} a --shape below {dims(shapes[largest.position])}.",
        )
