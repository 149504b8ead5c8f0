"""The offline memory plan that a model may carry in its metadata: an offset for each tensor."""

import struct
from collections.abc import Mapping
from typing import TypeAlias

from litegauge.hardware.struct_sizes import INT32_BYTES
from litegauge.micro.arena.placed_ops import Place, placed_tensors
from litegauge.model.file import Model
from litegauge.model.formats.patch import with_metadata
from litegauge.model.graph import Graph

METADATA_KEY = "OfflineMemoryAllocation"
_HEADER = struct.Struct("<3i")  # The version, and the numbers of subgraphs and of offsets.
_VERSION = 1
_AT_RUN_TIME = -1  # kOnlinePlannedBuffer

# Offsets in the arena's head, by tensor. A tensor that is left out is placed at run time.
Plan: TypeAlias = Mapping[Place, int]


class BadPlan(Exception):
    """TFLite Micro would refuse the stored plan, or write outside the arena by it.

    The message goes on from "the plan".
    """


def read_plan(graph: Graph) -> Plan | None:
    """Return the last plan in the metadata, which is the one that counts. Raises BadPlan."""
    plans = [_parse(graph, data) for name, data in graph.metadata if name == METADATA_KEY]
    if not plans:
        return None
    _check_offsets(graph, plans[-1])
    return plans[-1]


def _parse(graph: Graph, data: memoryview) -> Plan:
    places = [place for place, _ in placed_tensors(graph)]
    count = 0
    if len(data) >= _HEADER.size:
        _, _, count = _HEADER.unpack_from(data)
    if count != len(places):
        raise BadPlan(f"is for {count:,} tensors, but the model has {len(places):,}")
    if len(data) < _HEADER.size + INT32_BYTES * count:
        raise BadPlan(f"is cut off after {len(data):,} bytes")
    offsets = struct.unpack_from(f"<{count}i", data, _HEADER.size)
    pairs = zip(places, offsets, strict=True)
    return {place: offset for place, offset in pairs if offset != _AT_RUN_TIME}


def _check_offsets(graph: Graph, plan: Plan) -> None:
    for place, tensor in placed_tensors(graph):
        if plan.get(place, 0) < 0 and not tensor.constant:
            raise BadPlan(f"puts '{tensor.name}' at offset {plan[place]:,}, outside the arena")
        if tensor.variable and place not in plan and deciding_tensor(graph, place) in plan:
            raise BadPlan(f"leaves the variable '{tensor.name}' without memory")


def deciding_tensor(graph: Graph, variable: Place) -> Place:
    """The tensor that a plan must leave out for this variable tensor to get memory in the tail.

    In subgraph 0 it is the variable itself. Elsewhere it is another tensor, because TFLite Micro
    forgets to skip the offsets of the subgraphs before the variable's own.
    """
    number = 0
    index = variable.index
    while index >= len(graph.subgraphs[number].tensors):
        index -= len(graph.subgraphs[number].tensors)
        number += 1
    return Place(number, index)


def with_plan(model: Model, plan: Plan) -> Model:
    """Return the model with this plan in place of any that it has."""
    offsets = [plan.get(place, _AT_RUN_TIME) for place, _ in placed_tensors(model.graph)]
    header = _HEADER.pack(_VERSION, len(model.graph.subgraphs), len(offsets))
    table = struct.pack(f"<{len(offsets)}i", *offsets)
    return Model(with_metadata(model.data, METADATA_KEY, header + table), name=model.name)
