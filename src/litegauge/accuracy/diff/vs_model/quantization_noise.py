"""Compare values that two models store differently, and tell quantization noise from a fault."""

import math

import numpy as np

from litegauge.accuracy.diff.vs_model.op_matching import real_values
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters, to_real, to_stored
from litegauge.numerics.distance import numbers, peak
from litegauge.numerics.tolerance import FLOAT_SHARE

NOISE_SHARE = 0.25  # Of a layer's root mean square: what 8-bit weights may add, beside a step.
COARSE_SHARE = 0.5  # The same, for narrower weights.
CLIPPED_SHARE = 0.5  # The same, for what clipping may take away.


def stored_alike(a: Tensor, b: Tensor) -> bool:
    if a.type != b.type or a.quantized != b.quantized:
        return False
    pair = [(q.scales, q.zero_points or (0,)) for q in (a.quantization, b.quantization) if q]
    return not a.quantized or pair[0] == pair[1]


def converted(values: Array, source: Tensor, tensor: Tensor) -> Array:
    """The values of `source` as `tensor` would store them."""
    if stored_alike(source, tensor):
        return values
    real = to_real(values, source)
    with np.errstate(invalid="ignore", over="ignore"):
        return to_stored(np.nan_to_num(real) if tensor.quantized else real, tensor)


def measured(values: Array, source: Tensor, tensor: Tensor) -> Array:
    """The values of `source` in the units of `tensor`, neither rounded nor clipped."""
    if stored_alike(source, tensor):
        return values
    real = to_real(values, source)
    if not tensor.quantized:
        return real
    scale, zero_point = parameters(tensor, real.ndim)
    return np.asarray(real.astype(float) / scale + zero_point)


class Noise:
    """Splits a layer's error into what clipping causes and the rest, in the units of `tensor`."""

    def __init__(self, tensor: Tensor, narrowest_bits: int, step: float) -> None:
        self._limits = dtypes.limits(tensor.type) if tensor.quantized else (-math.inf, math.inf)
        self._zero, self._step = tensor.zero_point, step
        self._share = NOISE_SHARE if narrowest_bits >= 8 else COARSE_SHARE
        self._signal = self._kept = self._noise = self._lost = self._rest = 0.0
        self._count = self._clipped = self._broken = 0

    def add(self, exact: Array, stored: Array) -> None:
        exact, stored = numbers(exact).real, numbers(stored).real
        self._broken += int((np.isfinite(exact) & ~np.isfinite(stored)).sum())
        finite = np.isfinite(exact) & np.isfinite(stored)
        exact, stored = exact[finite], stored[finite]
        inside = np.clip(exact, *self._limits)
        self._count += exact.size
        self._clipped += int((np.abs(exact - inside) > 1).sum())
        self._signal += _energy(exact - self._zero)
        self._kept += _energy(inside - self._zero)
        self._noise += _energy(stored - exact)
        self._lost += _energy(inside - exact)
        self._rest += _energy(stored - inside)

    @property
    def snr_db(self) -> float | None:
        ratio = self._signal / self._noise if self._noise else 0
        return 10 * math.log10(ratio) if 0 < ratio < math.inf else None

    @property
    def clipped_share(self) -> float:
        return self._clipped / max(self._count, 1)

    @property
    def is_crushed(self) -> bool:
        """Whether the range is so narrow that much of the signal is lost."""
        return self._lost > CLIPPED_SHARE**2 * self._signal

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the worst first. Layers that clip heavily lead, as those after them suffer too.

        Crushed ones tie, and so stay in the model's order.
        """
        if self.is_crushed:
            return 0, 0.0
        is_clipped = self._lost > NOISE_SHARE**2 * self._signal
        return 1 if is_clipped else 2, -self._noise / (self._signal or 1e-30)

    def problem(self) -> str | None:
        snr = "" if self.snr_db is None else f" (signal-to-noise ratio {self.snr_db:.1f} dB)"
        if self._broken:
            return f"{self._broken:,} values are NaN or infinite in only one model"
        if self.is_crushed:
            return f"its range is too narrow: {self.clipped_share:.1%} of the values clip{snr}"
        rest, kept = (math.sqrt(each / max(self._count, 1)) for each in (self._rest, self._kept))
        if rest > self._step + self._share * kept:
            return f"it differs by more than quantization explains{snr}"
        return None


def _energy(values: Array) -> float:
    with np.errstate(over="ignore"):
        return float(np.square(values).sum())


def changed(ours: Tensor, theirs: Tensor, *, requantized: bool) -> str | None:
    """How two constants differ, if by more than storing them explains.

    Between `requantized` ops only the weights count: a converter may correct the bias.
    """
    a, b = real_values(ours), real_values(theirs)
    is_narrow = min(dtypes.bits(each.type) or 64 for each in (ours, theirs)) <= 16
    if a is None or b is None or a.shape != b.shape or (requantized and not is_narrow):
        return None
    if not any(each.quantized or dtypes.is_float(each.type) for each in (ours, theirs)):
        return None  # Shapes and axes can be spelled in several ways.
    steps = [parameters(each, a.ndim)[0] * each.quantized for each in (ours, theirs)]
    share = 10 * FLOAT_SHARE if is_narrow else FLOAT_SHARE
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.nan_to_num(np.abs(a.astype(float) - b))
        ratios = gaps / (np.maximum(*steps) + (share * peak(a) or 1e-30))
        # A quantizer may clip a few weights or pass errors on, so then the average counts.
        excess = ratios.max(initial=0) if stored_alike(ours, theirs) else ratios.mean()
    if not excess > 1:
        return None
    count = int((ratios > 1).sum())
    return f"{count:,} of the {a.size:,} values of '{ours.name}' differ, by up to {gaps.max():.3g}"
