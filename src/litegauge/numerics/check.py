"""The running comparison of one tensor from two sources, over any number of cases."""

import math
from collections.abc import Callable

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.numerics.distance import distance
from litegauge.numerics.mismatch import find_mismatch
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import Verdict, error_unit
from litegauge.results.records import Record
from litegauge.units import brief_name, dims


class Gap(Record, frozen=True):
    """A difference over all elements and cases, in the unit of the tensor that it belongs to."""

    max_error: float
    mean_error: float
    differing_share: float


class Check:
    """Sums up the differences between a base's values and those under test, in constant memory.

    `add` only counts a case. `judge` also holds it against a tolerance.
    """

    def __init__(self) -> None:
        self.seen = False  # Whether any case was counted.
        self.failed = False
        # Whether the sizes differed, or only one side had a NaN or an infinity: no --atol helps.
        self.beyond_any_tolerance = False
        self.max_error = 0.0  # The largest finite difference.
        self.tolerance: float | None = None  # The absolute one that applied to the worst case.
        self.elements = 0
        self._error_sum = 0.0
        self._differing = 0
        self._worst_case = (False, 0.0)  # Whether it failed, then its largest difference.

    def add(self, base: Array, test: Array) -> Array | None:
        """Count one case. Return its `distance`, unless the arrays are equal or unlike in size."""
        self.seen = True
        size = max(base.size, test.size)
        self.elements += size
        if base.size != test.size:
            self._differing += size
            self.beyond_any_tolerance = True
            return None
        if base is test or (base.dtype == test.dtype and np.array_equal(base, test)):
            return None
        gaps = distance(base, test)
        finite = gaps
        if math.isinf(gaps.max(initial=0)):
            self.beyond_any_tolerance = True
            finite = gaps[np.isfinite(gaps)]
        self.max_error = max(self.max_error, float(finite.max(initial=0)))
        with np.errstate(over="ignore"):
            self._error_sum += float(finite.sum())
        self._differing += int(np.count_nonzero(gaps))
        return gaps

    def judge(
        self,
        base: Array,
        test: Array,
        tensor: Tensor,
        tolerance: Callable[[], Tolerance],
        offset: int = 0,
    ) -> str | None:
        """Count one case, and return a sentence on what is wrong with it, or None if it passes.

        Args:
            base: The trusted values.
            test: The values under test.
            tensor: Gives the name and the unit in the sentence.
            tolerance: Is called only if the values differ, because some take long to compute.
            offset: The flat index of the first element, if the arrays are a block of a larger one.
        """
        gaps = self.add(base, test)
        name = f"'{brief_name(tensor.name)}'" if tensor.name else "its output"
        if base.size != test.size:
            self.failed = True
            return f"{name} has the shape {dims(test.shape)}, not {dims(base.shape)}"
        if gaps is None or not gaps.any():
            return None
        allowed = tolerance()
        mismatch = find_mismatch(base, test, allowed, gaps)
        rank = (mismatch is not None, float(gaps.max()))
        if rank > self._worst_case:
            self._worst_case = rank
            self.tolerance = allowed.atol
        if mismatch is None:
            return None
        self.failed = True
        return mismatch.in_tensor(name, error_unit(tensor), offset)

    @property
    def verdict(self) -> Verdict:
        """The verdict on all cases so far."""
        if self.failed:
            return "mismatch"
        return "rounding" if self._differing else "identical"

    @property
    def mean_error(self) -> float:
        """The mean finite difference of all elements."""
        # The sum may have overflowed.
        return min(self._error_sum / max(self.elements, 1), self.max_error)

    @property
    def differing_share(self) -> float:
        """The share of all elements that differ at all."""
        return self._differing / max(self.elements, 1)

    def gap(self) -> Gap | None:
        """The figures as a result holds them, or None if no case was counted."""
        return Gap(self.max_error, self.mean_error, self.differing_share) if self.seen else None
