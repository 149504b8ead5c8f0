"""From timings to the ratio of B's time over A's, its interval and a verdict.

The runs of one process share its bias, so a process, or a pair of them, is one observation.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from litegauge.numerics.student import half_width, t_critical

Verdict = Literal["same", "faster", "slower", "inconclusive"]

CONFIDENCE = 0.99
# Each look at the data may err, so the 1% is shared out: these early looks, by their number of
# pairs, get a part and the last look gets the rest. Whichever ends the run, the 99% holds.
_EARLY_LOOKS = {6: 0.001, 8: 0.0015, 10: 0.001, 14: 0.001, 30: 0.0005, 60: 0.0005}
_MAX_LOG = 700  # The exponential of much more is too large for a float.
_ROUNDING_SLACK = 1e-9  # Keeps a whole number that was computed a little low from losing 1.


class Ratio(NamedTuple):
    """B's time over A's, with its interval. Timings that never vary give an interval of width 0."""

    value: float
    low: float
    high: float

    @classmethod
    def from_log(cls, log: float, margin: float) -> "Ratio":
        """Make the ratio whose logarithm is `log`, give or take `margin`."""
        return cls(_capped_exp(log), _capped_exp(log - margin), _capped_exp(log + margin))

    def verdict(self, threshold: float) -> Verdict:
        """Say how B compares with A, if a change within the share `threshold` is no change."""
        if 1 - threshold <= self.low and self.high <= 1 + threshold:
            return "same"
        if self.low > 1:
            return "slower"
        if self.high < 1:
            return "faster"
        return "inconclusive"

    def widened(self, share: float) -> "Ratio":
        """The same ratio, with room in its interval for an error that repeats in every run."""
        return Ratio(self.value, self.low / (1 + share), self.high * (1 + share))

    def settles(self, threshold: float, gate: float | None) -> bool:
        """Whether more timing is unlikely to change the verdict, or that of a gate on slowdown."""
        if gate is not None and self.low <= 1 + gate <= self.high:
            return False
        verdict = self.verdict(threshold)
        if verdict in ("faster", "slower"):
            return abs(self.value - 1) > threshold  # Otherwise it may yet prove to be the same.
        return verdict == "same"


def _capped_exp(log: float) -> float:
    return math.exp(min(log, _MAX_LOG))


def pair_log_ratio(turns: Sequence[tuple[str, float]]) -> float:
    """Sum up one pair as a log ratio, from each turn's side ("A" or "B") and time, in their order.

    Every change of side gives a ratio, so a turn is set against the one before and the one after.
    Dividing neighbours cancels drift, and the mean of the middle half ignores interruptions.
    """
    steps = np.diff(np.log([max(time_ns, 1) for _, time_ns in turns]))
    toward_b = np.diff([int(side == "B") for side, _ in turns])  # 1, -1, or 0 for no change.
    logs = np.sort((steps * toward_b)[toward_b != 0])
    quarter = len(logs) // 4
    return float(logs[quarter : len(logs) - quarter].mean())


def paired_ratio(log_ratios: Sequence[float], error: float = 1 - CONFIDENCE) -> Ratio:
    """Estimate the ratio from the pairs. Student's interval misses it with probability `error`."""
    margin = half_width(np.array(log_ratios), 1 - error)
    return Ratio.from_log(float(np.mean(log_ratios)), margin)


def sequential_ratio(log_ratios: Iterator[float], threshold: float, gate: float | None) -> Ratio:
    """Take pairs until they run out, or until an early look settles the verdict and the gate."""
    taken: list[float] = []
    unspent_error = 1 - CONFIDENCE
    for log_ratio in log_ratios:
        taken.append(log_ratio)
        error = _EARLY_LOOKS.get(len(taken))
        if error is None:
            continue
        ratio = paired_ratio(taken, error)
        if ratio.settles(threshold, gate):
            return ratio
        unspent_error -= error
    return paired_ratio(taken, unspent_error)


def unpaired_ratio(
    a_ns: Sequence[float], b_ns: Sequence[float], error: float = 1 - CONFIDENCE
) -> Ratio:
    """Estimate the ratio, with Welch's interval, from two or more processes' medians a side."""
    a_logs = np.log(np.maximum(a_ns, 1))
    b_logs = np.log(np.maximum(b_ns, 1))
    # The variances of the two means, and of their difference.
    a_variance = float(a_logs.var(ddof=1)) / len(a_logs)
    b_variance = float(b_logs.var(ddof=1)) / len(b_logs)
    variance = a_variance + b_variance
    # The Welch-Satterthwaite degrees of freedom. Rounding them down is safe.
    denominator = a_variance**2 / (len(a_logs) - 1) + b_variance**2 / (len(b_logs) - 1)
    freedom = int(variance**2 / denominator + _ROUNDING_SLACK) if denominator else 1
    margin = t_critical(1 - error, freedom) * math.sqrt(variance)
    return Ratio.from_log(float(b_logs.mean() - a_logs.mean()), margin)
