"""Walk from the ops that restrict their operands back to the model's inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from litegauge.model.bound_op import BoundOp
from litegauge.model.entry import Entry
from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph, op_label
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.op_rules.lookup import required_domain
from litegauge.tensors.ranges.pullback.pull import pull_back

_MAX_CALL_DEPTH = 32


def input_domains(entry: Entry, shapes: Sequence[tuple[int, ...]]) -> list[Domain | None]:
    """For each input at the shape that it runs with, its domain; None if any value will do."""
    tensors = list(entry.subgraph.tensors)
    for port, shape in zip(entry.inputs, shapes, strict=True):
        tensors[port.index] = replace(port.tensor, shape=shape)
    resized = replace(entry.subgraph, tensors=tuple(tensors))
    return _GraphWalk(entry.model.graph).walk(resized, entry.index, depth=0)


class _TensorDomains:
    """The domains found so far for one subgraph's tensors, by tensor index."""

    def __init__(self, subgraph: Subgraph) -> None:
        self._tensors = subgraph.tensors
        self._domains: dict[int, Domain] = {}

    def get(self, index: int) -> Domain | None:
        return self._domains.get(index)

    def narrow(self, index: int, domain: Domain | None) -> None:
        """Add one consumer's requirement to what is known of a tensor."""
        if domain is None or index == ABSENT or self._tensors[index].constant:
            return
        domain = domain.for_shape(self._tensors[index].shape)
        known = self._domains.get(index)
        self._domains[index] = domain if known is None else known & domain


class _GraphWalk:
    """Finds the domains of a subgraph's inputs, and walks each subgraph that it calls once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._input_domains: dict[int, list[Domain | None]] = {}  # By subgraph index.

    def walk(self, subgraph: Subgraph, number: int, depth: int) -> list[Domain | None]:
        """The domain of each input of subgraph `number`, which is `depth` calls from the entry."""
        self._input_domains[number] = []  # Ends the walk of a subgraph that calls itself.
        domains = _TensorDomains(subgraph)
        # Ops are stored in running order, so backwards a tensor's consumers precede its producer.
        for place, op in reversed(list(enumerate(subgraph.operators))):
            bound = BoundOp.of(op, subgraph.tensors)
            of_outputs = [domains.get(index) for index in op.outputs if index != ABSENT]
            for index, domain in _operand_domains(bound, of_outputs, op_label(number, place, op)):
                domains.narrow(index, domain)
            if depth < _MAX_CALL_DEPTH:
                for index, domain in self._argument_domains(op, depth):
                    domains.narrow(index, domain)
        self._input_domains[number] = [domains.get(index) for index in subgraph.inputs]
        return self._input_domains[number]

    def _argument_domains(self, op: Operator, depth: int) -> Iterator[tuple[int, Domain | None]]:
        """Yield what the subgraphs that an op calls require of its inputs, by tensor index."""
        for called in op.subgraphs:
            if called not in self._input_domains:
                self.walk(self._graph.subgraphs[called], called, depth + 1)
            # The arguments come last: IF takes its condition before them.
            of_arguments = self._input_domains[called]
            yield from zip(reversed(op.inputs), reversed(of_arguments), strict=False)


def _operand_domains(
    bound: BoundOp, of_outputs: Sequence[Domain | None], label: str
) -> Iterator[tuple[int, Domain | None]]:
    """Yield what an op and its outputs' consumers require of its inputs, by tensor index."""
    for position, tensor in enumerate(bound.inputs):
        if tensor is None or tensor.constant:
            continue
        index = bound.op.inputs[position]
        own = required_domain(bound, position)
        if own is not None:
            yield index, structs.replace(own, reason=f"{own.reason} in {label}")
        yield index, pull_back(bound, position, of_outputs)
