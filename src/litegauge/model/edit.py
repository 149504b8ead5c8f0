"""Derive one graph from another, and keep the indices in it right."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph, Tensor


def rooted(graph: Graph, main: Subgraph) -> Graph:
    """A graph whose subgraph 0 is `main`, with only the subgraphs of `graph` that it calls.

    Signatures and metadata describe the original's tensors, so they are left out.
    """
    called = graph.reachable(main)
    new_index = {old: new for new, old in enumerate(called, start=1)}
    kept = [main] + [graph.subgraphs[index] for index in called]
    subgraphs = []
    for subgraph in kept:
        operators = tuple(_renumber_calls(op, new_index) for op in subgraph.operators)
        subgraphs.append(replace(subgraph, operators=operators))
    return replace(graph, subgraphs=tuple(subgraphs), signatures=(), metadata=())


def used_tensors(subgraph: Subgraph, operators: Sequence[Operator]) -> list[int]:
    """The indices of the tensors that these ops of the subgraph need, each once."""
    operands = []
    for op in operators:
        indices = (*op.inputs, *op.outputs, *op.intermediates)
        operands += [index for index in indices if index != ABSENT]
    block_parameters = []
    for operand in operands:
        indices = tuple(_block_parameters(subgraph.tensors[operand]).values())
        block_parameters += [index for index in indices if index < len(subgraph.tensors)]
    return list(dict.fromkeys(operands + block_parameters))


def compacted(
    tensors: Mapping[int, Tensor],
    operators: Sequence[Operator],
    inputs: Sequence[int],
    outputs: Sequence[int],
    name: str,
) -> Subgraph:
    """Make a subgraph from some tensors and ops of another, with its tensors numbered from 0.

    Every index in the arguments, the keys of `tensors` included, is one in the other subgraph.
    """
    new_index = {old: new for new, old in enumerate(tensors)}
    return Subgraph(
        tensors=tuple(_renumber_block_parameters(each, new_index) for each in tensors.values()),
        operators=tuple(_renumber_operands(op, new_index) for op in operators),
        inputs=tuple(new_index[index] for index in inputs),
        outputs=tuple(new_index[index] for index in outputs),
        name=name,
    )


def _renumber_calls(op: Operator, new_index: Mapping[int, int]) -> Operator:
    if not op.subgraphs:
        return op
    options = copy.copy(op.options)
    for name, called in op.subgraph_options.items():
        if isinstance(called, int):
            setattr(options, name, new_index[called])
        else:
            setattr(options, name, [new_index[index] for index in called])
    return replace(op, options=options)


def _renumber_operands(op: Operator, new_index: Mapping[int, int]) -> Operator:
    def renumbered(indices: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new_index.get(index, ABSENT) for index in indices)

    return replace(
        op,
        inputs=renumbered(op.inputs),
        outputs=renumbered(op.outputs),
        intermediates=renumbered(op.intermediates),
    )


def _block_parameters(tensor: Tensor) -> dict[str, int]:
    """The indices of the tensors in which blockwise quantization keeps scales and zero points."""
    if tensor.quantization is None:
        return {}
    details = tensor.quantization.details
    indices = {name: getattr(details, name, ABSENT) for name in ("scales", "zeroPoints")}
    return {name: index for name, index in indices.items() if index >= 0}


def _renumber_block_parameters(tensor: Tensor, new_index: Mapping[int, int]) -> Tensor:
    indices = _block_parameters(tensor)
    if tensor.quantization is None or not indices:
        return tensor
    details = copy.copy(tensor.quantization.details)
    for name, index in indices.items():
        setattr(details, name, new_index.get(index, ABSENT))
    return replace(tensor, quantization=replace(tensor.quantization, details=details))
