"""Whether two tensors agree."""

import math
from collections.abc import Callable

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.numerics.distance import distance
from litegauge.numerics.tolerances import Tolerance
from litegauge.numerics.verdicts import Verdict, amount
from litegauge.results.records import Record
from litegauge.units import dims


def unit(tensor: Tensor) -> str:
    return "steps" if tensor.quantized else "real"


class Gap(Record, frozen=True):
    """A difference over all elements and cases, in the unit of what it belongs to."""

    max_error: float
    mean_error: float
    differing_share: float


class Check:
    """The differences between two sources of a tensor, and whether they are tolerable."""

    def __init__(self) -> None:
        self.seen = self.failed = False
        self.hopeless = False  # No tolerance would cover it.
        self.max = self._sum = 0.0
        self._elements = self._differing = 0
        self.tolerance: float | None = None
        self._worst = False, 0.0

    def add(self, base: Array, test: Array) -> Array | None:
        """Count one case, and return its `distance` unless there is none to judge."""
        self.seen = True
        self._elements += max(base.size, test.size)
        if base.size != test.size:
            self._differing += max(base.size, test.size)
            self.hopeless = True
            return None
        if base is test or (base.dtype == test.dtype and np.array_equal(base, test)):
            return None
        gaps = finite = distance(base, test)
        if math.isinf(gaps.max(initial=0)):
            self.hopeless, finite = True, gaps[np.isfinite(gaps)]
        self.max = max(self.max, float(finite.max(initial=0)))
        with np.errstate(over="ignore"):
            self._sum += float(finite.sum())
        self._differing += int(np.count_nonzero(gaps))
        return gaps

    def judge(
        self,
        base: Array,
        test: Array,
        tensor: Tensor,
        tolerance: Callable[[], Tolerance],
        skipped: int = 0,
    ) -> str | None:
        """Count one case, or what follows `skipped` elements of one, and say what is wrong."""
        gaps = self.add(base, test)
        name = f"'{tensor.name}'" if tensor.name else "its output"
        if base.size != test.size:
            self.failed = True
            return f"{name} has the shape {dims(test.shape)}, not {dims(base.shape)}"
        if gaps is None or not gaps.any():
            return None
        allowed = tolerance()
        bad = allowed.exceeded_by(gaps, base)
        if (rank := (bool(bad.any()), float(gaps.max()))) > self._worst:
            self._worst, self.tolerance = rank, allowed.atol
        if not bad.any():
            return None
        self.failed = True
        at = int(np.where(bad, gaps, -1).argmax())
        text = f"element {skipped + at:,} of {name} is {_shown(test, at)}, not {_shown(base, at)}"
        if math.isinf(gaps[at]) or base.dtype.kind in "OS":
            return text
        limit = amount(allowed.atol + allowed.rtol * abs(base.ravel()[at].item()), unit(tensor))
        return f"{text}: off by {amount(gaps[at], unit(tensor))}, with {limit} allowed"

    @property
    def verdict(self) -> Verdict:
        return "mismatch" if self.failed else "rounding" if self._differing else "identical"

    def gap(self) -> Gap | None:
        count = max(self._elements, 1)
        mean = min(self._sum / count, self.max)
        return Gap(self.max, mean, self._differing / count) if self.seen else None


def _shown(values: Array, at: int) -> str:
    value = values.ravel()[at : at + 1].tolist()[0]
    return f"{value:.7g}" if isinstance(value, float | complex) else str(value)[:40]
