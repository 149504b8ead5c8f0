"""The report's charts."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from litegauge.accuracy.diff.result import Comparison, OpDiff
from litegauge.html_report.svg import Plot, round_steps
from litegauge.micro.fit.result import Layout, Step
from litegauge.numerics.check import Gap
from litegauge.numerics.verdicts import amount
from litegauge.timing import stats
from litegauge.timing.bench.result import Benchmark
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import counted, duration, magnitude, size

_BINS = 36
_MOST_MARKS = 150
_COLOURS = 6


def _span(row: Benchmark) -> tuple[float, float]:
    """The latencies to draw. A few slow runs must not flatten all the others."""
    found = row.latency
    low, high = found.min_ns, min(found.p99_ns, 2 * found.p90_ns - found.min_ns)
    if found.count < 20 or found.max_ns - low < 1.5 * (high - low):
        high = found.max_ns
    return low, max(high, low * 1.04, low + _BINS)


def distribution(row: Benchmark) -> Plot:
    samples = np.concatenate([each.samples_ns for each in row.processes])
    low, high = _span(row)
    counts, edges = np.histogram(np.minimum(samples, high), _BINS, (low, high))
    plot = Plot("Runs by latency", (low, high), (0, int(counts.max())), 110)
    plot.y_axis(round_steps(plot.y, 4, whole=True), lambda n: f"{n:,.0f}")
    for count, (left, right) in zip(counts.tolist(), pairwise(edges.tolist()), strict=True):
        is_rest = right == edges[-1] and row.latency.max_ns > high
        where = f"{duration(left)} and up" if is_rest else f"{duration(left)} to {duration(right)}"
        if count:
            kind = "bin other" if is_rest else "bin c0"
            plot.box((left, right), (0, count), kind, where, counted(count, "run"))
            plot.legend |= (
                {"other": f"{where}, to {duration(row.latency.max_ns)}"} if is_rest else {}
            )
    plot.rule(row.latency.median_ns, f"median {duration(row.latency.median_ns)}")
    plot.x_axis(round_steps(plot.x, 5), duration)
    return plot


def over_time(row: Benchmark) -> Plot:
    samples = np.concatenate([each.samples_ns for each in row.processes])
    low, high = _span(row)
    margin = (high - low) / 10
    plot = Plot("Latency in the order of the runs", (0, len(samples)), (low - margin, high), 110)
    plot.y_axis(round_steps(plot.y, 4), duration)
    start = 0
    for runs in np.array_split(samples, min(len(samples), _MOST_MARKS)):
        x, middle = (start, start := start + len(runs)), stats.median(runs)
        details = [f"run {start:,}", duration(middle)]
        if len(runs) > 1:
            spread = f"{duration(runs.min())} to {duration(runs.max())}"
            details = [f"runs {x[0] + 1:,} to {start:,}", f"median {duration(middle)}", spread]
            plot.box(x, (runs.min(), runs.max()), "c0 faint", *details)
            plot.legend = {"c0": "median", "c0 faint": "fastest to slowest"}
        plot.box(x, (middle, middle), "c0", *details, least=2.5)
    for end in np.cumsum([len(each.samples_ns) for each in row.processes[:-1]][:_MOST_MARKS]):
        plot.rule(int(end), kind="rule soft")
        plot.legend["dashes"] = "next process"
    plot.x_axis(round_steps(plot.x, 5, whole=True), lambda n: f"{n:,.0f}")
    return plot


def _by_op(title: str, count: int, top: float, height: int = 150) -> Plot:
    plot = Plot(title, (-0.5, count - 0.5), (0, top), height)
    plot.x_axis(round_steps((0, count - 1), 10, whole=True), lambda n: f"{n:.0f}")
    return plot


def time_by_op(result: ProfileResult) -> Plot:
    has_times = result.total_ns is not None
    values = {
        row.index: (row.median_ns if has_times else row.ticks) or 0 for row in result.operators
    }
    title = f"{'Time' if has_times else 'Ticks'} by op on {result.label}"
    plot = _by_op(title, len(values), max(values.values(), default=0), 180)
    words = duration if has_times else magnitude
    plot.y_axis(round_steps(plot.y, 4), words)
    named = [each for each in result.types[:_COLOURS] if each.share >= 0.005]
    kinds = {each.name: f"c{place}" for place, each in enumerate(named)}
    plot.legend = {kinds[each.name]: f"{each.name} {each.share:.0%}" for each in named}
    if len(named) < len(result.types):
        plot.legend["other"] = "others"
    for row in result.operators:
        details = [f"op {row.index} {row.name}", f"{words(values[row.index])}, {row.share:.1%}"]
        if row.median_ns is None and row.ticks is None:
            details[1] = row.note or f"timed with op {row.timed_with[0]}"
        details += [f"{magnitude(row.macs_per_s)} MACs a second"] if row.macs_per_s else []
        x = row.index - 0.4, row.index + 0.4
        plot.box(x, (0, values[row.index]), kinds.get(row.name, "other"), *details)
    return plot


def _largest(gap: Gap | None) -> float:
    return gap.max_error if gap else 0.0


def error_by_op(found: Comparison) -> Iterator[Plot]:
    """Quantization steps and real values do not compare, so each gets a chart."""
    for unit, words in (("steps", "quantization steps"), ("real", "real values")):
        ops = [op for op in found.operators if op.unit == unit]
        top = max((max(_largest(op.own), _largest(op.inherited)) for op in ops), default=0)
        if not 0 < top < np.inf:
            continue
        title = f"Largest error by op on {found.label}, in {words} (log scale)"
        plot = _by_op(title, len(found.operators), top, 120)
        # One op, often a softmax, may magnify the error until it would hide all the others.
        base, count = (4, 8) if unit == "steps" else (10, 3)
        powers = [float(base) ** (math.floor(math.log(top, base)) - n) for n in range(count)]
        ticks = [n for n in powers if n >= 1 or unit == "real"][:4] or powers[:1]
        plot.knee = ticks[-1]
        plot.y_axis([0, *ticks], lambda n: f"{n:.4g}")
        plot.legend = {"c1": "its own", "c0 light": "inherited from its inputs"}
        for op in ops:
            details, is_bad = _error_details(op), op.verdict == "mismatch"
            plot.legend |= {"fault": "its own, over the tolerance"} if is_bad else {}
            if _largest(op.own) or is_bad:
                own = 0, _largest(op.own)
                plot.box(
                    (op.index - 0.4, op.index), own, "fault" if is_bad else "c1", *details, least=2
                )
            if error := _largest(op.inherited):
                plot.box((op.index, op.index + 0.4), (0, error), "c0 light", *details, least=2)
        if first := found.first_mismatch:
            plot.note(first.index, f"first mismatch: op {first.index}")
        yield plot


def _error_details(op: OpDiff) -> list[str]:
    own, inherited = (gap.max_error if gap else None for gap in (op.own, op.inherited))
    figures = {"own": own, "allowed": op.tolerance, "inherited": inherited}
    lines = [f"{name}: {amount(n, op.unit)}" for name, n in figures.items() if n is not None]
    return [f"op {op.index} {op.name}", *lines, *filter(None, [op.note])]


def arena_map(targets: str, layout: Layout, steps: Sequence[Step]) -> Plot:
    title = f"The arena's head on {targets}: offset by op"
    plot = _by_op(title, len(steps), layout.head_bytes, 220)
    plot.y_axis(round_steps(plot.y, 5, whole=True, binary=True), _offset)
    kinds = {"activation": "c0", "scratch": "c1", "variable": "c2"}
    for each in layout.buffers:
        if each.first_op is None or each.last_op is None:
            continue
        plot.legend[kind := kinds.get(each.kind, "other")] = each.kind
        plot.box(
            (each.first_op - 0.5, each.last_op + 0.5),
            (each.offset_bytes, each.offset_bytes + each.size_bytes),
            f"tile {kind}",
            each.name if len(each.name) < 120 else f"{each.name[:58]}...{each.name[-58:]}",
            f"{each.size_bytes:,} bytes at offset {each.offset_bytes:,}",
            f"alive from op {each.first_op} to op {each.last_op}",
            least=2,
        )
    if (peak := layout.peak_op) is not None:
        plot.box((peak - 0.5, peak + 0.5), plot.y, "peak")
        plot.note(peak, f"peak: {size(layout.live_bytes[peak])} at op {peak} {steps[peak].name}")
    return plot


def _offset(count: float) -> str:
    return size(count).replace(".00", "").replace(".0 ", " ")
