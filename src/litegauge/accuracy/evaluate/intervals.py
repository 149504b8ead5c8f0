"""The 95% intervals of an accuracy and of paired differences, and the verdict that follows."""

import math
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.evaluate.result import Verdict
from litegauge.model.dtypes import Array
from litegauge.numerics.student import half_width

CONFIDENCE = 0.95
_Z = 1.959963984540054  # The normal distribution's critical value for that confidence.
_MIN_CASES_FOR_AUC = 30  # Of each class. With fewer, DeLong's interval is too narrow.


class Interval(NamedTuple):
    """The range in which the figure for all such data probably lies."""

    low: float
    high: float


def wilson(correct: int, count: int) -> Interval:
    """Wilson's score interval for a share."""
    centre = (correct + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(correct * (count - correct) / count + _Z**2 / 4) / (count + _Z**2)
    # At the ends, rounding would leave the share itself just outside.
    low = centre - half if correct else 0.0
    high = centre + half if correct < count else 1.0
    return Interval(low, high)


def paired_shares(lost: int, gained: int, count: int) -> Interval:
    """Bonett and Price's interval for the difference of two accuracies on the same cases.

    It counts one more case each way, so that a few cases without a change prove nothing.
    """
    lost_share = (lost + 1) / (count + 2)
    gained_share = (gained + 1) / (count + 2)
    centre = gained_share - lost_share
    half = _Z * math.sqrt((lost_share + gained_share - centre**2) / (count + 2))
    return Interval(max(centre - half, -1.0), min(centre + half, 1.0))


def paired_means(changes: Array) -> Interval | None:
    """Student's interval for the mean of each case's change, if there are two or more."""
    if len(changes) < 2:
        return None
    centre = float(changes.mean())
    half = half_width(changes, CONFIDENCE)
    return Interval(centre - half, centre + half)


def paired_aucs(changes: Array, is_positive: Array) -> Interval | None:
    """DeLong's interval for the difference of two AUCs, from the change in each case's own."""
    by_class = [changes[is_positive], changes[~is_positive]]
    if min(map(len, by_class)) < _MIN_CASES_FOR_AUC:
        return None
    centre = float(by_class[0].mean())
    half = _Z * math.sqrt(sum(np.var(each, ddof=1) / len(each) for each in by_class))
    return Interval(centre - half, centre + half)


def verdict(interval: Interval | None, margin: float, *, more_is_better: bool) -> Verdict:
    """Judge B by the interval of its figure minus A's."""
    if interval is None:
        return "inconclusive"
    if interval.low > 0 or interval.high < 0:
        return "better" if (interval.low > 0) == more_is_better else "worse"
    if -margin <= interval.low and interval.high <= margin:
        return "same"
    return "inconclusive"
