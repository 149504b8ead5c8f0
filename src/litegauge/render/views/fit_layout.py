"""What the view of `fit` shows of one target's arena: what fills it, and at which op."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from litegauge.micro.fit.result import Layout, PlannedBuffer, Step
from litegauge.render.blocks import Bar, Bars, Block, Cut, Table, Text

_TOP_BUFFERS = 8
# By the keys of `Layout.persistent_bytes`.
_TAIL_LABELS = {
    "kernels": "kernel data",
    "operators": "op records and options",
    "tensors": "tensor records",
    "variables": "variables",
    "interpreter": "interpreter",
}


def breakdown(target: str, layout: Layout, steps: Sequence[Step]) -> Iterator[Block]:
    """Yield what the arena's bytes are for, the buffers at its peak, and the ops there."""
    yield use_table(target, layout)
    yield from buffer_table(layout, steps)
    yield from peak_line(target, layout, steps)


def use_table(target: str, layout: Layout) -> Table:
    """List what the arena's bytes are for."""
    rows = [(use, f"{count:,}") for use, count in _bytes_by_use(layout).items() if count]
    return Table((f"arena on {target}", "bytes"), "wr", rows)


def peak_line(target: str, layout: Layout, steps: Sequence[Step]) -> Iterator[Block]:
    """Yield the sentence that names the ops at the peak, if any op runs."""
    if layout.peak_op is not None:
        peak = f"{peak_ops(layout, steps)}, with {max(layout.live_bytes):,} bytes of the head"
        is_tie = len(peak_positions(layout)) > 1
        advice = " These tie for the peak, so each must shrink to lower it." if is_tie else ""
        yield Text(f"On {target}, memory use peaks at {peak}.{advice}")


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
    yield Text("Bytes of activations and scratch in use, by op", "heading")
    bars = [
        Bar(step_label(step), live_bytes, f"{live_bytes:,}")
        for step, live_bytes in zip(steps, layout.live_bytes, strict=True)
    ]
    yield Bars(bars, Cut("op", weights=layout.live_bytes, names=[step.index for step in steps]))


def _bytes_by_use(layout: Layout) -> dict[str, int]:
    uses = {
        "head: activations at the peak": layout.activation_bytes,
        "head: scratch at the peak": layout.scratch_bytes,
    }
    gap_bytes = layout.head_bytes - layout.activation_bytes - layout.scratch_bytes
    if gap_bytes < 0:  # An offline plan makes tensors share bytes.
        uses["head: saved by tensors that share bytes"] = gap_bytes
    else:
        uses["head: gaps (see 'litegauge shrink')"] = gap_bytes
    for key, label in _TAIL_LABELS.items():
        uses[f"tail: {label}"] = layout.persistent_bytes.get(key, 0)
    if layout.limited_by == "running":
        uses["alignment"] = layout.spare_bytes
    else:
        uses[f"needed only while {layout.limited_by} the model"] = layout.spare_bytes
    return uses


def buffer_table(layout: Layout, steps: Sequence[Step]) -> Iterator[Block]:
    """Yield a table of the buffers that are alive at the peak, the largest first."""
    if layout.peak_op is None:
        return
    alive = [buffer for buffer in layout.buffers if _is_alive(buffer, layout.peak_op)]
    alive.sort(key=lambda buffer: buffer.size_bytes, reverse=True)

    def total(left_out: Sequence[int]) -> str:
        return f"{sum(alive[row].size_bytes for row in left_out):,} bytes"

    headers = (f"alive at the peak, op {step_label(steps[layout.peak_op])}", "kind", "bytes")
    rows = [(buffer.name, buffer.kind, f"{buffer.size_bytes:,}") for buffer in alive]
    yield Table(headers, "nlr", rows, Cut("buffer", _TOP_BUFFERS, summary=total))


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
