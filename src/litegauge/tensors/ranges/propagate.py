"""Find each input's domain by walking from the ops that consume it back to the input."""

from collections.abc import Sequence
from dataclasses import replace

from litegauge.errors import RunError
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import ABSENT, Graph, Subgraph, op_label
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.op_rules import Use, is_choosy, need
from litegauge.tensors.ranges.pullback import pull

_MAX_CALL_DEPTH = 32


def input_domains(entry: Entry, shapes: Sequence[tuple[int, ...]]) -> list[Domain | None]:
    """For each input at the shape that it runs with, its domain; None if any value will do."""
    tensors = list(entry.subgraph.tensors)
    for port, shape in zip(entry.inputs, shapes, strict=True):
        tensors[port.index] = replace(port.tensor, shape=shape)
    main = replace(entry.subgraph, tensors=tuple(tensors))
    return _walk(entry.model.graph, main, entry.index, {entry.index: []}, 0)


def _walk(
    graph: Graph, subgraph: Subgraph, number: int, done: dict[int, list[Domain | None]], depth: int
) -> list[Domain | None]:
    domains: dict[int, Domain] = {}

    def add(index: int, domain: Domain | None) -> None:
        if domain and index != ABSENT and not subgraph.tensors[index].constant:
            domain = domain.fitted(subgraph.tensors[index].shape)
            domains[index] = domains[index] & domain if index in domains else domain

    # Ops are stored in running order, so all of a tensor's consumers come before its producer.
    for place, op in reversed(list(enumerate(subgraph.operators))):
        inputs = [subgraph.input(op, position) for position in range(len(op.inputs))]
        use = Use(op, inputs, subgraph.present(op.outputs))
        needed = [domains.get(index) for index in op.outputs if index != ABSENT]
        for position, (index, tensor) in enumerate(zip(op.inputs, inputs, strict=True)):
            if tensor is None or tensor.constant:
                continue
            if own := need(use, position):
                add(index, replace(own, reason=f"{own.reason} in {op_label(number, place, op)}"))
            add(index, pull(use, position, needed))
        for called in op.subgraphs if depth < _MAX_CALL_DEPTH else ():
            if called not in done:
                done[called] = []  # Ends the walk of a subgraph that calls itself.
                done[called] = _walk(graph, graph.subgraphs[called], called, done, depth + 1)
            # The arguments come last: IF takes its condition before them.
            for index, domain in zip(reversed(op.inputs), reversed(done[called]), strict=False):
                add(index, domain)
    return [domains.get(index) for index in subgraph.inputs]


def suspects(entry: Entry, error: RunError) -> list[Port]:
    """The inputs whose values reach an operand that can fail, of the op that failed if known."""
    if error.kind in ("unsupported", "arena"):  # No input can cure these.
        return []
    subgraph = entry.subgraph
    named = {op.name for op in subgraph.operators if error.op and op.name == error.op.name}
    reached: set[int] = set()
    for op in reversed(subgraph.operators):
        blamed = not named or op.name in named
        passes = op.name not in ("SHAPE", "RANK") and not reached.isdisjoint(op.outputs)
        for position, index in enumerate(op.inputs):
            if passes or (blamed and (is_choosy(op, position) or op.subgraphs)):
                reached.add(index)
    return [port for port in entry.inputs if port.index in reached]
