"""Find subgraphs that call each other in a cycle."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from litegauge.model.graph import Graph, op_label


class Call(NamedTuple):
    """An op, as messages name it, and the index of a subgraph that it calls."""

    label: str
    called: int


def find_recursive_call(graph: Graph) -> Call | None:
    """One call that leads back to its own op, or None if the model has no recursion."""
    calls: dict[tuple[int, int], Call] = {}
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for caller, index, op in graph.operators():
        for called in op.subgraphs:
            calls[caller, called] = Call(op_label(caller, index, op), called)
            sorter.add(called, caller)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]  # Each subgraph in it calls the next.
        return calls[cycle[0], cycle[1]]
    return None
