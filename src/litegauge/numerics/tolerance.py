"""A tolerance, the flags that set one, and the figures from which the defaults are made."""

import math
from numbers import Real

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.numerics.distance import numbers
from litegauge.results.records import Record

# How far correct float kernels may be apart, as a share of the output's largest magnitude:
FLOAT_SHARE = 1e-4  # after one op,
CHAIN_SHARE = 1e-3  # after several,
HALF_SHARE = 1e-2  # in 16-bit floats,
HYBRID_SHARE = 5e-2  # and where a kernel quantizes its float inputs on the fly.


class Tolerance(Record, frozen=True):
    """An element passes if |test - base| <= atol + rtol * |base|, in stored values."""

    atol: float = 0.0
    rtol: float = 0.0

    def exceeded_by(self, gaps: Array, base: Array) -> Array:
        """Which elements of a `distance` fail. NaN or infinity on one side always does."""
        if not self.rtol:
            return gaps > self.atol
        magnitudes = np.nan_to_num(np.abs(numbers(base)), posinf=0)
        failed: Array = gaps > self.atol + self.rtol * magnitudes
        return failed


def user_tolerance(strict: bool | None, atol: float | None, rtol: float | None) -> Tolerance | None:
    """The tolerance that --strict, --atol and --rtol put in place of every default, if any."""
    for flag, value in (("--atol", atol), ("--rtol", rtol)):
        if value is None:
            continue
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise UsageError(f"{flag} must be a finite number of at least 0, not {value!r}")
        if strict:
            raise UsageError(f"--strict allows no difference, but {flag} sets one", "Drop one.")
    if not strict and atol is None and rtol is None:
        return None
    return Tolerance(float(atol or 0), float(rtol or 0))


def tolerance_settings(strict: bool, tolerance: Tolerance | None) -> dict[str, object]:
    """The user's tolerance as a result's `settings` hold it."""
    if tolerance is None:
        return {"strict": strict, "atol": None, "rtol": None}
    return {"strict": strict, "atol": tolerance.atol, "rtol": tolerance.rtol}
