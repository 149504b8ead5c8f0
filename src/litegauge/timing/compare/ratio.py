"""From timings to a ratio, its interval and a verdict. A process is the unit of evidence."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from litegauge.timing import stats

Verdict = Literal["same", "faster", "slower", "inconclusive"]

CONFIDENCE = 0.99
# Each look at the data may err, so the 1% is shared out: these early looks, by their number of
# pairs, get a part and the last look gets the rest. Whichever ends the run, the 99% holds.
_EARLY_LOOKS = {6: 0.0005, 12: 0.0015}


class Ratio(NamedTuple):
    """B's time over A's."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, log: float, half_width: float) -> "Ratio":
        return cls(*(math.exp(min(log + k * half_width, 700)) for k in (0, -1, 1)))

    def verdict(self, threshold: float) -> Verdict:
        if 1 - threshold <= self.low and self.high <= 1 + threshold:
            return "same"
        return "slower" if self.low > 1 else "faster" if self.high < 1 else "inconclusive"

    def clear_of(self, limits: Sequence[float]) -> bool:
        return not any(self.low <= limit <= self.high for limit in limits)


def pair_log_ratio(a: Sequence[float], b: Sequence[float]) -> float:
    """One pair of processes' evidence, from the times of blocks that ran side by side in time.

    Dividing neighbours cancels drift, and the mean of the middle half ignores interruptions.
    """
    logs = np.sort(np.log(np.maximum(b, 1) / np.maximum(a, 1)))
    return float(logs[(cut := len(logs) // 4) : len(logs) - cut].mean())


def estimate(logs: Sequence[float], error: float = 1 - CONFIDENCE) -> Ratio:
    """Student's interval over the pairs, which misses with probability `error`."""
    return Ratio.around(float(np.mean(logs)), stats.half_width(np.array(logs), 1 - error))


def sequential(pairs: Iterator[float], limits: Sequence[float]) -> Ratio:
    """Take pairs until they run out, or until an early look is clear of all the `limits`."""
    logs: list[float] = []
    unspent = 1 - CONFIDENCE
    for log in pairs:
        logs.append(log)
        if error := _EARLY_LOOKS.get(len(logs)):
            if (ratio := estimate(logs, error)).clear_of(limits):
                return ratio
            unspent -= error
    return estimate(logs, unspent)


def unpaired(a: Sequence[float], b: Sequence[float]) -> Ratio:
    """Welch's interval from the medians of two or more processes on each side."""
    logs = [np.log(np.maximum(side, 1)) for side in (a, b)]
    parts = [float(side.var(ddof=1)) / len(side) for side in logs]
    weight = sum(part**2 / (len(side) - 1) for part, side in zip(parts, logs, strict=True))
    freedom = int(sum(parts) ** 2 / weight + 1e-9) if weight else 1  # Rounding down is safe.
    half_width = stats.t_critical(CONFIDENCE, freedom) * math.sqrt(sum(parts))
    return Ratio.around(float(logs[1].mean() - logs[0].mean()), half_width)
