"""The map of an arena: its buffers by offset and by lifetime."""

from collections.abc import Sequence

from litegauge.html_report.charts.by_op import HALF_SLOT, VISIBLE_HEIGHT, op_plot
from litegauge.html_report.charts.svg import AxisRange, Plot, round_ticks
from litegauge.micro.fit.result import Layout, PlannedBuffer, Step
from litegauge.render.views.fit_layout import peak_ops, peak_positions, step_label
from litegauge.units import brief_name, size

_BUFFER_CLASSES = {"activation": "c0", "scratch": "c1", "variable": "c2"}


def arena_map(target: str, layout: Layout, steps: Sequence[Step]) -> Plot:
    """Draw each buffer of the arena's head as a tile: as wide as it lives, at its offset."""
    # The ops of a called subgraph stand among the others, so a position is not an op's index.
    labels = [
        f"{each.subgraph}:{each.index}" if each.subgraph else str(each.index) for each in steps
    ]
    title = f"The arena's head on {target}: offset by op"
    plot = op_plot(title, labels, layout.head_bytes, height=220)
    plot.y_axis(round_ticks(plot.y, count=5, whole=True, binary=True), _round_size)
    plot.caption = "Each tile is a buffer, as wide as the ops that it lives through."
    if any(step.subgraph for step in steps):
        plot.caption += " A label such as 1:0 is op 0 of subgraph 1."
    plot.caption += f" The peak is {max(layout.live_bytes):,} bytes, at {peak_ops(layout, steps)}."
    for buffer in layout.buffers:
        _draw_buffer(plot, buffer, steps)
    for span in _peak_spans(layout):
        plot.box(span, plot.y, "peak")
    plot.legend["outline"] = "the peak"
    return plot


def _peak_spans(layout: Layout) -> list[AxisRange]:
    """The slots of the ops at the peak. Neighbours share a span."""
    spans: list[AxisRange] = []
    for position in peak_positions(layout):
        low = position - HALF_SLOT
        if spans and spans[-1].high == low:
            low = spans.pop().low
        spans.append(AxisRange(low, position + HALF_SLOT))
    return spans


def _draw_buffer(plot: Plot, buffer: PlannedBuffer, steps: Sequence[Step]) -> None:
    if buffer.first_op is None or buffer.last_op is None:
        return
    css_class = _BUFFER_CLASSES.get(buffer.kind, "other")
    plot.legend[css_class] = buffer.kind
    first_op = step_label(steps[buffer.first_op])
    last_op = step_label(steps[buffer.last_op])
    tooltip = [
        brief_name(buffer.name),
        f"{buffer.size_bytes:,} bytes at offset {buffer.offset_bytes:,}",
        f"alive from op {first_op} to op {last_op}",
    ]
    lifetime = AxisRange(buffer.first_op - HALF_SLOT, buffer.last_op + HALF_SLOT)
    place = AxisRange(buffer.offset_bytes, buffer.offset_bytes + buffer.size_bytes)
    plot.box(lifetime, place, f"tile {css_class}", tooltip, VISIBLE_HEIGHT)


def _round_size(count: float) -> str:
    """Word a size without decimals that are zero: "16 KiB", not "16.0 KiB"."""
    return size(count).replace(".00", "").replace(".0 ", " ")
