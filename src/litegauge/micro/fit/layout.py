"""Explain an arena in terms of the model's ops and tensors."""

from bisect import bisect_left, bisect_right

from litegauge.micro.arena import planner
from litegauge.micro.arena.allocator import Allocator, Arena
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.fit.result import Layout, PlannedBuffer, Step
from litegauge.model.graph import op_label


def planning_steps(allocator: Allocator) -> list[Step]:
    """List the ops in the order in which the planner visits them."""
    steps = []
    for visit in allocator.lifetimes.visits:
        subgraph, index = visit.op
        op = allocator.graph.subgraphs[subgraph].operators[index]
        steps.append(Step(subgraph, index, op.name))
    return steps


def describe_arena(allocator: Allocator, arena: Arena) -> Layout:
    """Say where the arena's bytes go. Ops are given by their positions in `planning_steps`."""
    step_times = [visit.time for visit in allocator.lifetimes.visits]
    live_by_time = planner.live_bytes(arena.buffers, allocator.lifetimes.end)
    live_by_step = [live_by_time[time] for time in step_times]
    peak_step = live_by_step.index(max(live_by_step)) if live_by_step else None
    peak_time = 0 if peak_step is None else step_times[peak_step]
    scratch_bytes = sum(
        buffer.size
        for buffer in arena.buffers
        if buffer.is_scratch and buffer.first <= peak_time <= buffer.last
    )
    tail_bytes = sum(arena.tail_bytes.values())
    return Layout(
        head_bytes=arena.head_bytes,
        tail_bytes=tail_bytes,
        spare_bytes=arena.minimum - arena.head_bytes - tail_bytes,
        limited_by=arena.limited_by,
        activation_bytes=live_by_time[peak_time] - scratch_bytes,
        scratch_bytes=scratch_bytes,
        persistent_bytes={kind: size for kind, size in arena.tail_bytes.items() if size},
        peak_op=peak_step,
        live_bytes=live_by_step,
        buffers=[
            _describe_buffer(allocator, buffer, offset, step_times)
            for buffer, offset in zip(arena.buffers, arena.offsets, strict=True)
        ],
    )


def _describe_buffer(
    allocator: Allocator, buffer: Buffer, offset: int, step_times: list[int]
) -> PlannedBuffer:
    subgraph, index = buffer.owner
    if buffer.is_scratch:
        name = op_label(subgraph, index, allocator.graph.subgraphs[subgraph].operators[index])
        kind = "scratch"
    else:
        tensor = allocator.tensor(buffer.owner)
        name = tensor.name or f"tensor {index}"
        kind = "variable" if tensor.variable else "activation"
    first_step = bisect_left(step_times, buffer.first)
    last_step = bisect_right(step_times, buffer.last) - 1
    spans_an_op = first_step <= last_step
    return PlannedBuffer(
        name=name,
        kind=kind,
        offset_bytes=offset,
        size_bytes=buffer.size,
        first_op=first_step if spans_an_op else None,
        last_op=last_step if spans_an_op else None,
    )
