"""Make a model file of a graph that a pass has changed."""

from dataclasses import replace

from litegauge.micro.arena.offline_plan import METADATA_KEY, with_plan
from litegauge.micro.shrink.planning.search import best_plan
from litegauge.micro.shrink.version import Goal, Version
from litegauge.model.analysis.defects import repaired
from litegauge.model.file import Model
from litegauge.model.formats.appended_zip import with_archive_of
from litegauge.model.graph import Graph


def rebuilt(base: Version, graph: Graph, goal: Goal) -> Version:
    """The base with another graph, a new memory plan, and the files that were appended to it."""
    metadata = tuple(entry for entry in graph.metadata if entry[0] != METADATA_KEY)
    graph = replace(graph, metadata=metadata)
    plan = best_plan(base.allocator.for_graph(graph), goal.targets, for_tiling=True)
    model = Model.from_graph(graph, base.model.name)
    if plan:
        model = with_plan(model, plan)
    # The file is new anyway, so it need not keep a defect that LiteRT refuses.
    data = with_archive_of(base.model.data, bytes(repaired(model) or model.data))
    model = Model(data, name=model.name)
    return replace(base, model=model, allocator=base.allocator.for_graph(model.graph))
