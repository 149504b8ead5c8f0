"""A model's ports and ops."""

from collections.abc import Iterator

from litegauge.inspection.result import InspectResult, OperatorInfo, PortInfo
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.units import counted, dims, listed, size


def view(result: InspectResult) -> Iterator[Block]:
    assert result.model
    yield Text(result.model.name, "heading")
    unknown = sum(op.macs is None for op in result.operators)
    macs = "unknown" if result.macs is None else f"{result.macs:,}"
    if result.macs and unknown:
        macs += f", plus {counted(unknown, 'op')} of unknown cost"
    signatures = (
        f"{each.key} (subgraph {each.subgraph})" if result.other_subgraphs else each.key
        for each in result.signatures
    )
    facts = [
        ("size", f"{result.model.size_bytes:,} bytes, with {size(result.weight_bytes)} of weights"),
        ("sha256", result.model.sha256),
        ("ops", f"{len(result.operators):,}"),
        ("MACs", macs),
        ("signatures", listed(signatures, 50) or "none"),
        ("metadata", listed(result.metadata)),
        ("description", result.description),
    ]
    yield Facts([fact for fact in facts if fact[1]])
    sides = (("input", result.inputs), ("output", result.outputs))
    yield Table(
        ("tensor", "name", "type", "shape", "scale", "zero point"),
        "lwllrr",
        [_port(f"{role} {i}", port) for role, ports in sides for i, port in enumerate(ports)],
    )
    yield _operators(result.operators)
    for subgraph in result.other_subgraphs:
        yield Text(f"Subgraph {subgraph.index} {subgraph.name}".strip(), "heading")
        yield _operators(subgraph.operators)


def _port(place: str, port: PortInfo) -> tuple[str, ...]:
    scale = point = ""
    if len(port.scales) > 1:
        scale = f"{len(port.scales)} scales"
    elif port.scales:
        scale = "NaN" if port.scales[0] is None else f"{port.scales[0]:.7g}"
        point = str(port.zero_points[0] if port.zero_points else 0)
    return place, port.name, port.type, dims(port.shape_signature or port.shape), scale, point


def _operators(operators: list[OperatorInfo]) -> Table:
    rows = [
        (
            str(op.index),
            op.name + (f" -> {listed(op.subgraphs)}" if op.subgraphs else ""),
            " ".join(dims(shape) for shape in op.input_shapes[:2] if shape is not None)
            + (" ..." if len(op.input_shapes) > 3 else ""),
            listed(map(dims, op.output_shapes), 2),
            "unknown" if op.macs is None else f"{op.macs:,}",
            f"{op.weight_bytes:,}",
        )
        for op in operators
    ]
    return Table(("#", "op", "inputs", "output", "MACs", "weight B"), "rwwwrr", rows)
