"""Infer a board's tick rate from the milliseconds that the profiler's Log() prints beside ticks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from litegauge.results.records import Notice
from litegauge.timing.profile.device_log.capture import Capture, Duration, is_wrapped

_MAX_SPREAD = 0.05  # How closely the milliseconds must pin the rate down.
_FLOAT32_SLACK = 1 + 1e-6  # The board divides in float32.
_FINEST_POWER = -20  # Of ten, in the search for a round rate.


class InferredRate(NamedTuple):
    """A tick rate, or None if the log does not fix one, and the warning that says which."""

    hertz: float | None
    warning: Notice


def infer_tick_rate(capture: Capture) -> InferredRate:
    """Find the roundest rate that explains every line's truncated milliseconds."""
    # The firmware's own events are often the longest, and so fix the rate best. But they may be
    # by another clock, and then contradict the ops'.
    bounds = _narrow_bounds(capture.all_durations) or _narrow_bounds(capture.op_durations)
    if bounds is None:
        message = "The log does not give the tick rate. Set --tick-rate to turn ticks into time."
        return InferredRate(None, Notice("no-tick-rate", message))
    low, high = bounds
    rate = _roundest_between(low, high)
    message = (
        f"Times assume {rate:,.0f} ticks a second; the log's milliseconds allow {low:,.0f} to "
        f"{high:,.0f}. Set the exact figure with --tick-rate."
    )
    return InferredRate(rate, Notice("tick-rate-inferred", message))


def _narrow_bounds(durations: Sequence[Duration]) -> tuple[float, float] | None:
    """The lowest and the highest rate that fit all of the durations, if those are close."""
    low = 0.0
    high = math.inf
    for ticks, milliseconds in durations:
        if is_wrapped(ticks):
            continue
        low = max(low, 1000 * ticks / (milliseconds + 1) / _FLOAT32_SLACK)
        if milliseconds > 0:
            high = min(high, 1000 * ticks / milliseconds * _FLOAT32_SLACK)
    return (low, high) if 0 < low <= high <= low * (1 + _MAX_SPREAD) else None


def _roundest_between(low: float, high: float) -> float:
    """Round the middle of a range to as few digits as keep it inside."""
    middle = (low + high) / 2
    for power in range(int(math.log10(high)), _FINEST_POWER, -1):
        step = 10.0**power
        rounded = round(middle / step) * step
        if low <= rounded <= high:
            return rounded
    return middle
