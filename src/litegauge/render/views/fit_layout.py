"""What the view of `fit` shows of one target's arena: what fills it, and at which op."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from litegauge.micro.fit.result import Layout, PlannedBuffer, Step
from litegauge.render.blocks import Bar, Bars, Block, Table, Text

_MAX_BARS = 40
_MAX_BUFFERS = 8
# A longer name keeps its start and its end, with three dots between them.
_MAX_NAME_LENGTH = 56
_NAME_START = 26
_NAME_END = 27
# By the keys of `Layout.persistent_bytes`.
_TAIL_LABELS = {
    "kernels": "kernel data",
    "operators": "op records and options",
    "tensors": "tensor records",
    "variables": "variables",
    "interpreter": "interpreter",
}


def breakdown(target: str, layout: Layout, steps: Sequence[Step]) -> Iterator[Block]:
    """Yield a table of what the arena's bytes are for, and one of the buffers at its peak."""
    rows = [(use, f"{count:,}") for use, count in _bytes_by_use(layout).items() if count]
    yield Table((f"on {target}", "bytes"), "wr", rows)
    if layout.peak_op is None:
        return
    yield _buffers_at_peak(layout.buffers, layout.peak_op, steps[layout.peak_op])
    if len(peak_positions(layout)) > 1:
        yield Text(
            f"These tie for the peak, so each must shrink to lower it: {peak_ops(layout, steps)}."
        )


def peak_positions(layout: Layout) -> list[int]:
    """List the positions of all the steps at which the most bytes are in use."""
    most = max(layout.live_bytes, default=0)
    return [position for position, count in enumerate(layout.live_bytes) if count == most]


def peak_ops(layout: Layout, steps: Sequence[Step]) -> str:
    """Name every op at which the most bytes are in use."""
    indices_by_type = defaultdict(list)
    for position in peak_positions(layout):
        step = steps[position]
        indices_by_type[step.subgraph, step.name].append(step.index)
    names = []
    for (subgraph, name), indices in indices_by_type.items():
        noun = "ops" if len(indices) > 1 else "op"
        place = f" in subgraph {subgraph}" if subgraph else ""
        names.append(f"{noun} {_with_ranges(indices)} ({name}){place}")
    return " and ".join(names)


def _with_ranges(indices: Sequence[int]) -> str:
    """List numbers as in "1, 2, 5 to 9", so that even a long list can be given in full."""
    parts = []
    for _, pairs in groupby(enumerate(sorted(set(indices))), lambda pair: pair[1] - pair[0]):
        run = [str(index) for _, index in pairs]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return ", ".join(parts)


def usage_chart(layout: Layout, steps: Sequence[Step]) -> Iterator[Block]:
    """Yield a bar chart of the head's bytes in use at each op, if there are several ops."""
    if layout.peak_op is None or len(steps) <= 1:
        return
    ops_per_bar = math.ceil(len(steps) / _MAX_BARS)
    heading = "Bytes in use in the head, by op"
    if ops_per_bar > 1:
        heading += f" (the largest of every {ops_per_bar:,})"
    yield Text(heading, "heading")

    all_bars = [
        Bar(step_label(step), live_bytes, f"{live_bytes:,}")
        for step, live_bytes in zip(steps, layout.live_bytes, strict=True)
    ]
    bars = []
    for start in range(0, len(all_bars), ops_per_bar):
        group = all_bars[start : start + ops_per_bar]
        bars.append(max(group, key=lambda bar: bar.value))
    yield Bars(bars)


def _bytes_by_use(layout: Layout) -> dict[str, int]:
    uses = {
        "head: activations at the peak": layout.activation_bytes,
        "head: scratch at the peak": layout.scratch_bytes,
    }
    gap_bytes = layout.head_bytes - layout.activation_bytes - layout.scratch_bytes
    if gap_bytes < 0:  # An offline plan makes tensors share bytes.
        uses["head: shared by the offline plan"] = gap_bytes
    else:
        uses["head: gaps (see litegauge shrink)"] = gap_bytes
    for key, label in _TAIL_LABELS.items():
        uses[f"tail: {label}"] = layout.persistent_bytes.get(key, 0)
    if layout.limited_by == "running":
        uses["alignment"] = layout.spare_bytes
    else:
        uses[f"only while {layout.limited_by}"] = layout.spare_bytes
    return uses


def _buffers_at_peak(buffers: Sequence[PlannedBuffer], position: int, step: Step) -> Table:
    """List the largest buffers that are alive at a step, and sum up the others in a last row."""
    alive = [buffer for buffer in buffers if _is_alive(buffer, position)]
    alive.sort(key=lambda buffer: buffer.size_bytes, reverse=True)
    rows = [
        (_abridged(buffer.name), buffer.kind, f"{buffer.size_bytes:,}")
        for buffer in alive[:_MAX_BUFFERS]
    ]
    others = alive[_MAX_BUFFERS:]
    if others:
        others_bytes = sum(buffer.size_bytes for buffer in others)
        rows.append((f"{len(others):,} more", "", f"{others_bytes:,}"))
    return Table((f"alive at the peak, op {step_label(step)}", "kind", "bytes"), "wlr", rows)


def _is_alive(buffer: PlannedBuffer, position: int) -> bool:
    if buffer.first_op is None or buffer.last_op is None:
        return False
    return buffer.first_op <= position <= buffer.last_op


def step_label(step: Step) -> str:
    """Name an op by its index and type, and by its subgraph unless that is the first."""
    label = f"{step.index} {step.name}"
    if step.subgraph:
        label += f" in subgraph {step.subgraph}"
    return label


def _abridged(name: str) -> str:
    """Shorten a tensor's name. The converter joins the names of all that it fused into one."""
    if len(name) <= _MAX_NAME_LENGTH:
        return name
    return f"{name[:_NAME_START]}...{name[-_NAME_END:]}"
