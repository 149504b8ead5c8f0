"""Time pair after pair of A and B, until the ratio of their times is known well enough.

A pair is the independent unit of evidence: a fresh process for each side or, on a backend that has
none, a fresh load in the side's one session.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from litegauge.errors import UsageError
from litegauge.progress import progress
from litegauge.timing import clock
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.ratio import Ratio, pair_log_ratio, paired_ratio, sequential_ratio
from litegauge.timing.compare.turns import SideTimes, time_pair
from litegauge.units import parse_seconds

MIN_PAIRS = 4
MAX_PAIRS = 1000
_DEFAULT_MAX_SECONDS = 9.0
_TASK = "Comparing"


@dataclass(frozen=True)
class StoppingRule:
    """When to stop timing: after exactly `pairs`, or else within `max_seconds` of `started`.

    Without `pairs`, timing may also stop as soon as the interval holds none of `deciding_ratios`.
    """

    pairs: int | None
    max_seconds: float | None
    started: float
    deciding_ratios: Sequence[float]


def stopping_rule(
    processes: int | None,
    max_time: float | str | None,
    started: float,
    deciding_ratios: Sequence[float],
) -> StoppingRule:
    """Check --processes and --max-time, and make the rule that they ask for."""
    if processes is None:
        seconds = _DEFAULT_MAX_SECONDS if max_time is None else parse_seconds(max_time)
        return StoppingRule(None, seconds, started, deciding_ratios)
    if max_time is not None:
        message = "--processes is an exact count, so it cannot go with --max-time"
        raise UsageError(message, "Give one.")
    if type(processes) is not int or not MIN_PAIRS <= processes <= MAX_PAIRS:
        message = f"--processes must be from {MIN_PAIRS} to {MAX_PAIRS:,}, not {processes}"
        raise UsageError(message)
    return StoppingRule(processes, None, started, deciding_ratios)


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
        assert rule.max_seconds is not None
        seconds_left = rule.max_seconds - (clock.now() - rule.started)
        return sequential_ratio(self._within(seconds_left), rule.deciding_ratios)

    def _exactly(self, count: int) -> Iterator[float]:
        for number in range(count):
            progress(_TASK, number, count)
            yield self._log_ratio(number)

    def _within(self, seconds: float) -> Iterator[float]:
        """Yield the log ratios of as many pairs as can be expected to end in this time."""
        start = clock.now()
        for number in range(MAX_PAIRS):
            elapsed = clock.now() - start
            if number >= MIN_PAIRS and elapsed * (number + 1) / number > seconds:
                return
            progress(_TASK, elapsed, seconds)
            yield self._log_ratio(number)

    def _log_ratio(self, number: int) -> float:
        """Time one more pair, and return its evidence."""
        # Neither side may always be the first to start, load or run.
        order = (self._a, self._b) if number % 2 else (self._b, self._a)
        pair = time_pair(order, random.Random(number))
        for side, times in pair.items():
            self.times[side].append(times)
        return pair_log_ratio(pair[self._a].turns_ns, pair[self._b].turns_ns)
