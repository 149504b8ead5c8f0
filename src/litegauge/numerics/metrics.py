"""The full set of error figures for a model's output: cosine, signal to noise, changed classes."""

import math

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters
from litegauge.numerics.check import Check
from litegauge.numerics.distance import LARGEST, distance, extremes, numbers, peak
from litegauge.results.records import Record

_SCORE_TYPES = ("int8", "uint8", "int16", "float16", "float32", "float64")
_SMALLEST_NORMALIZER = 1e-6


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


class OutputCheck(Check):
    """A `Check` that also gathers the figures of `Errors`. Its arrays must be of one size.

    Args:
        tensor: If it is quantized, errors are in its steps, and the cosine and the
            signal-to-noise ratio are those of its real values.
        scores: The last axis holds class scores, so a change of the top class is counted.
    """

    def __init__(self, tensor: Tensor | None = None, *, scores: bool = False) -> None:
        super().__init__()
        self.cases = 0
        self._quantized = tensor if tensor and tensor.quantized else None
        self._flips = 0 if scores else None
        self._one_sided = 0
        self._base_non_finite = 0
        self._test_non_finite = 0
        # Sums of products of the real values: base by base, test by test, base by test, and
        # error by error.
        self._base_energy = 0.0
        self._test_energy = 0.0
        self._product = 0.0
        self._noise_energy = 0.0
        self._normalized_l2 = 0.0
        self._normalized_max = 0.0
        self._worst_place = (0, 0)  # The case and the flat index of the largest error.

    def add(self, base: Array, test: Array) -> Array | None:
        test = test.reshape(base.shape)
        largest_before = self.max_error
        gaps = super().add(base, test)
        self._add_real_values(self._real(base), self._real(test))
        if gaps is not None and gaps.any():
            is_one_sided = np.isinf(gaps)
            self._one_sided += int(is_one_sided.sum())
            finite = np.where(is_one_sided, 0, gaps)
            if self.max_error > largest_before:
                self._worst_place = (self.cases, int(finite.argmax()))
            self._add_normalized(base, test, finite)
            if self._flips is not None:
                self._flips += int(np.sum(base.argmax(-1) != test.argmax(-1)))
        self.cases += 1
        return gaps

    @property
    def root_mean_square(self) -> float:
        """The root mean square of the real errors of all cases together."""
        return math.sqrt(min(self._noise_energy, LARGEST) / max(self.elements, 1))

    def errors(self) -> Errors:
        """The figures of all cases so far."""
        worst_case, worst_index = self._worst_place
        return Errors(
            unit="steps" if self._quantized else "real",
            elements=self.elements,
            max_error=self.max_error,
            mean_error=self.mean_error,
            differing_share=self.differing_share,
            cosine=self._cosine(),
            snr_db=self._snr_db(),
            top1_flips=self._flips,
            non_finite=self._one_sided,
            base_non_finite=self._base_non_finite,
            test_non_finite=self._test_non_finite,
            normalized_l2_error=min(self._normalized_l2, LARGEST),
            normalized_max_diff=min(self._normalized_max, LARGEST),
            worst_case=worst_case,
            worst_index=worst_index,
        )

    def _real(self, values: Array) -> Array:
        if self._quantized is None:
            return numbers(values)
        scale, zero_point = parameters(self._quantized, values.ndim)
        real: Array = ((values.astype(float) - zero_point) * scale).ravel()
        return real

    def _add_real_values(self, base: Array, test: Array) -> None:
        bad_base = ~np.isfinite(base)
        bad_test = ~np.isfinite(test)
        if bad_base.any() or bad_test.any():
            self._base_non_finite += int(bad_base.sum())
            self._test_non_finite += int(bad_test.sum())
            base = np.where(bad_base | bad_test, 0, base)
            test = np.where(bad_base | bad_test, 0, test)
        with np.errstate(over="ignore", invalid="ignore"):
            noise = test - base
            self._base_energy += _dot(base, base)
            self._test_energy += _dot(test, test)
            self._product += _dot(base, test)
            self._noise_energy += _dot(noise, noise)

    def _add_normalized(self, base: Array, test: Array, gaps: Array) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            divisor = normalizer(base)
            if self._quantized and "f" in (base.dtype.kind, test.dtype.kind):
                # One side is not quantized, so only its real values mean anything.
                divisor = normalizer(self._real(base)) / self._quantized.scale
            self._normalized_l2 = max(self._normalized_l2, _root_mean_square(gaps) / divisor)
            self._normalized_max = max(self._normalized_max, float(gaps.max()) / divisor)

    def _cosine(self) -> float | None:
        lengths = math.sqrt(self._base_energy) * math.sqrt(self._test_energy)
        if not 0 < lengths < math.inf:
            return None
        return max(-1.0, min(1.0, self._product / lengths))

    def _snr_db(self) -> float | None:
        ratio = self._base_energy / self._noise_energy if self._noise_energy else 0.0
        return 10 * math.log10(ratio) if 0 < ratio < math.inf else None


def holds_scores(shape: tuple[int, ...], type_name: str) -> bool:
    """Whether an output looks like a classifier's: a row of numbers for each item of a batch."""
    is_row = bool(shape) and shape[-1] > 1 and math.prod(shape[1:-1]) == 1
    return is_row and type_name in _SCORE_TYPES


def normalizer(base: Array) -> float:
    """What the normalized errors are divided by.

    Upstream takes the signed maximum. Where that is not positive, this takes the magnitude.
    """
    _, greatest = extremes(base)
    return max(_SMALLEST_NORMALIZER, greatest or peak(base))


def normalized_l2_error(base: Array, test: Array) -> float:
    """Upstream's root mean square error over the base's maximum. A one-sided NaN gives infinity."""
    return _root_mean_square(distance(base, test)) / normalizer(base)


def normalized_max_diff(base: Array, test: Array) -> float:
    """Upstream's largest error over the base's maximum. A one-sided NaN gives infinity."""
    return float(distance(base, test).max(initial=0)) / normalizer(base)


def _root_mean_square(gaps: Array) -> float:
    largest = float(gaps.max(initial=0))
    if not 0 < largest < math.inf:
        return largest
    # Scaling first keeps the squares from overflowing.
    return largest * math.sqrt(float(np.mean((gaps / largest) ** 2)))


def _dot(a: Array, b: Array) -> float:
    # np.dot would start BLAS's threads, which spin against the workers.
    return float(np.einsum("i,i", a.conj() if a.dtype.kind == "c" else a, b).real)
