"""The regions of a model that are worth tiling, from the lifetimes of its tensors alone."""

from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.hardware.targets import Target
from litegauge.micro.arena import planner
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.lifetimes import hides_subgraphs
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.regions.cuts import CHANNELS, COLUMNS, ROWS, Cut, cut_of

MAX_OPS = 2_000  # In subgraph 0.
MAX_REGION_OPS = 48
# These refer to ops, tensors or buffers by their numbers, which tiling changes.
_NUMBERING_METADATA = ("COMPRESSION_METADATA", "model_control_dependencies")
_LEAST_GAIN = 0.1  # Of the arena. Where less is to be had, the tail of the copied ops takes it.


@dataclass(frozen=True, eq=False)
class Region:
    """Consecutive ops of subgraph 0 that can run in bands. Only the last one's output leaves it."""

    ops: tuple[PlacedOp, ...]
    cuts: tuple[Cut, ...]  # One for each op.
    axis: int
    ending_inputs: frozenset[int]  # The activations from before it that nothing reads after it.
    ending_bytes: int
    bystander_bytes: int  # Of the other activations from before it, which stay alive throughout.
    least_peak: int  # However thin the bands, the ends of the region take this many bytes.
    # To get the head down to this many bytes, a shorter region does as well, or none is needed.
    needed_below: int

    @property
    def start(self) -> int:
        """The index of its first op."""
        return self.ops[0].place.index

    @property
    def stop(self) -> int:
        """The index of the op after its last."""
        return self.start + len(self.ops)

    @property
    def inputs(self) -> tuple[int, ...]:
        """The indices of the activations that it reads from earlier ops."""
        written = {op.op.outputs[0] for op in self.ops}
        operands = (pair for op in self.ops for pair in zip(op.op.inputs, op.inputs, strict=True))
        read = {index for index, tensor in operands if tensor and not tensor.constant}
        return tuple(sorted(read - written))

    @property
    def output(self) -> int:
        """The index of the tensor at its end."""
        return self.ops[-1].op.outputs[0]


def obstacle(allocator: Allocator) -> str | None:
    """Why the ops of a model must stay as they are, as a clause, or None if they need not."""
    graph = allocator.graph
    if allocator.unsized or any(hides_subgraphs(op.op) for op in allocator.ops):
        return "the memory that some of its ops take is unknown"
    if allocator.npu_ops:
        return "it was compiled for an NPU, whose commands hold offsets in the arena"
    if len(allocator.main_ops) > MAX_OPS:
        return f"it has over {MAX_OPS:,} ops"
    for name, _ in graph.metadata:
        if name in _NUMBERING_METADATA:
            return f"its metadata '{name}' holds only for the ops and tensors as they are"
    return None


def tiling_could_help(allocator: Allocator, target: Target, budget: int | None = None) -> bool:
    """Whether tiling may save a good part of the arena, or get it within the budget if given.

    This does not search, and is hopeful: it takes the bands themselves to cost nothing.
    """
    if obstacle(allocator):
        return False
    peaks = live_bytes_by_op(allocator, target)
    for region in find_regions(allocator, peaks.copy()):
        for index in range(region.start, region.stop):
            peaks[index] = min(peaks[index], region.least_peak)
    arena = allocator.arena(target, {})
    tail_bytes = sum(arena.tail_bytes.values())
    least_arena = max(peaks, default=0) + tail_bytes
    untiled_arena = max(planner.live_bytes(arena.buffers, allocator.lifetimes.end)) + tail_bytes
    if budget is None:
        return least_arena < untiled_arena * (1 - _LEAST_GAIN)
    return least_arena < min(budget, untiled_arena)


def live_bytes_by_op(allocator: Allocator, target: Target) -> list[int]:
    """The most bytes that are alive while each op of subgraph 0 runs, in place if it can."""
    # With one offset for all, the allocator takes every such op to work in place.
    same_offset = dict.fromkeys((*allocator.in_place, *allocator.in_place.values()), 0)
    live = planner.live_bytes(allocator.buffers(target, same_offset), allocator.lifetimes.end)
    spans = [allocator.lifetimes.of_op(op.place) for op in allocator.main_ops]
    return [max(live[first : last + 1]) for first, last in spans]


def find_regions(allocator: Allocator, live: list[int]) -> list[Region]:
    """List the regions that may lower the `live` bytes of their ops, the most needed first."""
    finder = _Finder(allocator, live)
    regions = [region for axis in (ROWS, COLUMNS, CHANNELS) for region in finder.regions(axis)]
    return sorted(regions, key=lambda region: (-region.needed_below, len(region.ops)))


class _Finder:
    """Position p is the moment before op p, and the last position is after the last op."""

    def __init__(self, allocator: Allocator, live: list[int]) -> None:
        self._live = live
        self._ops = allocator.main_ops
        self._bytes = allocator.main_tensor_bytes()
        main = allocator.graph.subgraphs[0]
        self._last_reader = {
            index: position for position, op in enumerate(main.operators) for index in op.inputs
        }
        self._last_reader |= dict.fromkeys(main.outputs, len(self._ops))
        # The bytes of the activations that are waiting for a reader, at each position.
        self._waiting = [0] * (len(self._ops) + 1)
        births = {index: op.place.index + 1 for op in self._ops for index in op.op.outputs}
        for index, size in self._bytes.items():
            for position in range(births.get(index, 0), self._last_reader.get(index, -1) + 1):
                self._waiting[position] += size

    def regions(self, axis: int) -> Iterator[Region]:
        """Yield the regions along one axis that could lower a peak."""
        cuts = [cut_of(op, axis) for op in self._ops]
        runs = {
            (start, stop): None
            for start in range(len(self._ops))
            for stop in self._stops(start, cuts)
            if self._is_worth_cutting(self._ops[stop - 1], axis)
        }
        for start, stop in runs:
            ops = tuple(self._ops[start:stop])
            written = {op.op.outputs[0] for op in ops}
            inputs = {index for op in ops for index in op.op.inputs if index in self._bytes}
            ending = frozenset(each for each in inputs - written if self._last_reader[each] < stop)
            ending_bytes = sum(self._bytes[each] for each in ending)
            bystander_bytes = self._waiting[start] - ending_bytes
            # The bands of the output are all alive while they are joined.
            joining = bystander_bytes + 2 * self._bytes[ops[-1].op.outputs[0]]
            least_peak = max(self._waiting[start], joining)
            needed_below = self._needed_below(start, stop, runs)
            if least_peak < needed_below:
                own_cuts = tuple(cut for cut in cuts[start:stop] if cut)
                yield Region(
                    ops,
                    own_cuts,
                    axis,
                    ending,
                    ending_bytes,
                    bystander_bytes,
                    least_peak,
                    needed_below,
                )

    def _stops(self, start: int, cuts: list[Cut | None]) -> Iterator[int]:
        """Yield each position at which a region from `start` can stop."""
        written: set[int] = set()
        last_inner_read = start  # Of the outputs of the ops before the current one.
        for index in range(start, min(start + MAX_REGION_OPS, len(self._ops))):
            op = self._ops[index].op
            cut = cuts[index]
            whole = [each for at, each in enumerate(op.inputs) if cut and at not in cut.axes]
            if cut is None or written.intersection(whole) or op.outputs[0] not in self._last_reader:
                return
            if index > start and last_inner_read <= index:
                yield index + 1
            written.add(op.outputs[0])
            last_inner_read = max(last_inner_read, self._last_reader[op.outputs[0]])

    @staticmethod
    def _is_worth_cutting(last_op: PlacedOp, axis: int) -> bool:
        shape = last_op.output.shape
        # Bands of columns are of use only where they are thinner than bands of rows.
        return shape[axis] > (shape[ROWS] if axis == COLUMNS else 1)

    def _needed_below(self, start: int, stop: int, runs: dict[tuple[int, int], None]) -> int:
        """A shorter region with ends as narrow does as well, but for the ops that it leaves out."""
        waiting = self._waiting
        middles = range(start + 1, stop)
        stops = (at for at in middles[::-1] if waiting[at] <= waiting[stop] and (start, at) in runs)
        starts = (at for at in middles if waiting[at] <= waiting[start] and (at, stop) in runs)
        left_out_last = self._live[next(stops, start) : stop]
        left_out_first = self._live[start : next(starts, stop)]
        return min(max(left_out_last), max(left_out_first))
