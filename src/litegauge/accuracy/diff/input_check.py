"""Whether the cases make a real test of a model."""

from collections.abc import Sequence

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import to_real
from litegauge.numerics.distance import numbers
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import counted

_FLAT = 0.01  # Outputs barely vary if they move by less than this share of their largest value.


class Variety:
    """Watches whether the base's outputs respond to the inputs, as a test needs them to."""

    def __init__(self, ports: Sequence[Port]) -> None:
        self._ports = ports
        self._first: list[Array] = []
        self._moved = [0.0] * len(ports)
        self._peaks = [0.0] * len(ports)
        self._cases = self._non_finite = self._elements = 0

    def add(self, outputs: Sequence[Array]) -> None:
        self._cases += 1
        reals = [numbers(to_real(v, p.tensor)) for p, v in zip(self._ports, outputs, strict=True)]
        self._first = self._first or reals
        for position, (first, real) in enumerate(zip(self._first, reals, strict=True)):
            finite = np.isfinite(real)
            self._elements += real.size
            self._non_finite += real.size - int(finite.sum())
            if first.size != real.size or outputs[position].dtype == object:
                self._moved[position] = np.inf
                continue
            finite &= np.isfinite(first)
            self._moved[position] += float(np.abs(real[finite] - first[finite]).max(initial=0))
            size = float(np.abs(real[finite]).max(initial=0))
            self._peaks[position] = max(self._peaks[position], size)

    def warnings(self, feed: Feed) -> list[Notice]:
        generated = any(each.source != "given" for each in feed.inputs)
        advice = "Give real data with --inputs." if generated else "Give more varied inputs."
        found = []
        if self._non_finite:
            message = (
                f"{self._non_finite:,} of the base's {counted(self._elements, 'output value')} are "
                f"NaN or infinite, which proves little. {advice}"
            )
            found.append(Notice("non-finite", message))
        pairs = zip(self._moved, self._peaks, strict=True)
        is_flat = all(moved <= _FLAT * size * (self._cases - 1) for moved, size in pairs)
        if is_flat and self._cases > 1 and feed.inputs:
            message = (
                f"The outputs barely vary over the {self._cases:,} cases (by under {_FLAT:.0%} on "
                f"average), so their agreement proves little. {advice}"
            )
            found.append(Notice("flat-outputs", message))
        return found
