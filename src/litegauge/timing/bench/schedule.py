"""Turn bench's settings into processes and phases."""

import math
from dataclasses import dataclass, replace
from typing import Any

from litegauge.errors import UsageError
from litegauge.timing.bench.listeners import RunType
from litegauge.timing.bench.loop import MAX_RUNS, Phase
from litegauge.timing.bench.params import Params
from litegauge.units import parse_seconds

MAX_PROCESSES = 1000
_MAX_PAUSE = 86_400.0
_PROCESSES = 5
_MIN_TIME = 0.75
_MAX_TIME = 60.0
_MIN_RUNS = 10
_WARMUP_TIME = 0.02
# Unless --min-time asks for more: further runs of a tiny model would only swell the result.
_ENOUGH_RUNS = 5000


@dataclass(frozen=True)
class Schedule:
    processes: int
    warmup: Phase  # In each process.
    regular: Phase  # In each process.
    max_time: float  # Of the regular phases together.
    settings: dict[str, Any]


def schedule(params: Params, one_process: bool) -> Schedule:
    """`one_process` is the default when a listener follows the runs, to keep them in one order."""
    runs, warmup, frequency = params["runs"], params["warmup"], params["frequency"]
    min_time, max_time, delay = (
        None if params[name] is None else parse_seconds(params[name])
        for name in ("min_time", "max_time", "delay")
    )
    processes = params["processes"]
    if processes is None:
        processes = 1 if runs is not None or one_process else _PROCESSES
    _within("--processes", processes, 1, MAX_PROCESSES)
    _within("--runs", runs, 1, MAX_RUNS // processes)
    _within("--warmup", warmup, 0, MAX_RUNS // processes)
    _within("--delay", delay, 0, _MAX_PAUSE)
    _within("--frequency", frequency, 1 / _MAX_PAUSE, 1e9)
    if runs is not None and min_time is not None:
        raise UsageError("--runs is an exact count, so it cannot go with --min-time", "Give one.")
    if delay and frequency:
        raise UsageError("--delay and --frequency both set the pace", "Give one.")
    if min_time is not None and max_time is not None and min_time > max_time:
        raise UsageError(f"--min-time {min_time:g} s is more than --max-time {max_time:g} s")

    settings = {
        "runs": runs,
        "warmup": warmup,
        "processes": processes,
        "min_time_s": min_time,
        "max_time_s": max_time,
        "delay_s": delay,
        "frequency_hz": frequency,
    }
    paced = Phase(RunType.REGULAR, 0, delay=delay or 0.0, frequency=frequency or 0.0)
    if runs is not None:
        limit = math.inf if max_time is None else max_time
        regular = replace(paced, min_runs=runs, max_time=limit / processes)
    else:
        limit = max(_MAX_TIME, 2 * (min_time or 0)) if max_time is None else max_time
        regular = replace(
            paced,
            min_runs=math.ceil(_MIN_RUNS / processes),
            min_time=(_MIN_TIME if min_time is None else min_time) / processes,
            max_time=limit / processes,
            max_runs=_ENOUGH_RUNS if min_time is None else MAX_RUNS // processes,
        )
    first = replace(paced, run_type=RunType.WARMUP, min_runs=1 if warmup is None else warmup)
    if warmup is None:
        first = replace(first, min_time=_WARMUP_TIME, max_runs=_ENOUGH_RUNS)
    return Schedule(processes, first, regular, limit, settings)


def _within(option: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{option} must be from {low:,.6g} to {high:,.0f}, not {value:,}")
