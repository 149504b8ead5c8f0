"""inspect: what is in a model, and is anything wrong with it?"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from litegauge.inspection.metadata import metadata_info
from litegauge.inspection.result import (
    InspectResult,
    OperatorInfo,
    PortInfo,
    SignatureInfo,
    SubgraphInfo,
)
from litegauge.inspection.shapes import asked_shapes, infer_subgraphs, shape_warnings
from litegauge.model.analysis import costs
from litegauge.model.analysis.defects import find_defects
from litegauge.model.bound_op import BoundOp
from litegauge.model.entry import Port, select
from litegauge.model.file import Model, ModelLike
from litegauge.model.graph import Operator, Signature, Subgraph
from litegauge.model.shapes.inference import declared_shape, is_declared
from litegauge.session.machine import local_machine

_WEIGHT_TYPES = ("int8", "uint8", "int4", "uint4", "int2")


def inspect(
    model: ModelLike,
    *,
    signature: str | None = None,
    shape: Mapping[Any, Sequence[int]] | None = None,
) -> InspectResult:
    """Describe a model and warn of its defects, without running it or reading its weights.

    Args:
        model: A path, 'sample:NAME', a flatbuffer's bytes or a Model.
        signature: The key of the signature whose subgraph to describe. By default, subgraph 0.
        shape: The shapes to count for, by input name or position: {"image": (1, 64, 64, 3)}.

    Returns:
        That subgraph's inputs, outputs and ops, with their shapes, types, MACs and weights, the
        ops of the other subgraphs, and the metadata. Defects are among the `warnings`.

    Raises:
        UsageError: The model cannot be read, has no such signature or input, or a shape is bad.
    """
    model = Model(model)
    graph = model.graph
    entry = select(model, signature)
    asked = asked_shapes(entry, shape)
    inferred = infer_subgraphs(entry, asked)
    as_run = inferred[entry.index].subgraph
    subgraphs = [_subgraph_info(index, each.subgraph) for index, each in enumerate(inferred)]
    operators = subgraphs[entry.index].operators
    known_macs = sum(op.macs or 0 for op in operators)
    macs_complete = all(op.macs is not None for op in operators)
    shapes_by_name = {entry.inputs[position].name: list(each) for position, each in asked.items()}
    shape_notices = shape_warnings(entry, asked, inferred[entry.index])
    tflite_metadata, metadata_notices = metadata_info(model)
    return InspectResult(
        model=model.info,
        settings={"signature": signature, "shape": shapes_by_name},
        host=local_machine(),
        warnings=[*find_defects(graph), *entry.warnings, *shape_notices, *metadata_notices],
        description=graph.description,
        metadata=[name for name, _ in graph.metadata],
        signatures=[_signature_info(each) for each in graph.signatures],
        subgraph=entry.index,
        inputs=[_port_info(port, as_run, is_resized=bool(asked)) for port in entry.inputs],
        outputs=[_port_info(port, as_run, is_resized=bool(asked)) for port in entry.outputs],
        macs=known_macs if known_macs or macs_complete else None,
        macs_complete=macs_complete,
        weight_bytes=costs.total_weight_bytes(graph),
        operators=operators,
        other_subgraphs=[each for each in subgraphs if each.index != entry.index],
        tflite_metadata=tflite_metadata,
    )


def _signature_info(signature: Signature) -> SignatureInfo:
    return SignatureInfo(
        key=signature.key,
        subgraph=signature.subgraph,
        inputs=list(signature.inputs),
        outputs=list(signature.outputs),
    )


def _port_info(port: Port, as_run: Subgraph, *, is_resized: bool) -> PortInfo:
    tensor = as_run.tensors[port.index]
    # Until the user sets a shape, it matters which dimensions the model leaves open.
    signature = tensor.shape_signature
    if not is_resized and not tensor.dynamic and is_declared(tensor.shape, port.tensor):
        signature = port.tensor.shape_signature
    quantization = tensor.quantization if tensor.quantized else None
    scales = quantization.scales if quantization else ()
    return PortInfo(
        name=port.name,
        tensor_name=tensor.name,
        type=tensor.type,
        shape=list(tensor.shape),
        shape_signature=list(signature) if signature else None,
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
    macs = costs.macs(subgraph, op)
    if macs and any(tensor.dynamic and not tensor.variable for tensor in bound.operands):
        macs = None
    output_type = bound.output.type if bound.outputs else None
    weight_type = _weight_type(bound)
    return OperatorInfo(
        index=index,
        name=op.name,
        custom=op.custom,
        version=op.version,
        type=output_type,
        input_shapes=[list(declared_shape(tensor)) if tensor else None for tensor in bound.inputs],
        output_shapes=[list(declared_shape(tensor)) for tensor in bound.outputs],
        macs=macs,
        weight_bytes=costs.weight_bytes(subgraph, op),
        subgraphs=op.subgraphs,
        input_types=[tensor.type if tensor else None for tensor in bound.inputs],
        output_types=[tensor.type for tensor in bound.outputs],
        weight_type=weight_type,
        hybrid=weight_type is not None and "float" in (output_type or ""),
    )


def _weight_type(op: BoundOp) -> str | None:
    """The type of the first quantized constant of at most 8 bits that the op computes with."""
    if op.op.custom or op.op.subgraphs or op.name in ("DEQUANTIZE", "CAST"):
        return None
    for tensor in op.inputs:
        if tensor is None or not tensor.constant or tensor.quantization is None:
            continue
        has_scales = tensor.quantized or tensor.quantization.details is not None
        if has_scales and tensor.type in _WEIGHT_TYPES:
            return tensor.type
    return None
