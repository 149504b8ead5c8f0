"""The view of `inspect`: a model's size and signatures, its ports, and its ops."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from litegauge.inspection.result import InspectResult, OperatorInfo, PortInfo
from litegauge.model.analysis.defects import DEFECT_CODES
from litegauge.render.blocks import Block, Cut, Details, Facts, Part, Table, Text
from litegauge.render.views import metadata
from litegauge.units import counted, dims, listed, magnitude, size

_MAX_SIGNATURES = 50
_MAX_SHAPES = 2  # Of one op's inputs, and of its outputs.
# The third input is mostly a bias, so leaving out its shape is not worth a mark.
_USUAL_INPUTS = 3


def view(result: InspectResult) -> Iterator[Part]:
    """Yield the summary, facts, ports, metadata and ops, and then the other subgraphs' ops."""
    assert result.model
    yield Text(_sentence(result), "lead")
    facts = {
        "model": result.model.name,
        "size": f"{result.model.size_bytes:,} bytes, with {size(result.weight_bytes)} of weights",
        "sha256": result.model.sha256,
        "ops": _op_types(result.operators),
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
    others: list[Block] = []
    for subgraph in result.other_subgraphs:
        others.append(Text(f"Subgraph {subgraph.index} {subgraph.name}".strip(), "heading"))
        others.append(_op_table(subgraph.operators))
    if any("subgraph" in warning.message for warning in result.warnings):
        yield from others
    else:
        yield Details(f"the ops of {counted(len(others) // 2, 'other subgraph')}", others)


def _sentence(result: InspectResult) -> str:
    assert result.model
    work = counted(len(result.operators), "op")
    if result.macs:
        bound = "at least " if any(op.macs is None for op in result.operators) else ""
        work += f" and {bound}{magnitude(result.macs)} multiply-accumulates (MACs)"
    ports = f"takes {_ports(result.inputs, 'input')} and gives {_ports(result.outputs, 'output')}"
    is_defective = any(warning.code in DEFECT_CODES for warning in result.warnings)
    defect = ", but it has a defect" if is_defective else ""
    return f"The model {ports}, with {work} in {size(result.model.size_bytes)}{defect}."


def _ports(ports: Sequence[PortInfo], noun: str) -> str:
    if len(ports) != 1:
        return counted(len(ports), noun)
    _, type_name, shape = port_cells(ports[0])
    return f"{type_name} {shape}"


def _op_types(operators: Sequence[OperatorInfo]) -> str:
    counts = Counter(op.name for op in operators).most_common()
    return listed(f"{name} x{count:,}" if count > 1 else name for name, count in counts) or "none"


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
    # Inputs and outputs take turns, so that many of one do not crowd out the other.
    weights = [
        -position for ports in (result.inputs, result.outputs) for position in range(len(ports))
    ]
    cut = Cut("tensor", weights=weights, names=[row[1] for row in rows])
    return Table(("tensor", "name", "type", "shape", "scale", "zero point"), "lwllrr", rows, cut)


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
    macs = [op.macs or 0 for op in operators]

    def share(left_out: Sequence[int]) -> str:
        return f"{sum(macs[row] for row in left_out) / sum(macs):.1%} of the MACs"

    indices = [op.index for op in operators]
    cut = Cut("op", weights=macs, names=indices, summary=share if any(macs) else None)
    return Table(headers, "rwlwwrr", rows, cut)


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
