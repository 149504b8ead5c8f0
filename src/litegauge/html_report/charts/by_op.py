"""The charts that have a model's ops along the x axis: of time, and of error."""

import math
from collections.abc import Callable, Iterator, Sequence

from litegauge.accuracy.diff.result import Comparison, OpDiff
from litegauge.html_report.charts.svg import AxisRange, Plot, round_ticks
from litegauge.numerics.check import Gap
from litegauge.numerics.verdicts import amount
from litegauge.timing.profile.result import OperatorTime, ProfileResult
from litegauge.units import duration, magnitude

# Along the x axis, each op has a slot of width 1 around its index.
HALF_SLOT = 0.5
_HALF_BAR = 0.4
_X_TICKS = 10
_Y_TICKS = 4
VISIBLE_HEIGHT = 2  # In pixels: the least for a small error or a small buffer.

_TYPE_CLASSES = ("c0", "c1", "c2", "c3", "c4", "c5")
_MIN_COLOURED_SHARE = 0.005  # An op type with less of the time would be listed as 0%.
_UNIT_NAMES = {"steps": "quantization steps", "real": "real values"}


def op_plot(title: str, labels: Sequence[object], y_max: float, height: int) -> Plot:
    """Start a plot with a slot for each op. `labels` name them on the axis."""
    op_count = len(labels)
    plot = Plot(title, AxisRange(-HALF_SLOT, op_count - HALF_SLOT), AxisRange(0, y_max), height)
    ticks = round_ticks(AxisRange(0, op_count - 1), _X_TICKS, whole=True)
    plot.x_axis(ticks, lambda position: str(labels[round(position)]))
    return plot


def times(result: ProfileResult) -> Plot:
    """Draw a bar for each op's time or, without a tick rate, its ticks. Colours are op types."""
    label: Callable[[float], str]
    if result.total_ns is None:
        title = f"{'Cycles' if result.estimate else 'Ticks'} by op on {result.label}"
        costs = {op.index: op.ticks or op.cycles or 0 for op in result.operators}
        label = magnitude
    else:
        title = f"Time by op on {result.label}"
        costs = {op.index: op.median_ns or 0 for op in result.operators}
        label = duration
    plot = op_plot(title, range(len(costs)), max(costs.values(), default=0), height=180)
    plot.y_axis(round_ticks(plot.y, _Y_TICKS), label)

    class_by_type = {}
    # Ops of several types that were timed together have no colour.
    op_names = {op.name for op in result.operators}
    types = [op_type for op_type in result.types if op_type.name in op_names]
    for op_type, css_class in zip(types, _TYPE_CLASSES, strict=False):
        if op_type.share >= _MIN_COLOURED_SHARE:
            class_by_type[op_type.name] = css_class
            plot.legend[css_class] = f"{op_type.name} {op_type.share:.0%}"
    if len(class_by_type) < len(result.types):
        plot.legend["other"] = "others"

    for op in result.operators:
        cost = costs[op.index]
        x_span = AxisRange(op.index - _HALF_BAR, op.index + _HALF_BAR)
        css_class = class_by_type.get(op.name, "other")
        plot.box(x_span, AxisRange(0, cost), css_class, _time_tooltip(op, label(cost)))
    return plot


def _time_tooltip(op: OperatorTime, cost: str) -> list[str]:
    lines = [f"op {op.index} {op.name}"]
    if not op.has_cost:
        lines.append(op.note or f"timed with op {op.timed_with[0]}")
    else:
        lines.append(f"{cost}, {op.share:.1%}")
    if op.macs_per_s:
        lines.append(f"{magnitude(op.macs_per_s)} MACs a second")
    return lines


def errors(comparison: Comparison) -> Iterator[Plot]:
    """Draw bars for each op's own and inherited error, if there is any.

    Quantization steps and real values do not compare, so each gets a chart.
    """
    for unit, unit_name in _UNIT_NAMES.items():
        ops = [op for op in comparison.operators if op.unit == unit]
        all_errors = [_max_error(gap) for op in ops for gap in (op.own, op.inherited)]
        largest = max(all_errors, default=0)
        if not 0 < largest < math.inf:
            continue
        title = f"Largest error by op on {comparison.label}, in {unit_name} (log scale)"
        plot = op_plot(title, range(len(comparison.operators)), largest, height=120)
        # One op, often a softmax, may magnify the error until it would hide all the others.
        ticks = _log_ticks(largest, unit)
        plot.log_above = min(ticks)
        plot.y_axis([0, *ticks], lambda error: f"{error:.4g}")
        plot.legend = {"c1": "its own", "c0 light": "inherited from its inputs"}
        for op in ops:
            _draw_errors(plot, op)
        first = comparison.first_mismatch
        if first:
            plot.note(first.index, f"first mismatch: op {first.index}")
        yield plot


def _max_error(gap: Gap | None) -> float:
    return gap.max_error if gap else 0.0


def _log_ticks(largest: float, unit: str) -> list[float]:
    """Choose a few powers up to the largest error: of 10 for real values, and of 4 for steps."""
    if unit == "real":
        return _powers_up_to(largest, base=10, count=3)
    powers = _powers_up_to(largest, base=4, count=4)
    whole_steps = [power for power in powers if power >= 1]
    return whole_steps or powers[:1]


def _powers_up_to(limit: float, base: float, count: int) -> list[float]:
    """List the `count` highest powers of a base that are at most `limit`, highest first."""
    top = math.floor(math.log(limit, base))
    return [float(base) ** exponent for exponent in range(top, top - count, -1)]


def _draw_errors(plot: Plot, op: OpDiff) -> None:
    """Draw an op's own error in the left half of its slot, and the inherited one in the right."""
    left_half = AxisRange(op.index - _HALF_BAR, op.index)
    right_half = AxisRange(op.index, op.index + _HALF_BAR)
    own = _max_error(op.own)
    inherited = _max_error(op.inherited)
    tooltip = _error_tooltip(op)
    if op.verdict == "mismatch":
        plot.legend["fault"] = "its own, over the tolerance"
        plot.box(left_half, AxisRange(0, own), "fault", tooltip, VISIBLE_HEIGHT)
    elif own:
        plot.box(left_half, AxisRange(0, own), "c1", tooltip, VISIBLE_HEIGHT)
    if inherited:
        plot.box(right_half, AxisRange(0, inherited), "c0 light", tooltip, VISIBLE_HEIGHT)


def _error_tooltip(op: OpDiff) -> list[str]:
    lines = [f"op {op.index} {op.name}"]
    if op.own:
        lines.append(f"own: {amount(op.own.max_error, op.unit)}")
    if op.tolerance is not None:
        lines.append(f"allowed: {amount(op.tolerance, op.unit)}")
    if op.inherited:
        lines.append(f"inherited: {amount(op.inherited.max_error, op.unit)}")
    if op.note:
        lines.append(op.note)
    return lines
