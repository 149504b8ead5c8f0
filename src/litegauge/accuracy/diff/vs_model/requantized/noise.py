"""Tell the noise that quantizing a layer must add from a fault in that layer."""

import math

import numpy as np

from litegauge.accuracy.diff.vs_model.requantized import bounds
from litegauge.accuracy.diff.vs_model.requantized.channels import ChannelErrors
from litegauge.accuracy.diff.vs_model.tensor_pairs import TensorPair
from litegauge.model.dtypes import Array
from litegauge.model.storage import type_bits
from litegauge.numerics.distance import numbers
from litegauge.numerics.verdicts import amount, error_unit

# Shares of a layer's root mean square:
_NOISE_SHARE = 0.25  # what 8-bit weights may add, beside a step,
_NARROW_NOISE_SHARE = 0.5  # what narrower weights may add,
CLIPPED_SHARE = 0.5  # and what clipping may take away.

NOTABLE_CLIPPING = 0.01  # The share of a tensor's values from which a warning names it.

_TINY = 1e-30  # Stands in for a divisor of 0.


class QuantizationNoise:
    """Sums up the error in a pair of tensors, and splits it into clipping and the rest.

    All values are in the units of the coarse tensor.
    """

    def __init__(self, tensors: TensorPair) -> None:
        coarse = tensors.coarse.tensor
        self.tensors = tensors
        self._range = bounds.shared_range(tensors)
        self._zero_point = coarse.zero_point
        self._allowed_steps = _one_step_of_each(tensors)
        operands = [*tensors.precise.operands, *tensors.coarse.operands]
        has_narrow_operand = min(map(type_bits, operands)) < 8
        self._allowed_share = _NARROW_NOISE_SHARE if has_narrow_operand else _NOISE_SHARE

        self._elements = 0
        self.clipped = 0  # Elements that are more than a step out of either tensor's range.
        self._cut_off = 0  # Elements that only one model's fused activation lets through.
        self._non_finite = 0  # Elements that are NaN or infinite in the coarse model alone.
        self._least = 0.0  # Of the values after clipping, measured from the zero point.
        self._greatest = 0.0
        self._by_channel: ChannelErrors | None = None
        # Sums of squares:
        self._signal = 0.0  # of the exact values,
        self._clipped_signal = 0.0  # of the same after clipping,
        self._error = 0.0  # of the whole error,
        self._clipping_error = 0.0  # of the part that clipping causes,
        self._other_error = 0.0  # and of the rest.

    def add(self, exact: Array, stored: Array, *, by_channel: bool = False) -> None:
        """Count one case: the precise model's values, unrounded, and the coarse model's.

        With `by_channel`, the case also counts towards `channel_problem`.
        """
        channels = stored.shape[-1] if stored.ndim else 1
        exact = numbers(exact).real
        stored = numbers(stored).real
        self._non_finite += int((np.isfinite(exact) & ~np.isfinite(stored)).sum())
        finite = np.isfinite(exact) & np.isfinite(stored)
        exact = exact[finite]
        stored = stored[finite]
        clipped_exact = np.clip(exact, *self._range)
        clipped_stored = np.clip(stored, *self._range)
        clipping = (clipped_exact - exact) + (stored - clipped_stored)
        signal = clipped_exact - self._zero_point
        error = clipped_stored - clipped_exact

        self._elements += exact.size
        self.clipped += int((np.abs(clipping) > 1).sum())
        self._cut_off += bounds.count_cut_off(
            self.tensors, clipped_exact, clipped_stored, self._allowed_steps
        )
        self._least = float(signal.min(initial=self._least))
        self._greatest = float(signal.max(initial=self._greatest))
        self._signal += _sum_of_squares(exact - self._zero_point)
        self._clipped_signal += _sum_of_squares(signal)
        self._error += _sum_of_squares(stored - exact)
        self._clipping_error += _sum_of_squares(clipping)
        self._other_error += _sum_of_squares(error)
        if by_channel and finite.size and finite.all():
            self._by_channel = self._by_channel or ChannelErrors(channels)
            if self._by_channel.channels == channels:
                self._by_channel.add(signal, error)

    @property
    def snr_db(self) -> float | None:
        """The signal-to-noise ratio, or None if it is not finite."""
        ratio = self._signal / self._error if self._error else 0
        return 10 * math.log10(ratio) if 0 < ratio < math.inf else None

    @property
    def clipped_share(self) -> float:
        """The share of the elements that clip."""
        return self.clipped / max(self._elements, 1)

    @property
    def filled_share(self) -> float:
        """The share of the quantized range that the values span."""
        width = self._range.high - self._range.low
        return (self._greatest - self._least) / (width or _TINY)

    @property
    def is_mostly_clipping(self) -> bool:
        """Whether clipping causes more error than everything else does."""
        return self._clipping_error > self._other_error

    def loses_more_than(self, share: float) -> bool:
        """Whether clipping takes away more than that share of the root mean square."""
        return self._clipping_error > share**2 * self._signal

    def describe_clipping(self) -> str:
        """Say how many values clip."""
        return f"{self.clipped:,} of {self._elements:,} values clip{self._snr_note()}"

    @property
    def is_range_too_narrow(self) -> bool:
        """Whether clipping takes away much of the signal."""
        return self.loses_more_than(CLIPPED_SHARE)

    @property
    def rank(self) -> tuple[int, float]:
        """A key that sorts the worst layer first.

        Layers that clip heavily lead, as those after them suffer too. Those whose range is too
        narrow tie, and so can stay in the model's order.
        """
        if self.is_range_too_narrow:
            return 0, 0.0
        tier = 1 if self.loses_more_than(_NOISE_SHARE) else 2
        return tier, -self._error / (self._signal or _TINY)

    def problem(self) -> str | None:
        """Say what is wrong with the layer as a whole, if quantization does not explain it."""
        if self._non_finite:
            return f"{self._non_finite:,} values are NaN or infinite in only one model"
        if self._cut_off:
            precise = bounds.activation(self.tensors.precise).name
            coarse = bounds.activation(self.tensors.coarse).name
            return (
                f"its activation is {precise} in one model and {coarse} in the other, "
                f"which changes {self._cut_off:,} of {self._elements:,} values"
            )
        if self.is_range_too_narrow:
            return f"its range is too narrow: {self.describe_clipping()}"
        signal = self._root_mean(self._clipped_signal)
        if self._root_mean(self._other_error) > self._allowed_steps + self._allowed_share * signal:
            return f"it differs by more than quantization explains{self._snr_note()}"
        return None

    def channel_problem(self, weight_noise: Array | float) -> str | None:
        """Name a channel whose error is more than a step and `weight_noise`, a real value."""
        coarse = self.tensors.coarse.tensor
        if self._by_channel is None or np.size(weight_noise) not in (1, self._by_channel.channels):
            return None
        worst = self._by_channel.worst(self._allowed_steps + weight_noise / coarse.scale)
        if worst is None:
            return None
        channel, error, allowed = worst
        unit = error_unit(coarse)
        return (
            f"channel {channel:,} is typically off by {amount(error, unit)}, "
            f"where quantization explains {amount(allowed, unit)}"
        )

    def _snr_note(self) -> str:
        return "" if self.snr_db is None else f" (signal-to-noise ratio {self.snr_db:.1f} dB)"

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
