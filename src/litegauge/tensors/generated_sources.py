"""The sources of the inputs that the user gave no values for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.results.records import Notice
from litegauge.tensors import generate
from litegauge.tensors.case_sources import MAX_CASE_BYTES, CaseSource, Place, input_info
from litegauge.tensors.checked_options import CheckedOptions
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.input_info import InputInfo
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.propagate import input_domains
from litegauge.tensors.spans import Span, default_span, given_span, inferred_span
from litegauge.units import dims, size

_MAX_LISTED_VALUES = 16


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

    def place(self, number: int) -> Place:
        """No file."""
        return Place(None, number)

    def describe(self) -> InputInfo:
        """The input, its span, and the reason for that span."""
        has_bounds = self.span.low.size > 0
        return input_info(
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
