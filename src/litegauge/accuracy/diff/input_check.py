"""Warn when the cases are a poor test: the outputs are not finite, or ignore the inputs."""

import math
from collections.abc import Sequence

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import to_real
from litegauge.numerics.distance import numbers
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import counted

_FLAT_SHARE = 0.01  # An output barely varies if it moves by less than this share of its peak.


class InputCheck:
    """Watches the base's outputs over the cases of a feed."""

    def __init__(self, feed: Feed) -> None:
        self._inputs = feed.inputs
        self._outputs = [_OutputStatistics(port.tensor) for port in feed.entry.outputs]
        self._cases = 0

    def add(self, outputs: Sequence[Array]) -> None:
        """Count the model's outputs in one case."""
        self._cases += 1
        for statistics, values in zip(self._outputs, outputs, strict=True):
            statistics.add(values)

    def warnings(self) -> list[Notice]:
        """The reasons why agreement in these cases proves little."""
        is_generated = any(each.source != "given" for each in self._inputs)
        advice = "Give real data with --inputs." if is_generated else "Give more varied inputs."
        found = []
        non_finite = sum(output.non_finite for output in self._outputs)
        if non_finite:
            elements = sum(output.elements for output in self._outputs)
            message = (
                f"{non_finite:,} of the base's {counted(elements, 'output value')} are "
                f"NaN or infinite, which proves little. {advice}"
            )
            found.append(Notice("non-finite", message))
        if self._are_outputs_flat():
            message = (
                f"The outputs barely vary over the {self._cases:,} cases (by under "
                f"{_FLAT_SHARE:.0%} on average), so their agreement proves little. {advice}"
            )
            found.append(Notice("flat-outputs", message))
        return found

    def _are_outputs_flat(self) -> bool:
        later_cases = self._cases - 1
        if later_cases < 1 or not self._inputs:
            return False
        return all(each.movement <= _FLAT_SHARE * each.peak * later_cases for each in self._outputs)


class _OutputStatistics:
    """Running figures of one output's real values."""

    def __init__(self, tensor: Tensor) -> None:
        self.elements = 0
        self.non_finite = 0
        self.peak = 0.0
        self.movement = 0.0  # The sum of each case's largest difference from the first case.
        self._tensor = tensor
        self._first: Array | None = None

    def add(self, values: Array) -> None:
        real = numbers(to_real(values, self._tensor))
        if self._first is None:
            self._first = real
        finite = np.isfinite(real)
        self.elements += real.size
        self.non_finite += real.size - int(finite.sum())
        # An output that changes its size is not flat, and strings cannot be measured.
        if self._first.size != real.size or values.dtype == object:
            self.movement = math.inf
            return
        finite &= np.isfinite(self._first)
        self.movement += float(np.abs(real[finite] - self._first[finite]).max(initial=0))
        self.peak = max(self.peak, float(np.abs(real[finite]).max(initial=0)))
