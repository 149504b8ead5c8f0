"""Replay TFLite Micro's allocator for a target, from the model alone.

Activations and scratch buffers share the arena's head. What persists is stacked in its tail.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import Target
from litegauge.micro.arena import planner
from litegauge.micro.arena.in_place import in_place_outputs
from litegauge.micro.arena.kernel_table import ETHOS_U_KERNEL, is_npu_op, kernel_of
from litegauge.micro.arena.lifetimes import Lifetimes
from litegauge.micro.arena.offline_plan import BadPlan, Plan, read_plan
from litegauge.micro.arena.op_memory import OpMemory, op_memory
from litegauge.micro.arena.output_sizes import small_outputs
from litegauge.micro.arena.placed_ops import (
    Place,
    PlacedOp,
    arena_bytes,
    placed_tensors,
    prepare_ops,
)
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.arena.tail import Tail
from litegauge.micro.arena.variables import resource_use
from litegauge.model.bound_op import Malformed
from litegauge.model.graph import Graph, Tensor


@dataclass(frozen=True)
class Arena:
    """One target's arena under one plan."""

    buffers: list[Buffer]  # Of the head.
    offsets: list[int]
    head_bytes: int
    tail_bytes: dict[str, int]  # By the kind of what is there.
    # The bytes needed while "running", "planning" and "preparing". TFLite Micro prints only the
    # first of these, but an arena must hold the largest.
    peaks: dict[str, int]
    preparing_peak_op: PlacedOp | None

    @property
    def minimum(self) -> int:
        """The smallest size at which the arena works."""
        return max(self.peaks.values())

    @property
    def limited_by(self) -> str:
        """The name of the highest peak."""
        return max(self.peaks, key=lambda name: self.peaks[name])


class Allocator:
    """Computes a model's arena on some targets, under any plan.

    Attributes:
        targets: Those that it was made for.
        external_variables: The application keeps the table of resource variables in an arena of
            its own, as ESPHome does. Their values stay in the model's arena.
        graph: The model's graph, with the shapes that the kernels leave in it.
        ops: The ops of all subgraphs, in the order of allocation.
        main_ops: Those of subgraph 0.
        lifetimes: When each tensor and op is alive.
        in_place: For each tensor whose last reader can work in place, that op's output.
        npu_ops: Those into which Vela has compiled a part of the model, for an Ethos-U.
        memory: For each target, what each op takes, but for the `unsized` ones.
        unsized: The ops whose memory is unknown: with the defect if the op is malformed, and with
            None if it has no kernel.
        stored_plan: The model's own offline plan, if it has a sound one.
        plan_defect: What is wrong with the model's plan, if it is not sound.
    """

    def __init__(
        self, graph: Graph, targets: Sequence[Target], *, external_variables: bool = False
    ) -> None:
        self.targets = tuple(targets)
        self.external_variables = external_variables
        self.graph, self.ops = prepare_ops(graph)
        self.npu_ops = [op for op in self.ops if is_npu_op(op.op)]
        self.main_ops = [op for op in self.ops if op.place.subgraph == 0]
        self.lifetimes = Lifetimes(graph)
        self.in_place = in_place_outputs(self.ops, self.lifetimes)
        self.stored_plan: Plan | None = None
        self.plan_defect: str | None = None
        try:
            self.stored_plan = read_plan(graph)
        except BadPlan as defect:
            self.plan_defect = str(defect)
        self.memory: dict[Target, dict[PlacedOp, OpMemory]] = {target: {} for target in targets}
        self.unsized: dict[PlacedOp, str | None] = {}
        for op in self.ops:
            self._size(op)
        self._resources = resource_use(op for op in self.ops if op not in self.unsized)
        self._last_buffers: list[Buffer] = []
        self._last_offsets: list[int] = []

    def for_graph(self, graph: Graph) -> "Allocator":
        """An allocator for another graph, with the same targets and settings."""
        return Allocator(graph, self.targets, external_variables=self.external_variables)

    def _size(self, op: PlacedOp) -> None:
        kernel = ETHOS_U_KERNEL if is_npu_op(op.op) else kernel_of(op.op)
        if kernel is None:
            self.unsized[op] = None
            return
        try:
            sized = {target: op_memory(kernel, op, target) for target in self.targets}
        except Malformed as defect:
            self.unsized[op] = str(defect)
            return
        for target, memory in sized.items():
            self.memory[target][op] = memory

    @cached_property
    def misshapen_ops(self) -> list[PlacedOp]:
        """The ops whose stored shapes are not those that they compute."""
        return [
            op
            for op in self.ops
            if op.computed_shape is not None or op.has_placeholder_shape or small_outputs(op)
        ]

    def tensor(self, place: Place) -> Tensor:
        """The tensor at a place, with the shape that the kernels leave it."""
        return self.graph.subgraphs[place.subgraph].tensors[place.index]

    def tensor_buffers(self, plan: Plan) -> list[Buffer]:
        """The buffers of the tensors that go in the head. They are the same on every target."""
        buffers = []
        for place, tensor in placed_tensors(self.graph):
            size = align_up(arena_bytes(tensor))
            if tensor.variable:
                is_in_head = place in plan
            else:
                is_handle = place in self._resources.handles
                is_in_head = size > 0 and not tensor.constant and not is_handle
            if is_in_head:
                first, last = self.lifetimes.of_tensor(place)
                output = self.in_place.get(place)
                if output and place in plan and plan[place] == plan.get(output):
                    last -= 1  # While the op runs, these bytes count as its output's.
                buffers.append(Buffer(size, first, last, place, fixed_offset=plan.get(place)))
        return buffers

    def main_tensor_bytes(self) -> dict[int, int]:
        """The size in the head of each activation of subgraph 0, by its index."""
        buffers = self.tensor_buffers({})
        return {buffer.owner.index: buffer.size for buffer in buffers if buffer.owner.subgraph == 0}

    def buffers(self, target: Target, plan: Plan) -> list[Buffer]:
        """What the planner is given, in the order that breaks its ties: tensors, then scratch."""
        buffers = self.tensor_buffers(plan)
        for op, memory in self.memory[target].items():
            for size in memory.scratch:
                first, last = self.lifetimes.of_op(op.place)
                buffers.append(Buffer(align_up(size), first, last, op.place, is_scratch=True))
        return buffers

    def arena(self, target: Target, plan: Plan | None = None) -> Arena:
        """Compute the arena under a plan, or else under the model's own. No op may be `unsized`."""
        if plan is None:
            plan = self.stored_plan or {}
        buffers = self.buffers(target, plan)
        offsets = self._greedy_offsets(buffers)
        head_bytes = planner.head_bytes(buffers, offsets)

        tail = Tail(self.graph, target, self.memory[target])
        tail.add_allocator()
        if not self.external_variables:
            tail.add_variable_table()
        tail.add_model_records()
        tail.initialize_ops()
        preparing = tail.prepare_ops(self._resources.allocated_by)
        tail.add_variable_tensors(plan)
        planning_bytes = tail.planning_peak(len(buffers))
        tail.add_ports()

        peaks = {
            "running": align_up(head_bytes + tail.size),
            "planning": planning_bytes,
            "preparing": preparing.size,
        }
        return Arena(buffers, offsets, head_bytes, dict(tail.by_kind), peaks, preparing.op)

    def variable_arena_bytes(self, target: Target) -> int:
        """The smallest arena that holds only an allocator and the table of resource variables."""
        tail = Tail(self.graph, target, {})
        tail.add_allocator()
        tail.add_variable_table()
        return align_up(tail.size)

    def _greedy_offsets(self, buffers: list[Buffer]) -> list[int]:
        # Planning takes long, and targets often differ only in their tails.
        if buffers != self._last_buffers:
            self._last_offsets = planner.greedy_offsets(buffers)
            self._last_buffers = buffers
        return self._last_offsets
