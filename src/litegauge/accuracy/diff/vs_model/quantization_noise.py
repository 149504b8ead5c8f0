"""Tell the noise that quantizing a layer must add from a fault in that layer."""

import math

import numpy as np

from litegauge.accuracy.diff.vs_model.storage import type_bits
from litegauge.accuracy.diff.vs_model.tensor_pairs import TensorPair
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.numerics.distance import numbers

# Shares of a layer's root mean square:
_NOISE_SHARE = 0.25  # what 8-bit weights may add, beside a step,
_NARROW_NOISE_SHARE = 0.5  # what narrower weights may add,
_CLIPPED_SHARE = 0.5  # and what clipping may take away.

_TINY = 1e-30  # Stands in for a divisor of 0.


class QuantizationNoise:
    """Sums up the error in a pair of tensors, and splits it into clipping and the rest.

    All values are in the units of the coarse tensor.
    """

    def __init__(self, tensors: TensorPair) -> None:
        coarse = tensors.coarse.tensor
        self._limits = dtypes.limits(coarse.type) if coarse.quantized else (-math.inf, math.inf)
        self._zero_point = coarse.zero_point
        self._allowed_steps = _one_step_of_each(tensors)
        operands = [*tensors.precise.operands, *tensors.coarse.operands]
        has_narrow_operand = min(map(type_bits, operands)) < 8
        self._allowed_share = _NARROW_NOISE_SHARE if has_narrow_operand else _NOISE_SHARE

        self._elements = 0
        self._clipped = 0  # Elements that are more than a step out of the coarse tensor's range.
        self._non_finite = 0  # Elements that are NaN or infinite in the coarse model alone.
        # Sums of squares:
        self._signal = 0.0  # of the exact values,
        self._clipped_signal = 0.0  # of the same after clipping,
        self._error = 0.0  # of the whole error,
        self._clipping_error = 0.0  # of the part that clipping causes,
        self._other_error = 0.0  # and of the rest.

    def add(self, exact: Array, stored: Array) -> None:
        """Count one case: the precise model's values, unrounded, and the coarse model's."""
        exact = numbers(exact).real
        stored = numbers(stored).real
        self._non_finite += int((np.isfinite(exact) & ~np.isfinite(stored)).sum())
        finite = np.isfinite(exact) & np.isfinite(stored)
        exact = exact[finite]
        stored = stored[finite]
        clipped = np.clip(exact, *self._limits)
        self._elements += exact.size
        self._clipped += int((np.abs(exact - clipped) > 1).sum())
        self._signal += _sum_of_squares(exact - self._zero_point)
        self._clipped_signal += _sum_of_squares(clipped - self._zero_point)
        self._error += _sum_of_squares(stored - exact)
        self._clipping_error += _sum_of_squares(clipped - exact)
        self._other_error += _sum_of_squares(stored - clipped)

    @property
    def snr_db(self) -> float | None:
        """The signal-to-noise ratio, or None if it is not finite."""
        ratio = self._signal / self._error if self._error else 0
        return 10 * math.log10(ratio) if 0 < ratio < math.inf else None

    @property
    def clipped_share(self) -> float:
        """The share of the elements that clip."""
        return self._clipped / max(self._elements, 1)

    @property
    def is_range_too_narrow(self) -> bool:
        """Whether clipping takes away much of the signal."""
        return self._clipping_exceeds(_CLIPPED_SHARE)

    @property
    def rank(self) -> tuple[int, float]:
        """A key that sorts the worst layer first.

        Layers that clip heavily lead, as those after them suffer too. Those whose range is too
        narrow tie, and so can stay in the model's order.
        """
        if self.is_range_too_narrow:
            return 0, 0.0
        tier = 1 if self._clipping_exceeds(_NOISE_SHARE) else 2
        return tier, -self._error / (self._signal or _TINY)

    def problem(self) -> str | None:
        """Say what is wrong with the layer, or return None if quantization explains its error."""
        if self._non_finite:
            return f"{self._non_finite:,} values are NaN or infinite in only one model"
        snr = "" if self.snr_db is None else f" (signal-to-noise ratio {self.snr_db:.1f} dB)"
        if self.is_range_too_narrow:
            return f"its range is too narrow: {self.clipped_share:.1%} of the values clip{snr}"
        signal = self._root_mean(self._clipped_signal)
        if self._root_mean(self._other_error) > self._allowed_steps + self._allowed_share * signal:
            return f"it differs by more than quantization explains{snr}"
        return None

    def _clipping_exceeds(self, share: float) -> bool:
        return self._clipping_error > share**2 * self._signal

    def _root_mean(self, sum_of_squares: float) -> float:
        return math.sqrt(sum_of_squares / max(self._elements, 1))


def _one_step_of_each(tensors: TensorPair) -> float:
    """The error that rounding to each of the two tensors may add."""
    precise = tensors.precise.tensor
    coarse = tensors.coarse.tensor
    steps = 1.0 if coarse.quantized else 0.0
    if precise.quantized:
        steps += precise.scale / coarse.scale
    return steps


def _sum_of_squares(values: Array) -> float:
    with np.errstate(over="ignore"):
        return float(np.square(values).sum())
