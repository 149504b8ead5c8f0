"""The state that a model keeps in the arena's tail: resource variables and variable tensors."""

from collections.abc import Iterable
from typing import NamedTuple

from litegauge.micro.arena.offline_plan import Plan, deciding_tensor
from litegauge.micro.arena.placed_ops import Place, PlacedOp, arena_bytes, placed_tensors
from litegauge.model.graph import Graph


class ResourceUse(NamedTuple):
    """How a model's ops use resource variables."""

    handles: set[Place]  # The outputs of VAR_HANDLE ops, which take no room in the head.
    allocated_by: dict[PlacedOp, int]  # The first assignment to each variable, and its bytes.


def resource_use(ops: Iterable[PlacedOp]) -> ResourceUse:
    """Follow the resource variables through the ops, which come in the order of allocation."""
    names: dict[Place, tuple[bytes, bytes]] = {}  # Of the variable behind each handle.
    assigned = set()
    allocated_by = {}
    for op in ops:
        if op.name == "VAR_HANDLE":
            for index in op.op.outputs:
                handle = Place(op.place.subgraph, index)
                names[handle] = (op.option("container", b""), op.option("sharedName", b""))
        elif op.name == "ASSIGN_VARIABLE" and op.optional(1) is not None:
            name = names.get(Place(op.place.subgraph, op.op.inputs[0]))
            if name is not None and name not in assigned:
                assigned.add(name)
                allocated_by[op] = arena_bytes(op.input(1))
    return ResourceUse(set(names), allocated_by)


def variable_tensor_sizes(graph: Graph, plan: Plan) -> list[int]:
    """The bytes of each variable tensor that the plan leaves in the tail."""
    return [
        arena_bytes(tensor)
        for place, tensor in placed_tensors(graph)
        if tensor.variable and deciding_tensor(graph, place) not in plan
    ]
