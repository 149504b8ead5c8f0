"""How far one tensor is from another, summed up over any number of cases in constant memory."""

import math

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters
from litegauge.numerics.distance import LARGEST, distance, extremes, numbers, peak
from litegauge.results.records import Record


class Errors(Record, frozen=True, kw_only=True):
    """The difference between a tensor under test and its base, over all cases.

    `unit` is 'steps' for a quantized tensor and 'real' for any other. `non_finite` counts the
    elements where only one side has NaN or that infinity. They are part of `differing_share` and
    of no other figure. The largest error lies in `worst_case` at the flat `worst_index`, from 0.
    The normalized errors are those of the worst case. A figure without meaning is None.
    """

    unit: str
    elements: int
    max_error: float
    mean_error: float
    differing_share: float
    cosine: float | None
    snr_db: float | None
    top1_flips: int | None
    non_finite: int
    base_non_finite: int
    test_non_finite: int
    normalized_l2_error: float
    normalized_max_diff: float
    worst_case: int
    worst_index: int


def normalizer(base: Array) -> float:
    """Upstream divides by the signed maximum. Where that is not positive, use the magnitude."""
    return max(1e-6, extremes(base)[1] or peak(base))


def normalized_l2_error(base: Array, test: Array) -> float:
    """Upstream's root mean square error over the base's maximum. A one-sided NaN gives infinity."""
    return _root_mean_square(distance(base, test)) / normalizer(base)


def normalized_max_diff(base: Array, test: Array) -> float:
    """Upstream's largest error over the base's maximum. A one-sided NaN gives infinity."""
    return float(distance(base, test).max(initial=0)) / normalizer(base)


def _root_mean_square(gaps: Array) -> float:
    top = float(gaps.max(initial=0))
    return top * math.sqrt(float(np.mean((gaps / top) ** 2))) if 0 < top < math.inf else top


def _dot(a: Array, b: Array) -> float:
    # np.dot would start BLAS's threads, which spin against the workers.
    return float(np.einsum("i,i", a.conj() if a.dtype.kind == "c" else a, b).real)


class Tally:
    """Add each case's stored values, then read `errors()`.

    With a quantized `tensor`, errors are in its steps, and the cosine and the signal-to-noise
    ratio are those of its real values. `scores` says that the last axis holds classes.
    """

    def __init__(self, tensor: Tensor | None = None, *, scores: bool = False) -> None:
        self._tensor = tensor if tensor and tensor.quantized else None
        self._flips = 0 if scores else None
        self.cases = self._elements = self._differing = self._one_sided = 0
        self._non_finite = [0, 0]
        self._max = self._sum = self._l2 = self._max_diff = 0.0
        self._signal = self._test = self._product = self._noise = 0.0
        self._worst = (0, 0)

    def add(self, base: Array, test: Array) -> Array:
        """Take one case, of arrays of the same size, and return their `distance`."""
        gaps = finite = distance(base, test)
        b, t = self._real(base), self._real(test.reshape(base.shape))
        self._differing += int(np.count_nonzero(gaps))
        if not (np.isfinite(b).all() and np.isfinite(t).all()):
            bad = ~np.isfinite(b), ~np.isfinite(t)
            self._non_finite = [
                n + int(x.sum()) for n, x in zip(self._non_finite, bad, strict=True)
            ]
            self._one_sided += int(np.isinf(gaps).sum())
            b, t, finite = (np.where(bad[0] | bad[1], 0, each) for each in (b, t, gaps))
        with np.errstate(over="ignore", invalid="ignore"):
            self._signal += _dot(b, b)
            self._test += _dot(t, t)
            self._product += _dot(b, t)
            if gaps.any():
                self._noise += _dot(t - b, t - b)
                self._differ(base, test.reshape(base.shape), finite)
        self._elements += gaps.size
        self.cases += 1
        return gaps

    def _real(self, values: Array) -> Array:
        if self._tensor is None:
            return numbers(values)
        scale, zero_point = parameters(self._tensor, values.ndim)
        real: Array = ((values.astype(float) - zero_point) * scale).ravel()
        return real

    def _differ(self, base: Array, test: Array, gaps: Array) -> None:
        top, divisor = float(gaps.max()), normalizer(base)
        if top > self._max:
            self._max, self._worst = top, (self.cases, int(gaps.argmax()))
        self._sum += float(gaps.sum())
        if self._tensor and "f" in (base.dtype.kind, test.dtype.kind):
            # One side is not quantized, so only its real values mean anything.
            divisor = normalizer(self._real(base)) / self._tensor.scale
        self._l2 = max(self._l2, _root_mean_square(gaps) / divisor)
        self._max_diff = max(self._max_diff, top / divisor)
        if self._flips is not None:
            self._flips += int(np.sum(base.argmax(-1) != test.argmax(-1)))

    @property
    def root_mean_square(self) -> float:
        """Of the real errors of all cases together."""
        return math.sqrt(min(self._noise, LARGEST) / max(self._elements, 1))

    def errors(self) -> Errors:
        count = max(self._elements, 1)
        size = math.sqrt(self._signal) * math.sqrt(self._test)
        ratio = self._signal / self._noise if self._noise else 0.0
        return Errors(
            unit="steps" if self._tensor else "real",
            elements=self._elements,
            max_error=self._max,
            mean_error=min(self._sum / count, self._max),
            differing_share=self._differing / count,
            cosine=max(-1.0, min(1.0, self._product / size)) if 0 < size < math.inf else None,
            snr_db=10 * math.log10(ratio) if 0 < ratio < math.inf else None,
            top1_flips=self._flips,
            non_finite=self._one_sided,
            base_non_finite=self._non_finite[0],
            test_non_finite=self._non_finite[1],
            normalized_l2_error=min(self._l2, LARGEST),
            normalized_max_diff=min(self._max_diff, LARGEST),
            worst_case=self._worst[0],
            worst_index=self._worst[1],
        )


def holds_scores(shape: tuple[int, ...], type_name: str) -> bool:
    """Whether an output looks like a classifier's: a row of numbers for each item of a batch."""
    is_row = bool(shape) and shape[-1] > 1 and math.prod(shape[1:-1]) == 1
    return is_row and type_name in ("int8", "uint8", "int16", "float16", "float32", "float64")
