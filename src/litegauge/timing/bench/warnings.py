"""Reasons not to trust a benchmark, each with its figure and a next step."""

from collections.abc import Iterator, Sequence

import numpy as np

from litegauge.backends import Backend
from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.timing import stats
from litegauge.timing.bench.measure import ProcessRuns
from litegauge.timing.bench.result import Benchmark
from litegauge.timing.bench.schedule import Schedule
from litegauge.timing.contention import IN_THE_FIGURES, contention_warnings
from litegauge.timing.delegation import has_idle_delegate
from litegauge.timing.stats import Latency
from litegauge.timing.ticks import coarse_clock_warnings
from litegauge.units import counted, duration, listed

_MAX_INTERVAL = 0.05  # The median's interval, each way, over the median.
_MAX_SPREAD = 0.25  # The interquartile range, over the median.
_MAX_DRIFT = 0.10  # From the first third of a process's runs to the last.
_MAX_FLOOR_SHARE = 0.10  # The call floor, over the median.
_MIN_RATE_SHARE = 0.95  # The runs a second, over --frequency.
_MIN_SAMPLES = 10  # For a spread, or the median of a third, to mean something.


def benchmark_warnings(
    row: Benchmark, processes: Sequence[ProcessRuns], config: RuntimeConfig, schedule: Schedule
) -> Iterator[Notice]:
    """Yield all the warnings about how one row was measured."""
    samples = [process.samples_ns for process in processes]
    yield from contention_warnings(row.cpu_share, _without_waiting(row))
    yield from noise_warnings(row.latency, samples, config.capabilities)
    yield from drift_warnings(samples, config.capabilities)
    yield from _call_floor_warnings(row)
    yield from coarse_clock_warnings(row.host, row.latency.median_ns)
    yield from _runtime_warnings(row, processes)
    yield from _schedule_warnings(row, processes, schedule)


def _without_waiting(row: Benchmark) -> str:
    if row.cpu_latency is None:
        return IN_THE_FIGURES
    median = duration(row.cpu_latency.median_ns)
    return f"The median by CPU time, which leaves out the waiting, is {median}."


def noise_warnings(
    latency: Latency, samples: Sequence[Array], backend: Backend
) -> Iterator[Notice]:
    """Warn if the median is uncertain, or the runs are spread out. `samples` are by process."""
    median = max(latency.median_ns, 1)
    uncertainty = (latency.median_high_ns or median) / median - 1
    low, high = stats.quantiles(np.concatenate(samples), (0.25, 0.75))
    if uncertainty > _MAX_INTERVAL:
        lowest = duration(latency.median_low_ns or median)
        highest = duration(latency.median_high_ns or median)
        finding = (
            f"The timing is unsteady: the true median may be anywhere from {lowest} to {highest}."
        )
        flag = "--processes" if len(samples) > 1 else "--runs"
    elif latency.count >= _MIN_SAMPLES and (high - low) / median > _MAX_SPREAD:
        finding = (
            f"The runs vary widely: half of them lie outside {duration(low)} to {duration(high)}."
        )
        flag = "--warmup"
    else:
        return
    step = f"Raise {flag}." if backend.has_own_clock else f"Close other programs, or raise {flag}."
    yield Notice("noisy", f"{finding} {step}")


def drift_warnings(samples: Sequence[Array], backend: Backend) -> Iterator[Notice]:
    """Warn if the runs of a typical process got slower or faster. `samples` are by process."""
    changes = [_drift(runs) for runs in samples if len(runs) // 3 >= _MIN_SAMPLES]
    if not changes:
        return
    change = stats.median(changes)
    if abs(change) <= _MAX_DRIFT:
        return
    if change < 0:
        step = "It may not have warmed up: raise --warmup."
    elif backend.has_own_clock:
        step = "The device may be throttling: try --delay."
    else:
        step = "The CPU may be throttling or shared: try --delay."
    way = "faster" if change < 0 else "slower"
    yield Notice("drift", f"The last runs were {abs(change):.0%} {way} than the first. {step}")


def _drift(runs: Array) -> float:
    """The relative change from the median of the first third to that of the last."""
    third = len(runs) // 3
    return stats.median(runs[-third:]) / max(1, stats.median(runs[:third])) - 1


def _call_floor_warnings(row: Benchmark) -> Iterator[Notice]:
    median = row.latency.median_ns
    floor = row.call_floor_ns
    if floor and floor > _MAX_FLOOR_SHARE * median:
        yield Notice(
            "call-floor",
            f"A call from Python takes {duration(floor)} with no ops at all, which is "
            f"{min(floor / median, 1):.0%} of this latency. C++ would pay less: treat the figure "
            "as an upper bound, or time a larger batch with --shape.",
        )


def _runtime_warnings(row: Benchmark, processes: Sequence[ProcessRuns]) -> Iterator[Notice]:
    """Warn if the runtime did not run the model in the way that was meant."""
    if has_idle_delegate(processes[0].loaded):
        yield Notice(
            "not-delegated",
            f"The delegate took no op, so this is the latency of {row.backend} on the CPU. "
            "--verbose may show why.",
        )
    if row.threads > row.host.cpu_count:
        yield Notice(
            "too-many-threads",
            f"{row.threads} threads share {counted(row.host.cpu_count, 'CPU')}. Lower --threads.",
        )
    cut_short = sum(process.loaded.cut_short for process in processes)
    if cut_short:
        yield Notice(
            "partial-runs",
            f"{counted(cut_short, 'run')} ended early because a streaming op had no output yet. "
            "Use the mean for the cost per frame, and the maximum for the worst case.",
        )


def _schedule_warnings(
    row: Benchmark, processes: Sequence[ProcessRuns], schedule: Schedule
) -> Iterator[Notice]:
    """Warn if the runs fell short of the count, the time or the pace that was asked for."""
    phase = schedule.regular
    count = row.latency.count
    runs = counted(count, "run")
    if count < phase.min_runs * schedule.processes:
        message = f"The time limit of {schedule.max_time:g} s allowed {runs}. Raise --max-time."
        yield Notice("max-time", message)
    elif schedule.settings["min_time_s"] and count == phase.max_runs * schedule.processes:
        yield Notice("max-runs", f"It stopped at the limit of {runs}. Lower --min-time.")
    if not phase.frequency:
        return
    rate = count / sum(process.seconds for process in processes)
    if rate < _MIN_RATE_SHARE * phase.frequency:
        message = f"It made {rate:,.1f} runs a second, not {phase.frequency:g}. Lower --frequency."
        yield Notice("frequency-missed", message)


def same_machine_warnings(rows: Sequence[Benchmark]) -> Iterator[Notice]:
    """Warn if hosts that were measured at the same time may be a single machine."""
    hosts_by_name: dict[str, set[str]] = {}
    for row in rows:
        hosts_by_name.setdefault(row.host.name, set()).add(row.settings["host"])
    for name, hosts in hosts_by_name.items():
        if len(hosts) > 1:
            yield Notice(
                "same-machine",
                f"{listed(sorted(hosts))} each call themselves '{name}'. If that is one "
                "machine, their runs disturbed each other: measure them one at a time.",
            )
