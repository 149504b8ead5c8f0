"""The offline memory plan that a model may carry in its metadata."""

import struct
from collections.abc import Mapping
from typing import TypeAlias

from litegauge.micro.arena.placed_ops import Place
from litegauge.model.file import Model
from litegauge.model.formats.patch import with_metadata
from litegauge.model.graph import Graph

KEY = "OfflineMemoryAllocation"
_VERSION = 1
_AT_RUN_TIME = -1

Plan: TypeAlias = Mapping[Place, int]  # A tensor that it leaves out is placed at run time.


class BadPlan(Exception):
    """TFLite Micro would refuse the stored plan, or write outside the arena by it."""


def _places(graph: Graph) -> list[Place]:
    return [(n, i) for n, each in enumerate(graph.subgraphs) for i in range(len(each.tensors))]


def read_plan(graph: Graph) -> Plan | None:
    """The last plan in the metadata, which is the one that counts."""
    plan = None
    for data in (data for name, data in graph.metadata if name == KEY):
        places = _places(graph)
        count = struct.unpack_from("<i", data, 8)[0] if len(data) >= 12 else 0
        if count != len(places):
            raise BadPlan(f"is for {count:,} tensors, but the model has {len(places):,}")
        if len(data) < 12 + 4 * count:
            raise BadPlan(f"is cut off after {len(data):,} bytes")
        offsets = struct.unpack_from(f"<{count}i", data, 12)
        plan = {place: at for place, at in zip(places, offsets, strict=True) if at != _AT_RUN_TIME}
    if plan:
        _check(graph, plan)
    return plan


def _check(graph: Graph, plan: Plan) -> None:
    for place in _places(graph):
        tensor = graph.subgraphs[place[0]].tensors[place[1]]
        if plan.get(place, 0) < 0 and not tensor.constant:
            raise BadPlan(f"puts '{tensor.name}' at offset {plan[place]:,}, outside the arena")
        if tensor.variable and place not in plan and stand_in(graph, place) in plan:
            raise BadPlan(f"leaves the variable '{tensor.name}' without memory")


def stand_in(graph: Graph, place: Place) -> Place:
    """The plan's entry that decides whether a variable goes in the tail.

    The runtime forgets to skip the entries of the subgraphs before the variable's own.
    """
    number, index = 0, place[1]
    while index >= len(graph.subgraphs[number].tensors):
        number, index = number + 1, index - len(graph.subgraphs[number].tensors)
    return number, index


def with_plan(model: Model, plan: Plan) -> Model:
    """The model with this plan in place of any that it has."""
    offsets = [plan.get(place, _AT_RUN_TIME) for place in _places(model.graph)]
    words = [_VERSION, len(model.graph.subgraphs), len(offsets), *offsets]
    data = with_metadata(model.data, KEY, struct.pack(f"<{len(words)}i", *words))
    return Model(data, name=model.name)
