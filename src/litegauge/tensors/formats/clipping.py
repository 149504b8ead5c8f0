"""Notice real values that quantizing clips, as it does those that were scaled for another range."""

import math
from collections.abc import Iterator

import numpy as np

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import parameters
from litegauge.results.records import Notice

# What rounds to one step past the end does no harm: a range such as -1 to 1 often ends one short.
_HARMLESS_STEPS = 1.5
# A range is calibrated on samples, so it is normal that a few values lie a little outside it.
_USUAL_SHARE = 0.01
# How far outside a value lies, in widths of the range.
_AT_THE_EDGE = 0.02  # Any number of values may lie this far out,
_FAR_OUT = 1.0  # and not even one this far.


class Clipping:
    """Counts the real values in `source` that lie outside a quantized port's range."""

    def __init__(self, port: Port, source: str) -> None:
        self._port = port
        self._source = source
        self._total = 0
        self._clipped = 0
        self._farthest = 0.0  # In widths of the range.
        self._lowest = math.inf
        self._highest = -math.inf

    def add(self, cases: Array) -> None:
        """Count some cases, which lie along the first axis."""
        if cases.size == 0:
            return
        real = cases.astype(float)
        scales, zero_points = parameters(self._port.tensor, real.ndim - 1)
        low, high = dtypes.limits(self._port.tensor.type)
        with np.errstate(over="ignore"):
            steps = real / scales + zero_points
        steps_outside = np.maximum(low - steps, steps - high)
        is_clipped = steps_outside > _HARMLESS_STEPS
        clipped = steps_outside[is_clipped]
        self._total += real.size
        self._clipped += clipped.size
        self._farthest = max(self._farthest, float(clipped.max(initial=0)) / (high - low))
        self._lowest = min(self._lowest, float(real.min()))
        self._highest = max(self._highest, float(real.max()))

    def warnings(self) -> Iterator[Notice]:
        """A warning if more was clipped than a well-chosen range explains."""
        if self._farthest <= _AT_THE_EDGE:
            return
        share = self._clipped / self._total
        if share <= _USUAL_SHARE and self._farthest <= _FAR_OUT:
            return
        low, high = self._real_range()
        yield Notice(
            "clipped-values",
            f"Quantizing clipped {100 * share:.3g}% of the values in {self._source} "
            f"({self._clipped:,} of {self._total:,}). They run from {self._lowest:.4g} to "
            f"{self._highest:.4g}, but {self._port} holds only {low:.4g} to {high:.4g}. "
            "Scale them as in training, or leave out --quantize if they are stored integers.",
        )

    def _real_range(self) -> tuple[float, float]:
        """The lowest and the highest real value that any channel holds."""
        tensor = self._port.tensor
        scales, zero_points = parameters(tensor, len(tensor.shape))
        low, high = dtypes.limits(tensor.type)
        lowest = (float(low) - zero_points) * scales
        highest = (float(high) - zero_points) * scales
        return float(lowest.min()), float(highest.max())
