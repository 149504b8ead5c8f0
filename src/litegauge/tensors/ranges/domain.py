"""The values that a tensor may hold for the ops that consume it to work."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from litegauge.model.dtypes import Array


@dataclass(frozen=True, eq=False)
class Domain:
    """Inclusive bounds on real values: one pair for all elements, or one for each."""

    low: Array
    high: Array
    reason: str
    whole: bool = False  # The values become integers on the way, as indices do.

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.low).all() and np.isfinite(self.high).all())

    def within(self, low: ArrayLike, high: ArrayLike) -> "Domain":
        """The same need, with other bounds."""
        bottom, top = np.broadcast_arrays(np.asarray(low, float), np.asarray(high, float))
        return replace(self, low=bottom, high=top)

    def tightest(self) -> "Domain":
        """One pair of bounds that suits every element, for when their places are not known."""
        high = self.high.min(initial=np.inf)
        return self.within(min(self.low.max(initial=-np.inf), high), high)

    def fitted(self, shape: tuple[int, ...]) -> "Domain":
        """Bounds that broadcast to `shape`."""
        sides = zip(reversed(self.low.shape), reversed(shape), strict=False)
        fits = self.low.ndim <= len(shape) and all(n in (1, size) for n, size in sides)
        return self if fits else self.tightest()

    def __and__(self, other: "Domain") -> "Domain":
        """What suits two consumers of one tensor. Where nothing does, this one wins.

        That settles `select(i < 0, i + rows, i)`, whose branches ask for opposite signs.
        """
        low, high = np.maximum(self.low, other.low), np.minimum(self.high, other.high)
        clash = low > high
        both = self.within(np.where(clash, self.low, low), np.where(clash, self.high, high))
        if (both.low == self.low).all() and (both.high == self.high).all():
            return replace(both, whole=self.whole or other.whole)
        if (both.low == other.low).all() and (both.high == other.high).all():
            reasons = [other.reason]
        else:
            reasons = list(dict.fromkeys([*self.reason.split("; "), *other.reason.split("; ")]))
        return replace(both, reason="; ".join(reasons[:3]), whole=self.whole or other.whole)


def between(low: ArrayLike, high: ArrayLike, reason: str, *, whole: bool = False) -> Domain:
    return Domain(np.empty(0), np.empty(0), reason, whole).within(low, high)
