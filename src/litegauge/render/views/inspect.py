"""The view of `inspect`: a model's size and signatures, its ports, and its ops."""

import re
from collections.abc import Iterator, Sequence

from litegauge.inspection.result import InspectResult, OperatorInfo, PortInfo
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.views import metadata
from litegauge.units import counted, dims, listed, size

_MAX_SIGNATURES = 50
_MAX_UNBROKEN_NAME = 20
_MAX_SHAPES = 2  # Of one op's inputs, and of its outputs.
# The third input is mostly a bias, so leaving out its shape is not worth a mark.
_USUAL_INPUTS = 3


def view(result: InspectResult) -> Iterator[Block]:
    """Yield the entry's facts, ports, metadata and ops, and then the ops of the other subgraphs."""
    assert result.model
    yield Text(result.model.name, "heading")
    facts = {
        "size": f"{result.model.size_bytes:,} bytes, with {size(result.weight_bytes)} of weights",
        "sha256": result.model.sha256,
        "ops": f"{len(result.operators):,}",
        "hybrid": _hybrid_ops(result),
        "MACs": _total_macs(result),
        "signatures": _signatures(result),
        "metadata": listed(result.metadata),
        "description": result.description,
    }
    yield Facts([(label, value) for label, value in facts.items() if value])
    yield _port_table(result)
    yield from metadata.section(result.tflite_metadata)
    yield _op_table(result.operators)
    for subgraph in result.other_subgraphs:
        yield Text(f"Subgraph {subgraph.index} {subgraph.name}".strip(), "heading")
        yield _op_table(subgraph.operators)


def port_cells(port: PortInfo) -> tuple[str, ...]:
    """Make a table's cells for a port's name, type and shape. A dynamic dimension shows as '?'."""
    return port.name, port.type, dims(port.shape_signature or port.shape)


def _macs(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _total_macs(result: InspectResult) -> str:
    total = _macs(result.macs)
    unknown_ops = sum(op.macs is None for op in result.operators)
    if result.macs and unknown_ops:
        total += f", plus {counted(unknown_ops, 'op')} of unknown cost"
    return total


def _hybrid_ops(result: InspectResult) -> str:
    elsewhere = [op for subgraph in result.other_subgraphs for op in subgraph.operators]
    types = [op.weight_type for op in (*result.operators, *elsewhere) if op.hybrid]
    if not types:
        return ""
    weights = listed(dict.fromkeys(types))
    return f"{counted(len(types), 'op')} with float activations and {weights} weights"


def _signatures(result: InspectResult) -> str:
    if result.other_subgraphs:
        names = [f"{each.key} (subgraph {each.subgraph})" for each in result.signatures]
    else:
        names = [each.key for each in result.signatures]
    return listed(names, _MAX_SIGNATURES) or "none"


def _port_table(result: InspectResult) -> Table:
    rows = []
    for role, ports in (("input", result.inputs), ("output", result.outputs)):
        for position, port in enumerate(ports):
            rows.append((f"{role} {position}", *port_cells(port), *_scale_and_zero_point(port)))
    return Table(("tensor", "name", "type", "shape", "scale", "zero point"), "lwllrr", rows)


def _scale_and_zero_point(port: PortInfo) -> tuple[str, str]:
    if not port.scales:
        return "", ""
    if len(port.scales) > 1:
        return f"{len(port.scales)} scales", ""
    scale = "NaN" if port.scales[0] is None else f"{port.scales[0]:.7g}"
    zero_point = port.zero_points[0] if port.zero_points else 0
    return scale, str(zero_point)


def _op_table(operators: Sequence[OperatorInfo]) -> Table:
    headers = ("#", "op", "type", "inputs", "output", "MACs", "weight B")
    rows = [_op_row(op) for op in operators]
    # Shapes wrap between themselves, whereas an op's name would break in the middle.
    has_long_name = any(len(row[1]) > _MAX_UNBROKEN_NAME for row in rows)
    return Table(headers, "rwlwwrr" if has_long_name else "rllwwrr", rows)


def _op_row(op: OperatorInfo) -> tuple[str, ...]:
    name = op.name
    if op.subgraphs:
        name += f" -> {listed(op.subgraphs)}"
    inputs = " ".join(dims(shape) for shape in op.input_shapes[:_MAX_SHAPES] if shape is not None)
    if len(op.input_shapes) > _USUAL_INPUTS:
        inputs += " ..."
    outputs = listed(map(dims, op.output_shapes), _MAX_SHAPES)
    return str(op.index), name, _types(op), inputs, outputs, _macs(op.macs), f"{op.weight_bytes:,}"


def _types(op: OperatorInfo) -> str:
    """Write "i8", or "f32*i8" for weights of another type, or "i8>f32" for a conversion."""
    first_input = next(filter(None, op.input_types), None)
    if op.type and op.weight_type not in (None, op.type):
        types = f"{op.type}*{op.weight_type}"
    elif op.type and first_input and op.type not in op.input_types:
        types = f"{first_input}>{op.type}"
    else:
        types = op.type or ""
    return re.sub(r"\b(bf|[fiuc])[a-z]*(?=\d)", r"\1", types)  # uint8 becomes u8.
