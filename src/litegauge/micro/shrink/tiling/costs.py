"""What a tiling costs in head, tail and time, without laying out the whole model's arena."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import TARGETS, Target
from litegauge.micro.arena import conv_buffers
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import kernel_of
from litegauge.micro.arena.op_memory import op_memory
from litegauge.micro.arena.placed_ops import Place, PlacedOp, arena_bytes
from litegauge.micro.regions.finding import Region
from litegauge.micro.shrink.tiling.bands import Tiling, add_bands
from litegauge.micro.shrink.tiling.draft import Draft, Stock
from litegauge.micro.shrink.timing import Timing
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Operator, Tensor

# Charged for each call of an op that the table lacks. No op that can be cut takes more to start.
_CALL_CYCLES = 4_000


class Cost(NamedTuple):
    """What some tilings of separate regions cost. Bytes are those of the worst target."""

    peak: int  # The most bytes alive in the head. A good plan needs no more.
    tail: int  # More than without tiling.
    shares: tuple[float, ...]  # For each target: the added cycles, over those of the whole model.
    repeated: float = 0.0  # The largest share by which the work of an op without cycles grows.

    @property
    def arena(self) -> int:
        """The arena, less the tail that the model has without tiling."""
        return self.peak + self.tail

    @property
    def slowdown(self) -> float:
        """A sum grows by no more than its fastest-growing part, so unknown cycles are covered."""
        return max(self.repeated, *self.shares)

    def plus(self, other: "Cost") -> "Cost":
        """The cost of both, one after the other."""
        return Cost(
            max(self.peak, other.peak),
            self.tail + other.tail,
            tuple(map(float.__add__, self.shares, other.shares)),
            max(self.repeated, other.repeated),
        )


class Option(NamedTuple):
    """A tiling with its cost."""

    tiling: Tiling
    cost: Cost
    band_peaks: tuple[int, ...]


class _OpCost(NamedTuple):
    scratch: int
    tail: int
    cycles: tuple[int, ...]  # For each target.
    is_timed: bool  # Whether the table has the op.
    is_safe: bool  # On every kernel library, and not only on those of the targets.


class Appraiser:
    """Computes the costs of tilings of one model. `effort` counts the ops that it has drafted."""

    def __init__(self, allocator: Allocator, targets: Sequence[Target], build: str) -> None:
        self.effort = 0
        self._subgraph = allocator.graph.subgraphs[0]
        self._targets = targets
        self._timings = [Timing.of(target, build) for target in targets]
        # With no cycles known, any added one is too many.
        self._totals = [timing.total(allocator.graph) or 1 for timing in self._timings]
        self._record_bytes = max(target.sizeof("TfLiteEvalTensor") for target in targets)
        self._stock = Stock()
        self._op_costs: dict[tuple[Any, ...], _OpCost] = {}

    def appraise(self, tiling: Tiling) -> Option | None:
        """Draft a tiling and add up its cost. Returns None if some kernel could get it wrong."""
        region = tiling.region
        draft = Draft(self._subgraph, self._stock)
        band_ends = add_bands(draft, tiling)
        self.effort += len(draft.operators)
        old = [self._op_cost(op.op, draft.tensors) for op in region.ops]
        new = [self._op_cost(op, draft.tensors) for op in draft.operators]
        if not all(op.is_safe for op in new):
            return None

        live = _live_bytes(draft, region)
        peaks = [tensor_bytes + op.scratch for tensor_bytes, op in zip(live, new, strict=True)]
        added_tensors = len(draft.tensors) - len(self._subgraph.tensors) - (len(region.ops) - 1)
        tail = sum(op.tail for op in new) - sum(op.tail for op in old)
        shares = tuple(
            (sum(op.cycles[column] for op in new) - sum(op.cycles[column] for op in old)) / total
            for column, total in enumerate(self._totals)
        )
        untimed = [op for op, cost in zip(region.ops, old, strict=True) if not cost.is_timed]
        repeated = max((draft.computed[op] / op.output.count - 1 for op in untimed), default=0.0)
        cost = Cost(max(peaks), tail + added_tensors * self._record_bytes, shares, repeated)
        band_peaks = tuple(max(peaks[start:stop]) for start, stop in pairwise([0, *band_ends]))
        return Option(tiling, cost, band_peaks)

    def _op_cost(self, op: Operator, tensors: list[Tensor]) -> _OpCost:
        # The operands after the first are the same in all bands, or follow from the output's shape.
        key = (op.name, op.options, len(op.inputs), tensors[op.inputs[0]], tensors[op.outputs[0]])
        if key not in self._op_costs:
            bound = BoundOp.of(op, tensors)
            placed = PlacedOp(op, bound.inputs, bound.outputs, place=Place(0, 0))
            self._op_costs[key] = self._new_op_cost(placed)
        return self._op_costs[key]

    def _new_op_cost(self, op: PlacedOp) -> _OpCost:
        kernel = kernel_of(op.op)
        assert kernel
        scratch = 0
        tail = 0
        for target in self._targets:
            memory = op_memory(kernel, op, target)
            records = target.sizeof("NodeAndRegistration")
            records += target.sizeof("ScratchBufferHandle") * len(memory.scratch)
            records += memory.options.size if memory.options else 0
            tail = max(tail, records + sum(map(align_up, memory.init_buffers + memory.buffers)))
            scratch = max(scratch, sum(map(align_up, memory.scratch)))
        cycles = [timing.at_most(op) for timing in self._timings]
        charged = tuple(_CALL_CYCLES if each is None else each for each in cycles)
        return _OpCost(scratch, tail, charged, None not in cycles, _is_safe(op))


def _is_safe(op: PlacedOp) -> bool:
    """A band of one row can send a convolution down a faulty path of CMSIS-NN for Helium."""
    helium = TARGETS["cortex-m55-cmsis"]
    faults = (conv_buffers.has_unsafe_minimum, conv_buffers.has_indeterminate_scratch)
    return not any(has_fault(op, helium) for has_fault in faults)


def _live_bytes(draft: Draft, region: Region) -> list[int]:
    """The bytes of the tensors that are alive at each op of a region's draft."""
    first = dict.fromkeys(region.ending_inputs, 0)
    last = {region.output: len(draft.operators) - 1}
    for time, op in enumerate(draft.operators):
        first[op.outputs[0]] = time
        for index in op.inputs:
            last[index] = time
    changes = Counter({0: region.bystander_bytes})
    for index, birth in first.items():
        size = align_up(arena_bytes(draft.tensors[index]))
        changes[birth] += size
        changes[last[index] + 1] -= size
    return list(accumulate(changes[time] for time in range(len(draft.operators))))
