"""Derive one graph from another."""

import copy
from dataclasses import replace

from litegauge.model.graph import Graph, Operator, Subgraph


def rooted(graph: Graph, main: Subgraph) -> Graph:
    """A graph whose subgraph 0 is `main`, with only the subgraphs of `graph` that it calls.

    Signatures and metadata describe the original's tensors, so they are left out.
    """
    called = graph.reachable(main)
    number = {old: new for new, old in enumerate(called, start=1)}
    subgraphs = tuple(
        replace(each, operators=tuple(_renumbered(op, number) for op in each.operators))
        for each in (main, *(graph.subgraphs[index] for index in called))
    )
    return replace(graph, subgraphs=subgraphs, signatures=(), metadata=())


def _renumbered(op: Operator, number: dict[int, int]) -> Operator:
    if not op.subgraphs:
        return op
    options = copy.copy(op.options)
    for name, old in op.subgraph_options.items():
        setattr(options, name, number[old] if isinstance(old, int) else [number[i] for i in old])
    return replace(op, options=options)
