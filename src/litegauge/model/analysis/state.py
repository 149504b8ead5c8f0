"""The state that a model keeps from one invoke to the next."""

from litegauge.model.graph import Graph

RANDOM_OPS = ("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")
_STATEFUL_OPS = ("VAR_HANDLE", "HASHTABLE", *RANDOM_OPS)


def is_stateful(graph: Graph) -> bool:
    """Whether one invoke may change the result of the next. Any custom op may."""
    if any(op.custom or op.name in _STATEFUL_OPS for _, _, op in graph.operators()):
        return True
    return has_variable_tensors(graph)


def has_variable_tensors(graph: Graph) -> bool:
    """Whether some op, such as an LSTM, keeps its state in a tensor."""
    return any(tensor.variable for subgraph in graph.subgraphs for tensor in subgraph.tensors)


def resource_variables(graph: Graph) -> int:
    """Count the distinct variables that the model's VAR_HANDLE ops name."""
    handles = [op for _, _, op in graph.operators() if op.name == "VAR_HANDLE"]
    return len({(op.option("container", b""), op.option("sharedName", b"")) for op in handles})
