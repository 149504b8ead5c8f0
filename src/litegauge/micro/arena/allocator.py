"""Replay TFLite Micro's allocator for a 32-bit Arm target, from the model alone.

Activations and scratch buffers share the arena's head. What persists is stacked in its tail.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.micro.arena import planner
from litegauge.micro.arena.kernel_table import kernel_of
from litegauge.micro.arena.lifetimes import lifetimes
from litegauge.micro.arena.offline_plan import BadPlan, Plan, read_plan, stand_in
from litegauge.micro.arena.op_memory import Needs, needs, struct_bytes
from litegauge.micro.arena.placed_ops import Malformed, Node, Place, arena_bytes, prepare
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.targets import ALIGNMENT, TARGETS, up
from litegauge.model.analysis.state import resource_variables
from litegauge.model.graph import Graph, Tensor

_SPARE_REQUESTS = 12  # Room for the scratch requests of one more op is always held.


@dataclass(frozen=True)
class Arena:
    """An arena must hold the largest of three peaks, of which only the first is ever printed."""

    buffers: list[Buffer]
    offsets: list[int]
    head: int
    tail: dict[str, int]  # By kind.
    peaks: dict[str, int]  # While running, planning and preparing.
    costliest: Node | None  # The op at the peak of preparing.

    @property
    def minimum(self) -> int:
        return max(self.peaks.values())

    @property
    def limited_by(self) -> str:
        return max(self.peaks, key=self.peaks.__getitem__)


class _Tail:
    def __init__(self) -> None:
        self.size = 0
        self.kinds = Counter[str]()

    def add(self, kind: str, *sizes: int, alignment: int = ALIGNMENT) -> None:
        """Even an allocation of no bytes aligns the tail."""
        for size in sizes:
            before, self.size = self.size, up(self.size + size, alignment)
            self.kinds[kind] += self.size - before


class Allocator:
    """What is known of a model before a plan is chosen."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.nodes = prepare(graph)
        self.times = lifetimes(graph)
        self.stored_plan: Plan | None = None
        self.plan_fault: str | None = None
        try:
            self.stored_plan = read_plan(graph)
        except BadPlan as fault:
            self.plan_fault = str(fault)
        self.unsized: dict[Node, str | None] = {}  # Without a kernel, or malformed as it says.
        self.needs: dict[str, dict[Node, Needs]] = {target: {} for target in TARGETS}
        for node in self.nodes:
            if (kernel := kernel_of(node.op)) is None:
                self.unsized[node] = None
                continue
            try:
                for target, mcu in TARGETS.items():
                    self.needs[target][node] = needs(kernel, node, mcu)
            except Malformed as fault:
                self.unsized[node] = str(fault)
        self._planned: tuple[list[Buffer], list[int]] = [], []
        self._handles: dict[Place, object] = {}
        self._assigned = dict(self._first_assignments())

    def tensor(self, place: Place) -> Tensor:
        return self.graph.subgraphs[place[0]].tensors[place[1]]

    def buffers(self, target: str, plan: Plan) -> list[Buffer]:
        """What the planner is given, in the order that breaks its ties."""
        found = []
        for number, subgraph in enumerate(self.graph.subgraphs):
            for index, tensor in enumerate(subgraph.tensors):
                place, size = (number, index), up(arena_bytes(tensor))
                is_activation = size and not tensor.constant and place not in self._handles
                if place in plan if tensor.variable else is_activation:
                    first, last = self.times.tensor(place)
                    found.append(Buffer(size, first, last, place, fixed=plan.get(place)))
        for node, need in self.needs[target].items():
            first, last = self.times.op(node.place)
            found += [Buffer(up(size), first, last, node.place, True) for size in need.scratch]
        return found

    def arena(self, target: str, plan: Plan | None = None) -> Arena:
        """The arena under a plan, or under the model's own. No op may be `unsized`."""
        plan = (self.stored_plan or {}) if plan is None else plan
        subgraphs, needed, tail = self.graph.subgraphs, self.needs[target], _Tail()
        tensors = sum(len(subgraph.tensors) for subgraph in subgraphs)
        tail.add("interpreter", 116, alignment=4)
        if variables := resource_variables(self.graph):
            tail.add("variables", 12, 20 * variables)
        tail.add("interpreter", 8 + 8 * len(subgraphs), alignment=4)
        tail.add("tensors", 12 * tensors, alignment=4)
        tail.add("operators", 32 * len(needed), alignment=4)
        for size, alignment in (need.options for need in needed.values() if need.options):
            tail.add("operators", size, alignment=alignment)
        for need in needed.values():
            tail.add("kernels", *need.data)

        requests, preparing, costliest = 0, 0, None
        for node, need in needed.items():
            tail.add("kernels", *need.buffers)
            if node in self._assigned:
                tail.add("variables", self._assigned[node])
            peak = up(tail.size + 12 * (requests + _SPARE_REQUESTS) + need.temp_bytes)
            if peak > preparing:
                preparing, costliest = peak, node
            requests += len(need.scratch)
        if requests:
            tail.add("interpreter", 4 * requests, alignment=4)
        tail.add("variables", *self._variable_tensors(plan))

        buffers = self.buffers(target, plan)
        records = 12 * (requests + _SPARE_REQUESTS) + 4 * len(subgraphs) + 24 * (tensors + requests)
        planning = up(tail.size) + up(records) + up(40 * len(buffers))
        if buffers != self._planned[0]:  # Targets often differ only in their tails.
            self._planned = buffers, planner.greedy(buffers)
        offsets = self._planned[1]
        head = planner.height(buffers, offsets)
        for side in (subgraphs[0].inputs, subgraphs[0].outputs):
            tail.add("tensors", 4 * len(side))
            tail.add("tensors", *map(struct_bytes, subgraphs[0].present(side)), alignment=4)
        peaks = {"running": up(head + tail.size), "planning": planning, "preparing": preparing}
        return Arena(buffers, offsets, head, dict(tail.kinds), peaks, costliest)

    def _first_assignments(self) -> Iterator[tuple[Node, int]]:
        """The op that allocates each resource variable, and the variable's size."""
        allocated = set()
        for node in (node for node in self.nodes if node not in self.unsized):
            op, number = node.op, node.place[0]
            if op.name == "VAR_HANDLE":
                name = op.option("container", b""), op.option("sharedName", b"")
                self._handles.update(((number, index), name) for index in op.outputs)
            elif op.name == "ASSIGN_VARIABLE" and (value := node.optional(1)):
                variable = self._handles.get((number, op.inputs[0]))
                if variable is not None and variable not in allocated:
                    allocated.add(variable)
                    yield node, arena_bytes(value)

    def _variable_tensors(self, plan: Plan) -> Iterator[int]:
        for number, subgraph in enumerate(self.graph.subgraphs):
            for index, tensor in enumerate(subgraph.tensors):
                if tensor.variable and stand_in(self.graph, (number, index)) not in plan:
                    yield arena_bytes(tensor)
