"""What a report shows of each result: sections of its view, and charts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import TypeAlias

from markupsafe import Markup

from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.backends import recorded_backend
from litegauge.catalog.report import Missing
from litegauge.html_report.cards.agreement import mismatches
from litegauge.html_report.charts import by_op, confusion, latency
from litegauge.html_report.charts.svg import Plot
from litegauge.html_report.memory import memory
from litegauge.inspection.result import InspectResult, PortInfo
from litegauge.micro.fit.result import FitResult
from litegauge.render import html
from litegauge.render.blocks import Block, Table, Text, facts_if_any
from litegauge.render.views import bench, diff, evaluate, inspect, profile, view
from litegauge.render.views.prepared import prepared_lines
from litegauge.render.words import describe_machine, duration_range, short_names
from litegauge.results.records import Result
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import duration

_MAX_CHARTED = 6  # More benchmarks than this, of several models, get only their table.

# The pictures of a list stand side by side.
Element: TypeAlias = Markup | Plot | list[Plot] | list[Markup]


def result_content(result: Result) -> Iterable[Element]:
    """Make what the page shows of a result.

    Titles and verdicts are left out of the five kinds that a report measures, since the page has
    its own. Any other kind is shown as its whole view.
    """
    match result:
        case BenchResult():
            return _latency(result)
        case ProfileResult():
            return _time_by_op(result)
        case DiffResult():
            return _accuracy(result)
        case FitResult():
            return memory(result)
        case EvaluateResult():
            return _evaluation(result)
        case InspectResult():
            return [_markup([_port_table(result)])]
        case _:
            return [_markup(view(result))]


def missing_content(missing: Missing) -> Element:
    """Say why a result is missing, in the place where it would stand."""
    return _markup([Text(f"{missing.reason.rstrip('.')}. {missing.hint}")])


def _markup(blocks: Iterable[Block]) -> Markup:
    return Markup(html.text(blocks))


def _latency(result: BenchResult) -> Iterator[Element]:
    paths = [each.model.name for each in result.benchmarks]
    has_several_models = len({*paths, *(failure.model for failure in result.failures)}) > 1
    models = short_names(paths) if has_several_models else [""] * len(paths)
    named = list(zip(models, result.benchmarks, strict=True))
    if named:
        yield _markup([_benchmark_table(named)])
    failures = [
        (
            _title(PurePath(failure.model).name if has_several_models else "", failure.label),
            failure.error,
        )
        for failure in result.failures
    ]
    yield _markup(facts_if_any(failures))
    if "prepared" in result.settings:
        yield _markup(prepared_lines(result.settings))
    if has_several_models and len(named) > _MAX_CHARTED:
        machines = dict.fromkeys(map(_machine, result.benchmarks))
        yield _markup(Text(machine, "quiet") for machine in machines)
        return
    for model, benchmark in named:
        title = _title(model, benchmark.label)
        yield _markup([Text(title, "heading"), Text(_machine(benchmark), "quiet")])
        yield [latency.distribution(benchmark), latency.over_time(benchmark)]


def _title(model: str, label: str) -> str:
    return f"{model} on {label}" if model else label


def _machine(benchmark: Benchmark) -> str:
    machine = describe_machine(benchmark.host, benchmark.backend)
    if recorded_backend(benchmark.backend).stands_in_for_device:
        machine += ". These are a computer's times, not a microcontroller's."
    return machine


def _benchmark_table(named: Sequence[tuple[str, Benchmark]]) -> Table:
    """Make a row for each benchmark and its model's name. An empty column is left out."""
    rows = [_benchmark_row(model, benchmark) for model, benchmark in named]
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    align = "".join("l" if header in ("model", "backend") else "r" for header in headers)
    return Table(headers, align, [[row[header] for header in headers] for row in rows])


def _benchmark_row(model: str, benchmark: Benchmark) -> dict[str, str]:
    figures = benchmark.latency
    interval = ""
    if figures.median_low_ns and figures.median_high_ns:
        interval = duration_range(figures.median_low_ns, figures.median_high_ns)
    return {
        "model": model,
        "backend": benchmark.label,
        "median": duration(figures.median_ns),
        "95% interval": interval,
        "speed-up": bench.speedup(benchmark),
        "p99": duration(figures.p99_ns),
        "startup": duration(benchmark.startup_ns),
        "peak memory": bench.peak_memory(benchmark),
        "runs": f"{figures.count:,}",
    }


def _time_by_op(result: ProfileResult) -> Iterator[Element]:
    sections = profile.sections(result)
    # The chart and the page's table of ops take the place of `sections.ops`.
    if result.operators:
        yield by_op.times(result)
    yield _markup(sections.notes + sections.types + sections.totals)


def _accuracy(result: DiffResult) -> Iterator[Element]:
    sections = diff.sections(result)
    yield _markup([*prepared_lines(result.settings), *sections.summary])
    yield _markup(_first_difference(result))
    for comparison in result.comparisons:
        yield from by_op.errors(comparison)
    yield _markup(sections.outputs + sections.details + sections.advice)


def _first_difference(result: DiffResult) -> Iterator[Block]:
    """Yield the finding that the view has in its verdict. Its details have any others."""
    for comparison in mismatches(result):
        if comparison.first_mismatch == result.first_mismatch:
            yield Text(f"The first sign of a fault in {comparison.label}: {comparison.finding}")
            yield Text("The answer and the tables give the largest errors of all cases.", "quiet")
            return


def _evaluation(result: EvaluateResult) -> Iterator[Element]:
    sections = evaluate.sections(result)
    yield _markup(sections.verdict + sections.gates + sections.figures)
    # The pictures take the place of `sections.confusion`, unless a result has no matrix.
    classes = confusion.chosen_classes(result.models)
    if classes and all(score.confusion for score in result.models):
        names = ["A", "B"] if result.difference else ["Confusion"]
        named = zip(result.models, names, strict=True)
        yield [confusion.matrix(score, classes, name) for score, name in named]
    else:
        yield _markup(sections.confusion)
    yield _markup(sections.classes + sections.cases)


def _port_table(result: InspectResult) -> Table:
    """List the ports more briefly than inspect's view: without positions or counts of scales."""
    rows = [_port_row("input", port) for port in result.inputs]
    rows += [_port_row("output", port) for port in result.outputs]
    return Table(("", "name", "type", "shape", "scale", "zero point"), "lwllrr", rows)


def _port_row(role: str, port: PortInfo) -> tuple[str, ...]:
    scale = f"{port.scales[0]:.6g}" if len(port.scales) == 1 and port.scales[0] else ""
    zero_point = str(port.zero_points[0]) if len(port.zero_points) == 1 else ""
    name, *cells = inspect.port_cells(port)
    if port.tensor_name not in ("", name):  # A message may use either name.
        name += f" (tensor '{port.tensor_name}')"
    return role, name, *cells, scale, zero_point
