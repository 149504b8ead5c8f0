"""The steps that take times: the model's own, and its ratio to the baseline's."""

from litegauge.checking.result import CheckedModel, ModelGate, updated, with_change
from litegauge.checking.rules import Rules
from litegauge.checking.steps.figures import ended
from litegauge.checking.steps.saved_row import saved_ratio
from litegauge.checking.task import Task
from litegauge.errors import LitegaugeError
from litegauge.model.file import Model
from litegauge.results.records import Gate
from litegauge.timing import stats
from litegauge.timing.bench.command import bench
from litegauge.timing.compare.command import compare
from litegauge.timing.compare.ratio import Ratio
from litegauge.units import duration, parse_share

# Times are taken one at a time, so they are kept short unless a gate rests on them.
_QUICK_PROCESSES = 3
_QUICK_BENCH_SECONDS = 0.24  # Enough for bench to notice a shared CPU.
_QUICK_COMPARE_SECONDS = 3.0
# These ask for flags that check lacks, or say what its docs do.
_LEFT_OUT = ("noisy", "drift", "first-case", "gate-unsure")


def measure(row: CheckedModel, model: Model, task: Task) -> CheckedModel:
    """Add the median, and judge its budget."""
    rules = task.rules
    options = rules.shared | rules.pick("max_median")
    is_gated = "max_median" in options or (task.old_row and rules.get("fail_if_slower") is not None)
    if not is_gated and rules.config.capabilities.has_fresh_processes:
        options |= {"processes": _QUICK_PROCESSES, "min_time": _QUICK_BENCH_SECONDS}
    result = bench(model, **options)
    benchmark = result.benchmarks[0]
    median = benchmark.latency.median_ns
    row = updated(
        row,
        *(warning for warning in result.warnings if warning.code not in _LEFT_OUT),
        median_ns=median,
        process_medians_ns=[stats.median(each.samples_ns) for each in benchmark.processes],
        timing_host=benchmark.host,
    )
    limit = result.settings["max_median_ns"]
    if limit is None:
        return row
    status: Gate = "failed" if benchmark.over_budget else "passed"
    reason = f"The median is {duration(median)}, and the budget {duration(limit)}."
    if benchmark.budget_undecided:
        status = "undecided"
        reason += f" But runs were cut short, and one took {duration(benchmark.latency.max_ns)}."
    return updated(row, ModelGate("max_median", status, reason, rules.may_be_unsure))


def judge_slowdown(row: CheckedModel, model: Model, task: Task) -> CheckedModel:
    """Add the ratio of the time to the baseline's, and judge its budget."""
    rules = task.rules
    if task.old_row is not None:
        ratio = saved_ratio(row, task.old_row)
        if isinstance(ratio, str):
            return _without_ratio(row, ratio, rules)
        return _with_ratio(row, ratio, _saved_status(ratio, rules), rules)
    if row.change is None or row.change.model != "changed":
        return row
    options = rules.pick("fail_if_slower") or {"max_time": _QUICK_COMPARE_SECONDS}
    try:
        result = compare(task.old_model(), model, **options, **rules.shared)
    except LitegaugeError as error:
        return _without_ratio(row, error.message, rules)
    ratio = Ratio(result.ratio, result.ratio_low, result.ratio_high)
    return _with_ratio(row, ratio, result.gate, rules)


def _saved_status(ratio: Ratio, rules: Rules) -> Gate | None:
    if rules.get("fail_if_slower") is None:
        return None
    limit = 1 + parse_share(rules.get("fail_if_slower"))
    if ratio.low > 1 and ratio.value > limit:
        return "failed"
    return "passed" if ratio.high <= limit else "undecided"


def _with_ratio(row: CheckedModel, ratio: Ratio, status: Gate | None, rules: Rules) -> CheckedModel:
    row = with_change(row, ratio=ratio.value, ratio_low=ratio.low, ratio_high=ratio.high)
    if status is None:
        return row
    interval = f"{ratio.low - 1:+.1%} to {ratio.high - 1:+.1%}"
    allowed = f"{parse_share(rules.get('fail_if_slower')) * 100:+g}%"
    reason = f"The time changed by {ratio.value - 1:+.1%} ({interval}), with {allowed} allowed."
    return updated(row, ModelGate("fail_if_slower", status, reason, rules.may_be_unsure))


def _without_ratio(row: CheckedModel, cause: str, rules: Rules) -> CheckedModel:
    if rules.get("fail_if_slower") is None:
        return row
    reason = f"The time cannot be compared: {ended(cause)}"
    return updated(row, ModelGate("fail_if_slower", "undecided", reason, rules.may_be_unsure))
