"""Check bench's settings, and turn them into a number of processes and the phases of each."""

import math
from typing import Any

from msgspec import Struct, structs

from litegauge.backends import Backend
from litegauge.errors import UsageError
from litegauge.timing.bench.listeners import ListenerGroup, RunType
from litegauge.timing.bench.loop import MAX_RUNS, Phase
from litegauge.timing.bench.params import Params
from litegauge.units import parse_seconds

_MAX_PROCESSES = 1000
_MAX_PAUSE_SECONDS = 86_400.0
_MAX_FREQUENCY_HZ = 1e9

_DEFAULT_PROCESSES = 5
_DEFAULT_WARMUP_SECONDS = 0.02  # In each process.
# These three are for all processes together.
_DEFAULT_MIN_SECONDS = 0.75
_DEFAULT_MAX_SECONDS = 60.0
_MIN_RUNS = 10
_MIN_DEVICE_RUNS = 6  # A device's runs hardly vary, and may take seconds. Six give an interval.
# In each process, unless --min-time is given. More runs of a tiny model only swell the result.
_ENOUGH_RUNS = 5000


class Schedule(Struct, frozen=True):
    """How many processes measure a row, and the two phases that each of them runs."""

    processes: int
    warmup: Phase
    regular: Phase
    max_time: float  # The most seconds for the regular phases of all processes together.
    settings: dict[str, Any]  # What was asked for, as a result's `settings` hold it.


class _Settings(Struct, frozen=True):
    """The fields have the names of a result's `settings`. None leaves the choice to litegauge."""

    runs: int | None
    warmup: int | None
    processes: int
    min_time_s: float | None
    max_time_s: float | None
    delay_s: float | None
    frequency_hz: float | None


def schedule_for(params: Params, backend: Backend, listeners: ListenerGroup) -> Schedule:
    """Make the schedule of the rows on one backend, or raise UsageError for a bad setting."""
    settings = _Settings(
        runs=params["runs"],
        warmup=params["warmup"],
        processes=_process_count(params, backend, listeners),
        min_time_s=_seconds(params["min_time"]),
        max_time_s=_seconds(params["max_time"]),
        delay_s=_seconds(params["delay"]),
        frequency_hz=params["frequency"],
    )
    _check_ranges(settings)
    _check_conflicts(settings, backend)
    return Schedule(
        processes=settings.processes,
        warmup=_warmup_phase(settings),
        regular=_regular_phase(settings, backend),
        max_time=_time_limit(settings),
        settings=structs.asdict(settings),
    )


def _seconds(duration: float | str | None) -> float | None:
    return None if duration is None else parse_seconds(duration)


def _process_count(params: Params, backend: Backend, listeners: ListenerGroup) -> int:
    if params["processes"] is not None:
        return int(params["processes"])
    # A listener that follows the runs expects one warm-up, and then all the regular runs.
    if params["runs"] is not None or listeners.follows_runs or not backend.has_fresh_processes:
        return 1
    return _DEFAULT_PROCESSES


def _check_ranges(settings: _Settings) -> None:
    _check_range("--processes", settings.processes, 1, _MAX_PROCESSES)
    most_runs = MAX_RUNS // settings.processes
    _check_range("--runs", settings.runs, 1, most_runs)
    _check_range("--warmup", settings.warmup, 0, most_runs)
    _check_range("--delay", settings.delay_s, 0, _MAX_PAUSE_SECONDS)
    _check_range("--frequency", settings.frequency_hz, 1 / _MAX_PAUSE_SECONDS, _MAX_FREQUENCY_HZ)


def _check_range(flag: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{flag} must be from {low:,.6g} to {high:,.0f}, not {value:,}")


def _check_conflicts(settings: _Settings, backend: Backend) -> None:
    min_time = settings.min_time_s
    max_time = settings.max_time_s
    if settings.runs is not None and min_time is not None:
        raise UsageError("--runs is an exact count, so it cannot go with --min-time", "Give one.")
    if settings.delay_s and settings.frequency_hz:
        raise UsageError("--delay and --frequency both set the pace", "Give one.")
    if min_time is not None and max_time is not None and min_time > max_time:
        raise UsageError(f"--min-time {min_time:g} s is more than --max-time {max_time:g} s")
    if settings.processes > 1 and not backend.has_fresh_processes:
        raise UsageError(
            f"backend {backend.name} is one running program, so it cannot be sampled in "
            f"{settings.processes:,} fresh processes",
            "Leave out --processes.",
        )


def _time_limit(settings: _Settings) -> float:
    if settings.max_time_s is not None:
        return settings.max_time_s
    if settings.runs is not None:
        return math.inf
    if settings.min_time_s is None:
        return _DEFAULT_MAX_SECONDS
    return max(_DEFAULT_MAX_SECONDS, 2 * settings.min_time_s)


def _warmup_phase(settings: _Settings) -> Phase:
    if settings.warmup is not None:
        return _paced_phase(settings, RunType.WARMUP, settings.warmup)
    phase = _paced_phase(settings, RunType.WARMUP, min_runs=1)
    return structs.replace(phase, min_time=_DEFAULT_WARMUP_SECONDS, max_runs=_ENOUGH_RUNS)


def _regular_phase(settings: _Settings, backend: Backend) -> Phase:
    processes = settings.processes
    max_time = _time_limit(settings) / processes
    if settings.runs is not None:
        phase = _paced_phase(settings, RunType.REGULAR, settings.runs)
        return structs.replace(phase, max_time=max_time)
    if settings.min_time_s is None:
        min_time = _DEFAULT_MIN_SECONDS / processes
        max_runs = _ENOUGH_RUNS
    else:
        min_time = settings.min_time_s / processes
        max_runs = MAX_RUNS // processes
    min_runs = _MIN_DEVICE_RUNS if backend.has_own_clock else _MIN_RUNS
    phase = _paced_phase(settings, RunType.REGULAR, math.ceil(min_runs / processes))
    return structs.replace(phase, min_time=min_time, max_time=max_time, max_runs=max_runs)


def _paced_phase(settings: _Settings, run_type: RunType, min_runs: int) -> Phase:
    delay = settings.delay_s or 0.0
    frequency = settings.frequency_hz or 0.0
    return Phase(run_type, min_runs, delay=delay, frequency=frequency)
