"""Explain an arena in terms of the model's ops and tensors."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from litegauge.micro.arena import planner
from litegauge.micro.arena.allocator import Allocator, Arena
from litegauge.micro.fit.result import Layout, PlannedBuffer, Step
from litegauge.model.graph import op_label


def steps(allocator: Allocator) -> list[Step]:
    subgraphs = allocator.graph.subgraphs
    places = (place for _, place in allocator.times.steps)
    return [Step(number, i, subgraphs[number].operators[i].name) for number, i in places]


def layout(allocator: Allocator, arena: Arena) -> Layout:
    starts = [time for time, _ in allocator.times.steps]
    loads = planner.loads(arena.buffers, allocator.times.now)
    live = [loads[time] for time in starts]
    peak = live.index(max(live)) if live else None
    moment = 0 if peak is None else starts[peak]
    scratch = sum(b.size for b in arena.buffers if b.scratch and b.first <= moment <= b.last)
    tail = sum(arena.tail.values())
    return Layout(
        head_bytes=arena.head,
        tail_bytes=tail,
        spare_bytes=arena.minimum - arena.head - tail,
        limited_by=arena.limited_by,
        activation_bytes=loads[moment] - scratch,
        scratch_bytes=scratch,
        persistent_bytes={kind: size for kind, size in arena.tail.items() if size},
        peak_op=peak,
        live_bytes=live,
        buffers=list(_buffers(allocator, arena, starts)),
    )


def _buffers(allocator: Allocator, arena: Arena, starts: list[int]) -> Iterator[PlannedBuffer]:
    for buffer, offset in zip(arena.buffers, arena.offsets, strict=True):
        number, index = buffer.owner
        if buffer.scratch:
            op = allocator.graph.subgraphs[number].operators[index]
            name, kind = op_label(number, index, op), "scratch"
        else:
            tensor = allocator.tensor(buffer.owner)
            name = tensor.name or f"tensor {index}"
            kind = "variable" if tensor.variable else "activation"
        first, last = bisect_left(starts, buffer.first), bisect_right(starts, buffer.last) - 1
        yield PlannedBuffer(
            name=name,
            kind=kind,
            offset_bytes=offset,
            size_bytes=buffer.size,
            first_op=first if first <= last else None,
            last_op=last if first <= last else None,
        )
