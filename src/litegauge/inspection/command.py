"""inspect: what is in a model, and is anything wrong with it?"""

import math
from collections.abc import Iterator

from litegauge.inspection.result import (
    InspectResult,
    OperatorInfo,
    PortInfo,
    SignatureInfo,
    SubgraphInfo,
)
from litegauge.model.analysis import costs
from litegauge.model.analysis.defects import find_defects
from litegauge.model.bound_op import BoundOp
from litegauge.model.entry import Entry, Port, select
from litegauge.model.file import Model, ModelLike
from litegauge.model.graph import Graph, Operator, Signature, Subgraph, Tensor
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine
from litegauge.units import dims, listed


def inspect(model: ModelLike, *, signature: str | None = None) -> InspectResult:
    """Describe a model and warn of its defects, without running it or reading its weights.

    Args:
        model: A path, 'sample:NAME', a flatbuffer's bytes or a Model.
        signature: The key of the signature whose subgraph to describe. By default, subgraph 0.

    Returns:
        That subgraph's inputs, outputs and ops, with their shapes, MACs and weights, and the ops
        of the other subgraphs. Defects are among the `warnings`.

    Raises:
        UsageError: The model cannot be read, or has no such signature.
    """
    model = Model(model)
    graph = model.graph
    entry = select(model, signature)
    subgraphs = [_subgraph_info(index, each) for index, each in enumerate(graph.subgraphs)]
    operators = subgraphs[entry.index].operators
    known_macs = sum(op.macs or 0 for op in operators)
    macs_complete = all(op.macs is not None for op in operators)
    return InspectResult(
        model=model.info,
        settings={"signature": signature},
        host=local_machine(),
        warnings=[*find_defects(graph), *entry.warnings, *_dynamic_shape_warnings(entry)],
        description=graph.description,
        metadata=[name for name, _ in graph.metadata],
        signatures=[_signature_info(each) for each in graph.signatures],
        subgraph=entry.index,
        inputs=[_port_info(port) for port in entry.inputs],
        outputs=[_port_info(port) for port in entry.outputs],
        macs=known_macs if known_macs or macs_complete else None,
        macs_complete=macs_complete,
        weight_bytes=_total_weight_bytes(graph),
        operators=operators,
        other_subgraphs=[each for each in subgraphs if each.index != entry.index],
    )


def _dynamic_shape_warnings(entry: Entry) -> Iterator[Notice]:
    dynamic = [port for port in entry.inputs if port.tensor.dynamic]
    if dynamic:
        shapes = listed(f"'{port.name}' as {dims(port.tensor.shape)}" for port in dynamic)
        message = f"An input has a dynamic dimension. Shapes and MACs are for {shapes}."
        yield Notice("dynamic-shape", message)


def _total_weight_bytes(graph: Graph) -> int:
    """The size of all constants. Tensors that share a buffer hold one object, counted once."""
    sizes = {}
    for subgraph in graph.subgraphs:
        for tensor in subgraph.tensors:
            if tensor.data:
                sizes[id(tensor.data)] = len(tensor.data)
    return sum(sizes.values())


def _signature_info(signature: Signature) -> SignatureInfo:
    return SignatureInfo(
        key=signature.key,
        subgraph=signature.subgraph,
        inputs=list(signature.inputs),
        outputs=list(signature.outputs),
    )


def _port_info(port: Port) -> PortInfo:
    tensor = port.tensor
    quantization = tensor.quantization if tensor.quantized else None
    scales = quantization.scales if quantization else ()
    return PortInfo(
        name=port.name,
        tensor_name=tensor.name,
        type=tensor.type,
        shape=list(tensor.shape),
        shape_signature=list(tensor.shape_signature) if tensor.shape_signature else None,
        size_bytes=None if tensor.type == "string" else tensor.nbytes,
        scales=[scale if math.isfinite(scale) else None for scale in scales],
        zero_points=list(quantization.zero_points) if quantization else [],
    )


def _subgraph_info(index: int, subgraph: Subgraph) -> SubgraphInfo:
    operators = [
        _operator_info(subgraph, op_index, op) for op_index, op in enumerate(subgraph.operators)
    ]
    return SubgraphInfo(index, subgraph.name, operators)


def _operator_info(subgraph: Subgraph, index: int, op: Operator) -> OperatorInfo:
    bound = BoundOp.of(op, subgraph.tensors)
    sized_at_run_time = costs.sized_at_run_time(subgraph, op)

    def shape(tensor: Tensor) -> list[int]:
        if sized_at_run_time and tensor.shape_signature:
            return list(tensor.shape_signature)
        return list(tensor.shape)

    return OperatorInfo(
        index=index,
        name=op.name,
        custom=op.custom,
        version=op.version,
        type=bound.output.type if bound.outputs else None,
        input_shapes=[shape(tensor) if tensor else None for tensor in bound.inputs],
        output_shapes=[shape(tensor) for tensor in bound.outputs],
        macs=costs.macs(subgraph, op),
        weight_bytes=costs.weight_bytes(subgraph, op),
        subgraphs=op.subgraphs,
    )
