"""The offline memory plan that a model may carry in its metadata."""

import struct
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from litegauge.micro.nodes import Place
from litegauge.model.graph import Graph

KEY = "OfflineMemoryAllocation"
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
    for (number, index), offset in (plan or {}).items():
        if offset < 0 and not graph.subgraphs[number].tensors[index].constant:
            raise BadPlan(f"puts tensor {index} at offset {offset:,}, outside the arena")
    return plan


def with_plan(graph: Graph, plan: Plan) -> Graph:
    offsets = [plan.get(place, _AT_RUN_TIME) for place in _places(graph)]
    data = struct.pack(f"<{3 + len(offsets)}i", 1, len(graph.subgraphs), len(offsets), *offsets)
    others = (entry for entry in graph.metadata if entry[0] != KEY)
    return replace(graph, metadata=(*others, (KEY, memoryview(data))))
