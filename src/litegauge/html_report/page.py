"""Lay out a report as one self-contained page."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from litegauge import units
from litegauge.accuracy.diff.result import DiffResult
from litegauge.html_report import charts
from litegauge.html_report.op_table import op_columns
from litegauge.html_report.svg import Plot
from litegauge.inspection.result import InspectResult
from litegauge.micro.fit.result import FitResult, Layout
from litegauge.render import html
from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable
from litegauge.render.views import diff, profile, view
from litegauge.render.words import machine
from litegauge.results.records import Result
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.timing.profile.result import ProfileResult

if TYPE_CHECKING:
    from litegauge.catalog.report import ReportResult

_Piece = Markup | Plot | list[Plot]  # Plots in a list stand side by side.
_SECTIONS = {"bench": "Latency", "profile": "Time by op", "diff": "Accuracy", "fit": "Memory"}


def page(report: "ReportResult") -> str:
    template, style, script = (
        (files(__package__) / f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    sections: dict[str, list[_Piece]] = {kind: [] for kind in (*_SECTIONS, "inspect")}
    for result in report.results:
        sections.setdefault(result.kind, []).extend(_pieces(result))
    for each in report.missing:
        words = Text(f"{each.reason.rstrip('.')}. {each.hint}")
        sections[each.kind].append(_shown([words]))
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.from_string(template).render(
        report=report,
        name=PurePath(report.model.name).name if report.model else "Results",
        facts=list(_facts(report)),
        titles=_SECTIONS | {"inspect": "Model"},
        sections=sections,
        columns=op_columns(report.results),
        warnings=[each for each in report.warnings if each.code != "missing-part"],
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _facts(report: "ReportResult") -> Iterator[str]:
    if report.model:
        yield units.size(report.model.size_bytes)
        for each in [each for each in report.results if isinstance(each, InspectResult)][:1]:
            yield units.counted(len(each.operators), "op")
            if each.macs:
                yield "at least " * (not each.macs_complete) + f"{units.magnitude(each.macs)} MACs"
        yield f"SHA-256 {report.model.sha256[:12]}"


def _shown(blocks: Iterable[Block]) -> Markup:
    return Markup(html.text(blocks))


def _pieces(result: Result) -> Iterator[_Piece]:
    if isinstance(result, BenchResult):
        yield from _latency(result)
    elif isinstance(result, ProfileResult):
        yield from [charts.time_by_op(result)] if result.operators else []
        yield _shown(profile.totals(result))
    elif isinstance(result, DiffResult):
        cases = units.counted(result.cases, "case")
        _, summary, *details = view(result)
        yield _shown([Text(f"The base is {result.base}, over {cases}."), summary])
        yield from (plot for each in result.comparisons for plot in charts.error_by_op(each))
        yield _shown(each for each in details if getattr(each, "text", "") != diff.sentence(result))
    elif isinstance(result, FitResult):
        yield from _memory(result)
    elif isinstance(result, InspectResult):
        yield _shown([_ports(result)])
    else:
        yield _shown(view(result))


def _latency(result: BenchResult) -> Iterator[_Piece]:
    is_mixed = len({row.model.sha256 for row in result.benchmarks}) > 1
    names = [f"{row.model.name} on " * is_mixed + row.label for row in result.benchmarks]
    named = list(zip(names, result.benchmarks, strict=True))
    if named:
        headers = ("backend", "median", "95% interval", "p99", "startup", "peak memory", "runs")
        yield _shown([Table(headers, "lrrrrrr", [(name, *_figures(row)) for name, row in named])])
    notes = [(each.label, each.error) for each in result.failures]
    yield _shown([Facts(notes)] * bool(notes))
    for name, row in named:
        where = machine(row.host, row.backend)
        where += ". These are host times, not a microcontroller's." * (row.backend == "micro")
        yield _shown([Text(name, "heading"), Text(where, "quiet")])
        yield [charts.distribution(row), charts.over_time(row)]


def _figures(row: Benchmark) -> tuple[str, ...]:
    found, duration = row.latency, units.duration
    low, high = found.median_low_ns, found.median_high_ns
    return (
        duration(found.median_ns),
        f"{duration(low)} to {duration(high)}" if low and high else "",
        duration(found.p99_ns),
        duration(row.startup_ns),
        units.size(row.memory.peak_bytes) if row.memory else "",
        f"{found.count:,}",
    )


def _memory(result: FitResult) -> Iterator[_Piece]:
    # The page has its own title and answer, and the maps take the place of the terminal's bars.
    _, *blocks, _ = view(result)
    peak = next((i for i, each in enumerate(blocks) if isinstance(each, Bars)), len(blocks) + 1)
    del blocks[peak - 1 : peak + 1]
    parts = [i for i, each in enumerate(blocks) if isinstance(each, Table)][1:]
    yield _shown(blocks[: (cut := min(parts, default=len(blocks)))])
    maps: list[tuple[list[str], Layout]] = []
    for name in result.judged:
        if (layout := result.targets[name].layout) and layout.head_bytes and result.operators:
            if maps and maps[-1][1].buffers == layout.buffers:
                maps[-1][0].append(name)
            else:
                maps.append(([name], layout))
    for names, layout in maps:
        yield charts.arena_map(" and ".join(names), layout, result.operators)
    yield _shown(blocks[cut:])


def _ports(result: InspectResult) -> Table:
    rows = [
        (
            role,
            port.name,
            port.type,
            units.dims(port.shape_signature or port.shape),
            f"{port.scales[0]:.6g}" if len(port.scales) == 1 and port.scales[0] else "",
            str(port.zero_points[0]) if len(port.zero_points) == 1 else "",
        )
        for role, ports in (("input", result.inputs), ("output", result.outputs))
        for port in ports
    ]
    return Table(("", "name", "type", "shape", "scale", "zero point"), "lwllrr", rows)
