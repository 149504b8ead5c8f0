"""inspect: what is in a model, and is anything wrong with it?"""

import math

from litegauge.inspection.result import (
    InspectResult,
    OperatorInfo,
    PortInfo,
    SignatureInfo,
    SubgraphInfo,
)
from litegauge.model.analysis import costs
from litegauge.model.analysis.defects import find_defects
from litegauge.model.entry import Port, select
from litegauge.model.file import Model, ModelLike
from litegauge.model.graph import Operator, Subgraph, Tensor
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine
from litegauge.units import dims, listed


def inspect(model: ModelLike, *, signature: str | None = None) -> InspectResult:
    """Describe a model and warn of its defects, without running it or reading its weights."""
    model = Model(model)
    graph, entry = model.graph, select(model, signature)
    subgraphs = [
        SubgraphInfo(
            number, each.name, [_operator(each, i, op) for i, op in enumerate(each.operators)]
        )
        for number, each in enumerate(graph.subgraphs)
    ]
    operators = subgraphs.pop(entry.index).operators
    warnings = [*find_defects(graph), *entry.warnings]
    if dynamic := [port for port in entry.inputs if port.tensor.dynamic]:
        shapes = listed(f"'{port.name}' as {dims(port.tensor.shape)}" for port in dynamic)
        message = f"An input has a dynamic dimension. Shapes and MACs are for {shapes}."
        warnings.append(Notice("dynamic-shape", message))
    known = sum(op.macs or 0 for op in operators)
    complete = all(op.macs is not None for op in operators)
    buffers = {id(t.data): len(t.data) for each in graph.subgraphs for t in each.tensors if t.data}
    return InspectResult(
        model=model.info,
        settings={"signature": signature},
        host=local_machine(),
        warnings=warnings,
        description=graph.description,
        metadata=[name for name, _ in graph.metadata],
        signatures=[
            SignatureInfo(each.key, each.subgraph, list(each.inputs), list(each.outputs))
            for each in graph.signatures
        ],
        subgraph=entry.index,
        inputs=[_port(port) for port in entry.inputs],
        outputs=[_port(port) for port in entry.outputs],
        macs=known if known or complete else None,
        macs_complete=complete,
        weight_bytes=sum(buffers.values()),
        operators=operators,
        other_subgraphs=subgraphs,
    )


def _port(port: Port) -> PortInfo:
    tensor = port.tensor
    q = tensor.quantization if tensor.quantized else None
    return PortInfo(
        name=port.name,
        tensor_name=tensor.name,
        type=tensor.type,
        shape=list(tensor.shape),
        shape_signature=list(tensor.shape_signature) if tensor.shape_signature else None,
        size_bytes=None if tensor.type == "string" else tensor.nbytes,
        scales=[scale if math.isfinite(scale) else None for scale in q.scales] if q else [],
        zero_points=list(q.zero_points) if q else [],
    )


def _operator(subgraph: Subgraph, index: int, op: Operator) -> OperatorInfo:
    inputs = [subgraph.input(op, position) for position in range(len(op.inputs))]
    outputs = subgraph.present(op.outputs)
    is_open = costs.sized_at_run_time(subgraph, op)

    def shape(tensor: Tensor) -> list[int]:
        return list((is_open and tensor.shape_signature) or tensor.shape)

    return OperatorInfo(
        index=index,
        name=op.name,
        custom=op.custom,
        version=op.version,
        type=outputs[0].type if outputs else None,
        input_shapes=[shape(tensor) if tensor else None for tensor in inputs],
        output_shapes=[shape(tensor) for tensor in outputs],
        macs=costs.macs(subgraph, op),
        weight_bytes=costs.weight_bytes(subgraph, op),
        subgraphs=op.subgraphs,
    )
