"""Reasons not to trust a benchmark, each with its figure and a next step."""

from collections.abc import Iterator, Sequence

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.timing import stats
from litegauge.timing.bench.measure import Trial
from litegauge.timing.bench.result import Benchmark
from litegauge.timing.bench.schedule import Schedule
from litegauge.timing.contention import contention
from litegauge.timing.stats import Latency, quantiles
from litegauge.units import counted, duration

_WIDE_INTERVAL = 0.05  # Of the median, each way.
_WIDE_SPREAD = 0.25  # The interquartile range, over the median.
_DRIFT = 0.10  # From the first third of a process's runs to the last.
_NEAR_FLOOR = 0.10  # The call floor's share of the median.


def doubts(row: Benchmark, trials: Sequence[Trial], plan: Schedule) -> Iterator[Notice]:
    samples = [trial.samples for trial in trials]
    timed = sum(int(each.sum()) for each in samples)
    yield from contention(trials[0].loaded.session.config, sum(t.cpu_ns for t in trials), timed)
    yield from noise(row.latency, samples)
    yield from drift(samples)
    median, floor = row.latency.median_ns, row.call_floor_ns
    if floor and floor > _NEAR_FLOOR * median:
        yield Notice(
            "call-floor",
            f"A call from Python takes {duration(floor)} with no ops at all, which is "
            f"{min(floor / median, 1):.0%} of this latency. C++ would pay less: treat the figure "
            "as an upper bound, or time a larger batch with --shape.",
        )
    if row.settings["delegate"] and trials[0].loaded.partitioning.external == 0:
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
    if short := sum(trial.loaded.cut_short for trial in trials):
        yield Notice(
            "partial-runs",
            f"{counted(short, 'run')} ended early because a streaming op had no output yet. "
            "Use the mean for the cost per frame, and the maximum for the worst case.",
        )
    yield from _unmet(row, trials, plan)


def noise(latency: Latency, samples: Sequence[Array]) -> Iterator[Notice]:
    median = max(latency.median_ns, 1)
    low, high = quantiles(np.concatenate(samples), (0.25, 0.75))
    width = (latency.median_high_ns or median) / median - 1
    if width > _WIDE_INTERVAL:
        more = "--processes" if len(samples) > 1 else "--runs"
        what = f"The median is known only to within {width:.0%}"
    elif latency.count >= 10 and (high - low) / median > _WIDE_SPREAD:
        more = "--warmup"
        what = f"The middle half of the runs spans {duration(low)} to {duration(high)}"
    else:
        return
    yield Notice("noisy", f"{what}. Close other programs, or raise {more}.")


def drift(samples: Sequence[Array]) -> Iterator[Notice]:
    ends = [(runs[: len(runs) // 3], runs[-(len(runs) // 3) :]) for runs in samples]
    changes = [
        stats.median(last) / max(1, stats.median(first)) - 1
        for first, last in ends
        if len(first) >= 10
    ]
    if not changes or abs(change := stats.median(changes)) <= _DRIFT:
        return
    way, step = (
        ("slower", "The CPU may be throttling or shared: try --delay.")
        if change > 0
        else ("faster", "It may not have warmed up: raise --warmup.")
    )
    yield Notice("drift", f"The last runs were {abs(change):.0%} {way} than the first. {step}")


def _unmet(row: Benchmark, trials: Sequence[Trial], plan: Schedule) -> Iterator[Notice]:
    phase, seconds = plan.regular, sum(trial.seconds for trial in trials)
    runs = counted(row.latency.count, "run")
    if row.latency.count < phase.min_runs * plan.processes:
        yield Notice(
            "max-time", f"The time limit of {plan.max_time:g} s allowed {runs}. Raise --max-time."
        )
    elif plan.settings["min_time_s"] and row.latency.count == phase.max_runs * plan.processes:
        yield Notice("max-runs", f"It stopped at the limit of {runs}. Lower --min-time.")
    if phase.frequency and (rate := row.latency.count / seconds) < 0.95 * phase.frequency:
        yield Notice(
            "frequency-missed",
            f"It made {rate:,.1f} runs a second, not {phase.frequency:g}. Lower --frequency.",
        )
