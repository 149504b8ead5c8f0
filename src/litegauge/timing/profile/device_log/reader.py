"""Turn a device log into the median ticks of a model's ops."""

import math
from dataclasses import dataclass

import numpy as np

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.results.records import Notice
from litegauge.timing import stats
from litegauge.timing.profile.device_log.capture import is_wrapped
from litegauge.timing.profile.device_log.diagnosis import no_invoke_error
from litegauge.timing.profile.device_log.invokes import find_invokes
from litegauge.timing.profile.device_log.text import read_capture
from litegauge.timing.profile.device_log.tick_rate import infer_tick_rate
from litegauge.units import counted

_MIN_TICKS_PER_OP = 20  # On average. With fewer, one tick is a large share of an op.
_MICROSECONDS_PER_SECOND = 1e6


@dataclass(frozen=True)
class DeviceTimes:
    """The medians over the complete invokes in a log."""

    # By the index of each op, or by the indices of each type's ops if the log has only totals.
    ticks: dict[tuple[int, ...], float]
    total_ticks: float
    invokes: int
    tick_rate: float | None  # Ticks a second, if that was given or can be inferred.
    warnings: list[Notice]


def read_device_log(path: PathLike, entry: Entry, tick_rate: float | None) -> DeviceTimes:
    """Read the times of an entry's ops, or raise a UsageError that says why the log has none."""
    if tick_rate is not None and not 0 < tick_rate < math.inf:
        raise UsageError(f"--tick-rate must be more than 0, not {tick_rate}")
    capture = read_capture(path, entry.model.graph)
    invokes = find_invokes(capture, entry)
    if invokes is None:
        raise no_invoke_error(path, entry, capture)
    table = _usable_rows(path, invokes.rows)
    total_ticks = stats.median(table.sum(axis=1))

    warnings = list(invokes.warnings)
    wrapped = len(invokes.rows) - len(table)
    if wrapped:
        left_out = counted(wrapped, "invoke")
        message = f"Left out {left_out} in which the timer wrapped or ran backwards."
        warnings.append(Notice("timer-wrapped", message))
    if total_ticks < _MIN_TICKS_PER_OP * len(invokes.columns):
        message = f"An invoke took only {total_ticks:,.0f} ticks, so the shares are rough."
        warnings.append(Notice("coarse-timer", f"{message} Use a cycle counter."))
    if invokes.in_microseconds:
        if tick_rate not in (None, _MICROSECONDS_PER_SECOND):
            message = "The log gives microseconds, so --tick-rate has no effect. Leave it out."
            warnings.append(Notice("tick-rate-unused", message))
        tick_rate = _MICROSECONDS_PER_SECOND
    elif tick_rate is None:
        tick_rate, warning = infer_tick_rate(capture)
        warnings.append(warning)

    ticks = {ops: stats.median(table[:, column]) for column, ops in enumerate(invokes.columns)}
    return DeviceTimes(ticks, total_ticks, len(table), tick_rate, warnings)


def _usable_rows(path: PathLike, rows: list[list[int]]) -> Array:
    """Keep the invokes in which the timer did not wrap, and refuse a log without a timer."""
    usable = [row for row in rows if not any(map(is_wrapped, row))]
    if not usable:
        hint = "Check that GetCurrentTimeTicks() counts up through all 32 bits."
        raise UsageError(f"the timer wrapped or ran backwards in every invoke in {path}", hint)
    table = np.array(usable, float)
    if not table.any():
        raise UsageError(
            f"every op in {path} took 0 ticks: the firmware has no timer",
            "TFLite Micro's default GetCurrentTimeTicks() returns 0. Implement it and "
            "ticks_per_second() (micro_time.h) for your board, with a cycle counter if it has one.",
        )
    return table
