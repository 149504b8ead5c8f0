"""Decide whether two tensors agree, and word how they do not.

Every command that compares tensors decides it here.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.numerics.distance import distance
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import amount
from litegauge.units import counted, dims

_MAX_TEXT = 40  # The characters of a string value that a message shows.


@dataclass(frozen=True)
class Mismatch:
    """The worst of the elements of `test` that lie beyond the tolerance around `base`."""

    base: Array
    test: Array
    tolerance: Tolerance
    index: int  # In the flattened arrays.
    error: float
    count: int  # Of all the elements beyond the tolerance.

    def in_tensor(self, name: str, unit: str, offset: int = 0) -> str:
        """Word it for a model's tensor: by flat index, counted from `offset`, and in `unit`."""
        found = _rounded(self.test, self.index)
        wanted = _rounded(self.base, self.index)
        text = f"element {offset + self.index:,} of {name} is {found}, not {wanted}"
        if math.isinf(self.error) or self.base.dtype.kind in "OS":
            return text
        magnitude = abs(self.base.flat[self.index].item())
        allowed = self.tolerance.atol + self.tolerance.rtol * magnitude
        return f"{text}: off by {amount(self.error, unit)}, with {amount(allowed, unit)} allowed"

    def in_array(self) -> str:
        """Word it for a failed test, after the array's name: by numpy index, with all digits."""
        place = [int(index) for index in np.unravel_index(self.index, self.base.shape)]
        found = _exact(self.test.flat[self.index])
        wanted = _exact(self.base.flat[self.index])
        allowed = f"atol {self.tolerance.atol:.3g}"
        if self.tolerance.rtol:
            allowed += f", rtol {self.tolerance.rtol:.3g}"
        return (
            f"is {found} at {place}, not {wanted}: off by {self.error:.6g}, "
            f"with {self.count:,} of {counted(self.base.size, 'value')} beyond {allowed}"
        )


def find_mismatch(
    base: Array, test: Array, tolerance: Tolerance, gaps: Array | None = None
) -> Mismatch | None:
    """Compare two arrays of the same size. `gaps` is their `distance`, if that is known already."""
    if gaps is None:
        gaps = distance(base, test)
    failed = tolerance.exceeded_by(gaps, base)
    if not failed.any():
        return None
    worst = int(np.where(failed, gaps, -1).argmax())
    return Mismatch(base, test, tolerance, worst, float(gaps[worst]), int(failed.sum()))


def describe_difference(base: Array, test: Array, tolerance: Tolerance) -> str | None:
    """Say what is wrong with the shape or the values of `test`, or return None if it passes."""
    if base.shape != test.shape:
        return f"has shape {dims(test.shape)}, not {dims(base.shape)}"
    mismatch = find_mismatch(base, test, tolerance)
    return mismatch.in_array() if mismatch else None


def _rounded(values: Array, index: int) -> str:
    value = values.ravel()[index : index + 1].tolist()[0]
    return f"{value:.7g}" if isinstance(value, float | complex) else str(value)[:_MAX_TEXT]


def _exact(value: Any) -> str:
    return repr(value[:_MAX_TEXT]) if isinstance(value, str | bytes) else str(value)
