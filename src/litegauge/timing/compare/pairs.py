"""Time pair after pair of A and B, until the ratio of their times is known well enough.

A pair is the independent unit of evidence: both sides in a fresh process, or in one each. On a
backend that has none, it is a fresh load in the side's one session.
"""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.errors import UsageError
from litegauge.progress import progress
from litegauge.timing import clock
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.ratio import Ratio, paired_ratio, sequential_ratio
from litegauge.timing.compare.turn_timer import SideTimes
from litegauge.timing.compare.turns import time_pairs
from litegauge.timing.contention import short_cpu_share
from litegauge.units import parse_seconds

MIN_PAIRS = 4
MAX_PAIRS = 1000
_DEFAULT_MAX_SECONDS = 9.0
# With less than this share of a CPU, the default time would give too few runs, so it grows.
_CROWDED_SHARE = 0.45
_MAX_STRETCHED_SECONDS = 45.0
_TASK = "Comparing"


@dataclass(frozen=True)
class StoppingRule:
    """When to stop timing: after exactly `pairs`, or else within `max_seconds` of `started`.

    Without `pairs`, timing may also stop as soon as the interval settles `threshold` and `gate`.
    """

    pairs: int | None
    max_seconds: float | None
    started: float
    threshold: float
    gate: float | None
    may_stretch: bool = False  # Whether `max_seconds` is only the default.


def stopping_rule(
    processes: int | None,
    max_time: float | str | None,
    started: float,
    threshold: float,
    gate: float | None,
) -> StoppingRule:
    """Check --processes and --max-time, and make the rule that they ask for."""
    if processes is None:
        seconds = _DEFAULT_MAX_SECONDS if max_time is None else parse_seconds(max_time)
        return StoppingRule(None, seconds, started, threshold, gate, may_stretch=max_time is None)
    if max_time is not None:
        message = "--processes is an exact count, so it cannot go with --max-time"
        raise UsageError(message, "Give one.")
    if type(processes) is not int or not MIN_PAIRS <= processes <= MAX_PAIRS:
        message = f"--processes must be from {MIN_PAIRS} to {MAX_PAIRS:,}, not {processes}"
        raise UsageError(message)
    return StoppingRule(processes, None, started, threshold, gate)


class PairSampler:
    """Times pairs of A and B. `times` holds what each side measured in each pair so far."""

    def __init__(self, a: LiveSide, b: LiveSide) -> None:
        self._a = a
        self._b = b
        self.times: dict[LiveSide, list[SideTimes]] = {a: [], b: []}

    def estimate_ratio(self, rule: StoppingRule) -> Ratio:
        """Time pairs until the rule says to stop, and return B's time over A's."""
        if rule.pairs is not None:
            return paired_ratio(list(self._exactly(rule.pairs)))
        return sequential_ratio(self._within(rule), rule.threshold, rule.gate)

    @property
    def _count(self) -> int:
        return len(self.times[self._a])

    def _exactly(self, count: int) -> Iterator[float]:
        while self._count < count:
            progress(_TASK, self._count, count)
            yield from self._log_ratios(count - self._count)

    def _within(self, rule: StoppingRule) -> Iterator[float]:
        """Yield the log ratios of as many pairs as can be expected to end in the rule's time."""
        start = clock.now()
        for step in itertools.count():
            elapsed = clock.now() - start
            seconds = self._time_limit(rule) - (start - rule.started)
            is_late = self._count >= MIN_PAIRS and elapsed * (step + 1) / step > seconds
            if is_late or self._count >= MAX_PAIRS:
                return
            progress(_TASK, elapsed, seconds)
            yield from self._log_ratios(MAX_PAIRS - self._count)

    def _time_limit(self, rule: StoppingRule) -> float:
        assert rule.max_seconds is not None
        share = short_cpu_share([times.cpu_use for times in self.times[self._a]])
        if not rule.may_stretch or not share or share > _CROWDED_SHARE:
            return rule.max_seconds
        return min(rule.max_seconds / share, _MAX_STRETCHED_SECONDS)

    def _log_ratios(self, wanted: int) -> Iterator[float]:
        """Time one or two more pairs, but no more than `wanted`, and yield their evidence."""
        # Neither side may always be the first to start, load or run.
        order = (self._a, self._b) if self._count % 2 else (self._b, self._a)
        pairs = time_pairs(order, wanted, random.Random(self._count))
        for pair in pairs:
            for side, times in pair.times.items():
                self.times[side].append(times)
            yield pair.log_ratio
