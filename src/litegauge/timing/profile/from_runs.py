"""Make a profile by running the model, and warn where its rows cannot be trusted."""

from collections.abc import Iterator

from litegauge.errors import UsageError
from litegauge.model.file import ModelLike
from litegauge.options.keywords import RunOptions
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.feeds import feed_for, first_case_warnings, model_warnings
from litegauge.session.machine import local_machine
from litegauge.timing.contention import IN_THE_FIGURES, LEFT_OUT, contention_warnings
from litegauge.timing.profile.op_timing import DEFAULT_MIN_SECONDS, time_operators
from litegauge.timing.profile.result import RUNS_ONCE, ProfileResult
from litegauge.timing.profile.rows import Cost, operator_rows, type_rows
from litegauge.timing.profile.timings import Timings
from litegauge.timing.ticks import coarse_clock_warnings
from litegauge.units import duration, listed, parse_seconds

_MAX_FLOOR_SHARE = 0.10  # The call floor, over the whole model's time.
_MAX_GAP = 0.10  # Between the rows' sum and the whole model's time.


def profile_from_runs(
    model: ModelLike, runs: int | None, min_time: float | str | None, options: RunOptions
) -> ProfileResult:
    """Time the ops on the backend that the options choose. The rows are in the model's order."""
    if runs is not None and min_time is not None:
        raise UsageError("--runs is an exact count, so it cannot go with --min-time", "Give one.")
    seconds = None if min_time is None else parse_seconds(min_time)
    config = RuntimeConfig.of(options)
    feed = feed_for(model, options, config)
    timings = time_operators(
        feed, config, runs, DEFAULT_MIN_SECONDS if seconds is None else seconds
    )
    costs = [
        Cost(group.indices, timings.median(group), as_run=group.as_run) for group in timings.groups
    ]
    notes = timings.refused | dict.fromkeys(timings.run_once, RUNS_ONCE)
    rows = operator_rows(
        feed.entry.subgraph, costs, undelegated=timings.delegation.remaining, notes=notes
    )
    sum_ns = sum(cost.amount for cost in costs)
    return ProfileResult(
        model=feed.entry.model.info,
        settings=config.settings | feed.settings | {"runs": runs, "min_time_s": seconds},
        host=local_machine(),
        warnings=[
            *model_warnings(feed),
            *first_case_warnings(feed),
            *_timing_warnings(timings, config, sum_ns),
        ],
        label=config.label,
        runtime_host=timings.machine,
        total_ns=timings.total_ns,
        sum_ns=sum_ns,
        runs=len(timings.whole_ns),
        call_floor_ns=timings.floor_ns,
        is_cpu_time=timings.is_cpu_time,
        operators=rows,
        types=type_rows(rows),
    )


def _timing_warnings(timings: Timings, config: RuntimeConfig, sum_ns: float) -> Iterator[Notice]:
    consequence = LEFT_OUT if timings.is_cpu_time else IN_THE_FIGURES
    yield from contention_warnings(timings.cpu_share, consequence)
    if timings.refused:
        first_reason = next(iter(timings.refused.values()))
        yield Notice(
            "not-timed",
            f"Op {listed(timings.refused)} could not run alone, and the shares leave that out: "
            f"{first_reason}",
        )
    total_ns = timings.total_ns
    yield from coarse_clock_warnings(timings.machine, total_ns)
    if not total_ns:  # A device's clock may be too coarse to see the model at all.
        return
    floor_ns = 0.0 if timings.floor_ns is None else timings.floor_ns
    if floor_ns > _MAX_FLOOR_SHARE * total_ns:
        yield Notice(
            "call-floor",
            f"A call from Python takes {duration(floor_ns)}, and the whole model only "
            f"{duration(total_ns)}, so the rows are rough. Time a larger batch with --shape.",
        )
        return
    net_ns = max(total_ns - floor_ns, 1)
    if abs(sum_ns / net_ns - 1) > _MAX_GAP:
        cause = _cause_of_gap(timings, config, is_sum_higher=sum_ns > net_ns)
        yield Notice(
            "sum-differs",
            f"The rows add up to {sum_ns / total_ns:.0%} of the whole model's "
            f"{duration(total_ns)}. {cause}",
        )


def _cause_of_gap(timings: Timings, config: RuntimeConfig, is_sum_higher: bool) -> str:
    """The likeliest reason why the rows do not add up to the whole model's time."""
    if config.capabilities.has_native_profiler:
        return "The runtime's profiler leaves out what happens between the ops."
    if timings.cpu_share is not None and not timings.is_cpu_time:
        return "Long runs are interrupted more often than short ones."
    if timings.cut_short:
        return "A streaming op ends some invokes early, but the rows count every op."
    if config.threads > 1:
        return "Alone, each op pays for waking its threads. Try --threads 1."
    if is_sum_higher:
        return "Together, the runtime fuses or skips some ops. Try --backend builtin."
    return "Alone, an op finds its data in the cache, so large weights look too cheap."
