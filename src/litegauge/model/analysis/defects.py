"""Defects in a model that break a runtime or make it silently wrong, and the one safe repair."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator

from litegauge.model import dtypes, shapes
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph, Tensor, op_label
from litegauge.model.schema import fb
from litegauge.results.records import Notice
from litegauge.units import counted, dims, listed

# What each defect leads to, and the next step.
_EFFECTS = {
    "schema-version": "LiteRT loads only version 3.",
    "quantized-dimension": "LiteRT refuses the file as it is. A rank-1 tensor has only axis 0, so "
    "litegauge repairs this in memory, which changes no result. Export again before you ship.",
    "bad-quantization": "A runtime will refuse the model or compute nonsense. Quantize it again.",
    "buffer-size": "LiteRT refuses this, and TFLite Micro reads past a short buffer.",
    "unwritten-tensor": "The op computes on whatever is in memory.",
    "type-mismatch": "LiteRT overrides or refuses such a type, but TFLite Micro trusts it and "
    "can be silently wrong. Export the model again.",
    "stale-shape": "LiteRT computes shapes afresh, but TFLite Micro trusts the stored ones and "
    "can abort or be silently wrong. Export the model again with fixed shapes.",
}
# Ops whose output has the type of their data input.
_KEEP_TYPE = frozenset(
    """ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE ADD_N AVERAGE_POOL_2D MAX_POOL_2D
    CONCATENATION RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE PAD PADV2 MIRROR_PAD SLICE STRIDED_SLICE
    SPLIT SPLIT_V PACK UNPACK GATHER GATHER_ND TILE MEAN SUM REDUCE_MAX REDUCE_MIN RELU RELU6
    LEAKY_RELU PRELU LOGISTIC TANH HARD_SWISH ABS NEG CONV_2D DEPTHWISE_CONV_2D RESIZE_BILINEAR
    RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH DEPTH_TO_SPACE""".split()  # noqa: SIM905
)


def find_defects(graph: Graph) -> list[Notice]:
    """One warning for each kind of defect, with the first few places."""
    found = defaultdict(list)
    for code, place in _defects(graph):
        found[code].append(place)
    notices = []
    for code, places in found.items():
        if code == "quantized-dimension":
            text = f"{counted(len(places), 'rank-1 tensor')} with a quantized_dimension "
            text += f"other than 0 ({listed(places, 1)})"
        else:
            more = f"; and {len(places) - 2} more like it" if len(places) > 2 else ""
            text = "; ".join(places[:2]) + more
        notices.append(Notice(code=code, message=f"{text[0].upper()}{text[1:]}. {_EFFECTS[code]}"))
    return notices


def _defects(graph: Graph) -> Iterator[tuple[str, str]]:
    if graph.version != 3:
        yield "schema-version", f"the model has schema version {graph.version}"
    for number, subgraph in enumerate(graph.subgraphs):
        for tensor in subgraph.tensors:
            yield from _tensor_defects(tensor)
        written = {ABSENT, *subgraph.inputs}
        for index, op in enumerate(subgraph.operators):
            label = op_label(number, index, op)
            # A custom op may use an unwritten tensor as its scratch space.
            unwritten = () if op.custom else tuple(i for i in op.inputs if i not in written)
            for tensor in subgraph.present(unwritten):
                empty = not tensor.count or tensor.type in dtypes.HANDLES
                if not (tensor.constant or tensor.variable or empty):
                    yield "unwritten-tensor", f"{label} reads '{tensor.name}', which nothing writes"
            written.update(op.outputs)
            if not op.custom:
                yield from _op_defects(subgraph, op, label)


def _repairable(tensor: Tensor) -> bool:
    q = tensor.quantization
    if q is None or q.axis == 0 or len(tensor.shape) != 1 or not q.scales:
        return False
    return len(q.scales) in (1, tensor.shape[0])


def _tensor_defects(tensor: Tensor) -> Iterator[tuple[str, str]]:
    name, q = f"tensor '{tensor.name}'", tensor.quantization
    dense = tensor.data is not None and "sparsity" not in tensor.extra and dtypes.bits(tensor.type)
    if dense and tensor.data is not None and len(tensor.data) < tensor.nbytes:
        yield "buffer-size", f"{name} needs {tensor.nbytes:,} bytes but has {len(tensor.data):,}"
    if _repairable(tensor):
        yield "quantized-dimension", f"'{tensor.name}'"
    elif q is not None and q.scales and q.details is None and dtypes.is_integer(tensor.type):
        along = tensor.shape[q.axis] if 0 <= q.axis < len(tensor.shape) else None
        low, high = dtypes.limits(tensor.type)
        if len(q.scales) not in (1, along):
            where = f"axis {q.axis} of {dims(tensor.shape)}"
            yield "bad-quantization", f"{name} has {len(q.scales)} scales for {where}"
        elif not all(math.isfinite(scale) and scale >= 0 for scale in q.scales):
            yield "bad-quantization", f"{name} has a scale that is negative or not finite"
        elif not all(low <= point <= high for point in q.zero_points):
            yield "bad-quantization", f"{name} has a zero point outside {tensor.type}"


def _op_defects(subgraph: Subgraph, op: Operator, label: str) -> Iterator[tuple[str, str]]:
    outputs = subgraph.present(op.outputs)
    source = subgraph.input(op, shapes.data_input(op))
    if op.name in _KEEP_TYPE and source:
        for output in outputs:
            if output.type != source.type and not source.constant:
                takes = f"{label} takes {source.type}"
                yield "type-mismatch", f"{takes}, but its output '{output.name}' is {output.type}"
    inputs = [subgraph.input(op, position) for position in range(len(op.inputs))]
    if any(-1 in tensor.shape for tensor in inputs if tensor):
        return
    try:
        expected = shapes.output_shapes(op, inputs) or []
    except ValueError:
        return  # Placeholder shapes need not fit together; if real ones do not, the runtime says.
    for output, shape in zip(outputs, expected, strict=False):
        open_shape = output.dynamic or -1 in output.shape
        if math.prod(shape) != output.count and not open_shape and op.name != "WHILE":
            stored = f"'{output.name}' is stored as {dims(output.shape)}"
            yield "stale-shape", f"{label} makes {dims(shape)}, but {stored}"


def repaired(model: Model) -> memoryview | None:
    """The model's bytes as LiteRT accepts them, or None if they need no repair."""
    places = [
        (number, index)
        for number, subgraph in enumerate(model.graph.subgraphs)
        for index, tensor in enumerate(subgraph.tensors)
        if _repairable(tensor)
    ]
    if not places:
        return None
    # Patching the field in place leaves every other byte as it was.
    data = bytearray(model.data)
    root = fb.Model.GetRootAs(model.data, 0)
    for number, index in places:
        table = root.Subgraphs(number).Tensors(index).Quantization()._tab
        struct.pack_into("<i", data, table.Pos + table.Offset(_QUANTIZED_DIMENSION_SLOT), 0)
    return memoryview(data)


_QUANTIZED_DIMENSION_SLOT = 16  # Its place in the vtable of QuantizationParameters.
