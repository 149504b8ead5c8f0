"""The sentence that opens the view of `bench`, and the verdict of --max-median."""

from collections.abc import Iterator
from pathlib import PurePath

from litegauge.backends import recorded_backend
from litegauge.render.blocks import Text
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.units import counted, duration


def answer(result: BenchResult) -> Text:
    """Give the medians in a sentence, unless some are not within --max-median."""
    budget_ns = result.settings.get("max_median_ns")
    medians = _medians(result)
    if budget_ns is None:
        return Text(f"{medians[0].upper()}{medians[1:]}.", "bad" if result.failures else "lead")
    limit = duration(budget_ns)
    problems = list(rows_not_within(result))
    if not problems:
        return Text(f"Within the limit of {limit}: {medians}.", "good")
    if len(problems) == 1:
        return problems[0]
    count = len(result.benchmarks) + len(result.failures)
    too_slow = sum(bool(each.over_budget) for each in result.benchmarks)
    if too_slow:
        return Text(
            f"Too slow: the median is over {limit} in {too_slow:,} of {count:,} benchmarks.", "bad"
        )
    return Text(
        f"Undecided: {len(problems):,} of {count:,} benchmarks cannot be held to {limit}.", "bad"
    )


def _medians(result: BenchResult) -> str:
    ranked = sorted(result.benchmarks, key=lambda each: each.latency.median_ns)
    failed = f"{counted(len(result.failures), 'benchmark')} failed"
    if not ranked:
        return failed
    fastest = ranked[0]
    slowest = ranked[-1]
    if len({each.model.name for each in ranked}) > 1:
        words = f"the medians range from {_time(fastest)} to {_time(slowest)}"
    elif len(ranked) > 1:
        words = (
            f"the fastest median of {PurePath(fastest.model.name).name} is {_on_backend(fastest)}, "
            f"and the slowest {_on_backend(slowest)}"
        )
    else:
        words = (
            f"the median run of {PurePath(fastest.model.name).name} takes {_on_backend(fastest)}"
        )
        if recorded_backend(fastest.backend).stands_in_for_device:
            words += ", on a computer"
    return f"{words}; {failed}" if result.failures else words


def _on_backend(benchmark: Benchmark) -> str:
    return f"{duration(benchmark.latency.median_ns)} on {benchmark.label}"


def _time(benchmark: Benchmark) -> str:
    name = PurePath(benchmark.model.name).name
    return f"{duration(benchmark.latency.median_ns)} ({name} on {benchmark.label})"


def rows_not_within(result: BenchResult) -> Iterator[Text]:
    """Yield a verdict for each row that is over the limit, or was not shown to be within it."""
    budget_ns = result.settings.get("max_median_ns")
    if budget_ns is None:
        return
    limit = duration(budget_ns)
    for benchmark in result.benchmarks:
        subject = f"{benchmark.model.name} on {benchmark.label}"
        median_ns = benchmark.latency.median_ns
        if benchmark.over_budget:
            excess = f"{duration(median_ns - budget_ns)} over {limit}"
            finding = f"the median of {duration(median_ns)} is {excess}"
            yield Text(f"Too slow: {subject}: {finding}.", "bad")
        elif benchmark.budget_undecided:
            finding = f"the runs were cut short, and some took over {limit}"
            yield Text(f"Undecided: {subject}: {finding}.", "lead")
    for failure in result.failures:
        finding = f"it failed, so there is no median to hold to {limit}"
        yield Text(f"Undecided: {failure.model} on {failure.label}: {finding}.", "bad")
