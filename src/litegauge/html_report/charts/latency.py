"""The two charts of a benchmark's runs: their histogram, and their latencies in order."""

from itertools import accumulate, pairwise

import numpy as np

from litegauge.html_report.charts.svg import AxisRange, Plot, round_ticks
from litegauge.model.dtypes import Array
from litegauge.render.words import duration_range
from litegauge.timing import stats
from litegauge.timing.bench.result import Benchmark
from litegauge.units import counted, duration

_HEIGHT = 110
_X_TICKS = 5
_Y_TICKS = 4
_BINS = 36
_MAX_MARKS = 150  # More runs than this are drawn in groups.
_MEDIAN_MARK_HEIGHT = 2.5

_FEW_RUNS = 20  # Among fewer than this, no run counts as an outlier.
_MAX_STRETCH = 1.5  # The slowest run is drawn if it stretches the axis by less than this factor.
_MIN_HIGH_OVER_LOW = 1.04  # So that nearly equal runs do not look far apart.


def distribution(benchmark: Benchmark) -> Plot:
    """Draw a histogram of the runs' latencies. The outliers go in its last bin."""
    latency = benchmark.latency
    span = _latency_span(benchmark)
    counts, edges = np.histogram(np.minimum(_samples(benchmark), span.high), _BINS, span)
    plot = Plot("Runs by latency", span, AxisRange(0, int(counts.max())), _HEIGHT)
    plot.y_axis(round_ticks(plot.y, _Y_TICKS, whole=True), _whole_number)

    for count, (low, high) in zip(counts.tolist(), pairwise(edges.tolist()), strict=True):
        if not count:
            continue
        css_class = "bin c0"
        label = duration_range(low, high)
        has_outliers = high == edges[-1] and latency.max_ns > span.high
        if has_outliers:
            css_class = "bin other"
            label = f"{duration(low)} and up"
            plot.legend["other"] = f"{label}, to {duration(latency.max_ns)}"
        plot.box(
            AxisRange(low, high), AxisRange(0, count), css_class, [label, counted(count, "run")]
        )

    plot.vertical_line(latency.median_ns, "rule")
    plot.note(latency.median_ns, f"median {duration(latency.median_ns)}")
    plot.x_axis(round_ticks(plot.x, _X_TICKS), duration)
    return plot


def over_time(benchmark: Benchmark) -> Plot:
    """Draw the latencies in the order of the runs, with a line where a new process starts."""
    samples = _samples(benchmark)
    span = _latency_span(benchmark)
    margin = (span.high - span.low) / 10
    y_span = AxisRange(span.low - margin, span.high)
    plot = Plot("Latency in the order of the runs", AxisRange(0, len(samples)), y_span, _HEIGHT)
    plot.y_axis(round_ticks(plot.y, _Y_TICKS), duration)

    runs_before = 0
    for group in np.array_split(samples, min(len(samples), _MAX_MARKS)):
        _draw_runs(plot, group, runs_before)
        runs_before += len(group)

    runs_by_process = [len(process.samples_ns) for process in benchmark.processes[:-1]]
    for process_end in accumulate(runs_by_process[:_MAX_MARKS]):
        plot.vertical_line(process_end, "rule soft")
        plot.legend["dashes"] = "next process"
    plot.x_axis(round_ticks(plot.x, _X_TICKS, whole=True), _whole_number)
    return plot


def _draw_runs(plot: Plot, samples: Array, runs_before: int) -> None:
    """Mark the median of some consecutive runs, in front of their range if there are several."""
    last_run = runs_before + len(samples)
    x_span = AxisRange(runs_before, last_run)
    median = stats.median(samples)
    if len(samples) == 1:
        tooltip = [f"run {last_run:,}", duration(median)]
    else:
        extremes = AxisRange(samples.min(), samples.max())
        tooltip = [
            f"runs {runs_before + 1:,} to {last_run:,}",
            f"median {duration(median)}",
            duration_range(extremes.low, extremes.high),
        ]
        plot.box(x_span, extremes, "c0 faint", tooltip)
        plot.legend["c0"] = "median"
        plot.legend["c0 faint"] = "fastest to slowest"
    plot.box(x_span, AxisRange(median, median), "c0", tooltip, min_height=_MEDIAN_MARK_HEIGHT)


def _samples(benchmark: Benchmark) -> Array:
    return np.concatenate([process.samples_ns for process in benchmark.processes])


def _latency_span(benchmark: Benchmark) -> AxisRange:
    """Choose the latencies to draw. A few slow runs must not flatten all the others."""
    latency = benchmark.latency
    low = latency.min_ns
    # Up to p99, but at most twice as far from the fastest run as p90 is.
    high = min(latency.p99_ns, 2 * latency.p90_ns - low)
    if latency.count < _FEW_RUNS or latency.max_ns - low < _MAX_STRETCH * (high - low):
        high = latency.max_ns
    # A bin is at least a nanosecond wide.
    return AxisRange(low, max(high, low * _MIN_HIGH_OVER_LOW, low + _BINS))


def _whole_number(count: float) -> str:
    return f"{count:,.0f}"
