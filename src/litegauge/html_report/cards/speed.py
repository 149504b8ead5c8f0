"""The answer to "how fast?": a measured time, or a microcontroller's estimated one."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from litegauge.catalog.report import Detail
from litegauge.hardware.estimate import Estimate
from litegauge.html_report.cards.reply import GATE_TONES, Reply, device_name, ended, machine_name
from litegauge.micro.fit.result import FitResult
from litegauge.render.views.estimates import processor
from litegauge.render.words import duration_range
from litegauge.results.records import Gate, Machine, ModelInfo
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.units import counted, duration, listed, magnitude

_MAX_TIMES = 4
_MAX_MACHINES = 3


def timed_benchmarks(model: ModelInfo | None, results: Sequence[BenchResult]) -> list[Benchmark]:
    """List the model's benchmarks, fastest first. A bench may have timed other models too."""
    benchmarks = [
        benchmark
        for result in results
        for benchmark in result.benchmarks
        if model is None or benchmark.model.sha256 == model.sha256
    ]
    return sorted(benchmarks, key=lambda each: each.latency.median_ns)


def measured(model: ModelInfo | None, results: Sequence[BenchResult], here: Machine) -> Reply:
    """Give the measured time. That of a board at a port goes before a computer's."""
    benchmarks = timed_benchmarks(model, results)
    failures = [failure for result in results for failure in result.failures]
    if not benchmarks:
        first_error = failures[0].error if failures else ""
        return Reply("Does not run", f"No backend ran it. {ended(first_error)}", "bad")

    leading = [each for each in benchmarks if each.host.board] or benchmarks
    fastest = leading[0]
    slowest = leading[-1]
    if model is None:
        headline = duration_range(fastest.latency.median_ns, slowest.latency.median_ns)
        names = dict.fromkeys(machine_name(each.host, here) for each in leading)
        scope = f"measured on {listed(names, _MAX_MACHINES)}"
        sentence = (
            f"The fastest median is that of {_title(fastest)}, and the slowest that of "
            f"{_title(slowest)}, measured on {_machines(leading, here)}."
        )
    else:
        headline = duration(fastest.latency.median_ns)
        scope = f"measured on {machine_name(fastest.host, here)}"
        sentence = f"The median inference takes {_times(benchmarks, here)}."
    if failures:
        sentence += f" {counted(len(failures), 'benchmark')} failed."
    budget = _budget(results, benchmarks)
    if budget is None:
        return Reply(headline, sentence, "plain", scope)
    gate, outcome = budget
    return Reply(headline, sentence, GATE_TONES[gate], scope, [Detail("Budget", outcome)])


def estimated(result: FitResult) -> Reply:
    """Give the estimated time on the board or the target of a fit, or say that there is none."""
    name = result.judged[0]
    fit = result.targets[name]
    assert fit.estimate
    scope = f"on {device_name(result)}"
    gate = fit.gates.get("latency")
    details = []
    if gate:
        details.append(Detail("Budget", f"{duration(result.settings['max_latency_ns'])}: {gate}"))
    if any(name in blocker.targets for blocker in result.blockers):
        sentence = f"The model does not run {scope} until its blockers are mended."
        return Reply("Blocked", sentence, "quiet", scope)
    if fit.latency_ns is None:
        sentence = f"There is no estimate of the time {scope}. {fit.estimate.notes[0]}"
        if fit.cycles:
            details.append(Detail("In cycles", _estimated_time(fit.estimate)))
        return Reply("No estimate", sentence, "quiet", scope, details)

    is_lower_bound = bool(fit.estimate.unestimated_operators)
    headline = f"{'At least' if is_lower_bound else 'About'} {duration(fit.latency_ns)}"
    sentence = f"One inference takes {_estimated_time(fit.estimate)} {scope}."
    details.append(Detail("Estimated for", processor(fit.estimate)))
    return Reply(
        headline, sentence, GATE_TONES[gate], f"estimated {scope}", details, fit.estimate.gaps
    )


def measured_detail(benchmark: Benchmark, here: Machine) -> Detail:
    """A measured time, to stand beside an estimate."""
    return Detail("For comparison", _times([benchmark], here))


def estimated_detail(result: FitResult) -> Iterator[Detail]:
    """The estimate for a fit's board or target, if there is one, to stand beside a measurement."""
    name = result.judged[0]
    estimate = result.targets[name].estimate
    if estimate and estimate.cycles and not any(name in each.targets for each in result.blockers):
        yield Detail(f"On {device_name(result)}", _estimated_time(estimate))


def _estimated_time(estimate: Estimate) -> str:
    more = " or more" if estimate.unestimated_operators else ""
    if not (estimate.latency_ns and estimate.latency_low_ns and estimate.latency_high_ns):
        cycles = f"an estimated {magnitude(estimate.cycles or 0)} cycles{more}"
        return cycles if estimate.clock_hz else f"{cycles}; --clock turns that into a time"
    span = duration_range(estimate.latency_low_ns, estimate.latency_high_ns)
    return f"an estimated {duration(estimate.latency_ns)}{more or f' (from {span})'}"


def _times(benchmarks: Sequence[Benchmark], here: Machine) -> str:
    first, *others = benchmarks
    if first.host.board and not others:
        return f"{duration(first.latency.median_ns)} on the {first.label}"
    times = [f"{duration(each.latency.median_ns)} with {each.label}" for each in benchmarks]
    return f"{listed(times, _MAX_TIMES)}, on {_machines(benchmarks, here)}"


def _machines(benchmarks: Sequence[Benchmark], here: Machine) -> str:
    names = []
    for benchmark in benchmarks:
        name = machine_name(benchmark.host, here)
        names.append(name if benchmark.host.board else f"{name} ({benchmark.host.cpu})")
    return listed(dict.fromkeys(names), _MAX_MACHINES)


def _budget(results: Sequence[BenchResult], shown: Sequence[Benchmark]) -> tuple[Gate, str] | None:
    """Judge the shown benchmarks by any budget for the median, and word the outcome."""
    limits = [result.settings.get("max_median_ns") for result in results]
    limit = listed(dict.fromkeys(duration(each) for each in limits if each is not None))
    if not limit:
        return None
    over = [
        f"{_title(each)} takes {duration(each.latency.median_ns)}"
        for each in shown
        if each.over_budget
    ]
    if over:
        return "failed", f"{limit}: failed, since {listed(over, _MAX_TIMES)}"
    is_unsure = any(each.budget_undecided for each in shown)
    gate: Gate = "undecided" if is_unsure or any(each.failures for each in results) else "passed"
    return gate, f"{limit}: {gate}"


def _title(benchmark: Benchmark) -> str:
    return f"{PurePath(benchmark.model.name).name} on {benchmark.label}"
