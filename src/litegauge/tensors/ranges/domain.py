"""The values that a tensor may hold for the ops that consume it to work."""

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from litegauge.model.dtypes import Array

# Past this many elements, a tensor gets one pair of bounds instead of one for each.
MAX_ELEMENT_BOUNDS = 2**16
_MAX_REASONS = 3


class Domain(Struct, frozen=True, eq=False):
    """Inclusive bounds on a tensor's real values: one pair for all elements, or one for each."""

    low: Array
    high: Array
    reason: str  # For the user, such as "a divisor".
    is_whole: bool = False  # The values become integers on the way, as indices do.

    @property
    def is_bounded(self) -> bool:
        """Whether every bound is finite."""
        return bool(np.isfinite(self.low).all() and np.isfinite(self.high).all())

    def with_bounds(self, low: ArrayLike, high: ArrayLike) -> "Domain":
        """Copy the domain with other bounds, for the same reason."""
        return between(low, high, self.reason, is_whole=self.is_whole)

    def tightest(self) -> "Domain":
        """One pair of bounds that suits every element, for when their places are not known."""
        low = self.low.max(initial=-np.inf)
        high = self.high.min(initial=np.inf)
        return self.with_bounds(min(low, high), high)

    def for_shape(self, shape: tuple[int, ...]) -> "Domain":
        """These bounds if they broadcast to `shape`, or else the tightest pair."""
        if self.low.ndim > len(shape):
            return self.tightest()
        last_axes = zip(reversed(self.low.shape), reversed(shape), strict=False)
        if all(own in (1, size) for own, size in last_axes):
            return self
        return self.tightest()

    def __and__(self, other: "Domain") -> "Domain":
        """The values that suit two consumers of one tensor. Where none do, this domain wins.

        That settles `select(i < 0, i + rows, i)`, whose branches ask for opposite signs.
        """
        low = np.maximum(self.low, other.low)
        high = np.minimum(self.high, other.high)
        is_empty = low > high
        low = np.where(is_empty, self.low, low)
        high = np.where(is_empty, self.high, high)
        if self._has_bounds(low, high):
            reason = self.reason
        elif other._has_bounds(low, high):
            reason = other.reason
        else:
            reason = _joined(self.reason, other.reason)
        return between(low, high, reason, is_whole=self.is_whole or other.is_whole)

    def _has_bounds(self, low: Array, high: Array) -> bool:
        return bool((self.low == low).all() and (self.high == high).all())


def between(low: ArrayLike, high: ArrayLike, reason: str, *, is_whole: bool = False) -> Domain:
    """The domain from `low` to `high`, which are broadcast against each other."""
    lows, highs = np.broadcast_arrays(np.asarray(low, float), np.asarray(high, float))
    return Domain(lows, highs, reason, is_whole)


def exactly(values: ArrayLike, reason: str) -> Domain:
    """The domain that allows only these values."""
    return between(values, values, reason)


def _joined(first: str, second: str) -> str:
    """Join two reasons, each of which may be joined already, without repeats."""
    distinct = dict.fromkeys([*first.split("; "), *second.split("; ")])
    return "; ".join(list(distinct)[:_MAX_REASONS])
