"""Defects in a model that break a runtime or make it silently wrong, and the one safe repair."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from litegauge.model import dtypes, schema, shapes
from litegauge.model.analysis.recursion import find_recursive_call
from litegauge.model.bound_op import BoundOp
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, DYNAMIC, Graph, Subgraph, Tensor, op_label
from litegauge.results.records import Notice
from litegauge.units import counted, dims, listed

# What each defect leads to, and the next step.
_EFFECTS = {
    "schema-version": "LiteRT loads only version 3.",
    "subgraph-cycle": "A runtime follows the calls as it loads the model, and may crash whatever "
    "the inputs. Export the model without recursion.",
    "quantized-dimension": "LiteRT refuses the file as it is, though TFLite Micro runs it. "
    "litegauge repairs a copy in memory, which changes no result. Export the model again before "
    "you ship it on LiteRT.",
    "bad-quantization": "A runtime will refuse the model or compute nonsense. Quantize it again.",
    "buffer-size": "LiteRT refuses this, and TFLite Micro reads past a short buffer.",
    "unwritten-tensor": "The op computes on whatever is in memory.",
    "type-mismatch": "LiteRT overrides or refuses such a type, but TFLite Micro trusts it and "
    "can be silently wrong. Export the model again.",
    "stale-shape": "LiteRT computes shapes afresh, but TFLite Micro trusts the stored ones and "
    "can abort or be silently wrong. Export the model again with fixed shapes.",
}
DEFECT_CODES = frozenset(_EFFECTS)
UNREPAIRED_CODES = DEFECT_CODES - {"quantized-dimension"}
# Ops whose output has the type of their data input.
_OPS_THAT_KEEP_TYPE = frozenset(
    """ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE ADD_N AVERAGE_POOL_2D MAX_POOL_2D
    CONCATENATION RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE PAD PADV2 MIRROR_PAD SLICE STRIDED_SLICE
    SPLIT SPLIT_V PACK UNPACK GATHER GATHER_ND TILE MEAN SUM REDUCE_MAX REDUCE_MIN RELU RELU6
    LEAKY_RELU PRELU LOGISTIC TANH HARD_SWISH ABS NEG CONV_2D DEPTHWISE_CONV_2D RESIZE_BILINEAR
    RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH DEPTH_TO_SPACE""".split()  # noqa: SIM905
)
_REPAIRED = Notice(
    "quantized-dimension", "Repaired a bad quantized_dimension in memory; see 'litegauge inspect'."
)
_MAX_QUOTED_DEFECTS = 2
_QUANTIZED_DIMENSION_ENTRY = 16  # Its place in the vtable of QuantizationParameters.


class _Defect(NamedTuple):
    """One flaw: its warning code, and a phrase that says where and what it is."""

    code: str
    phrase: str


def find_defects(graph: Graph) -> list[Notice]:
    """One warning for each kind of defect, which quotes the first few of that kind."""
    phrases = defaultdict(list)
    for defect in _graph_defects(graph):
        phrases[defect.code].append(defect.phrase)
    return [_warning(code, found) for code, found in phrases.items()]


def with_brief_repairs(warnings: Iterable[Notice]) -> list[Notice]:
    """Cut the warning of a repaired defect to one line. inspect, fit and export give the advice."""
    return [_REPAIRED if warning.code == _REPAIRED.code else warning for warning in warnings]


def repaired(model: Model) -> memoryview | None:
    """The model's bytes with each `quantized-dimension` defect mended, or None if it has none."""
    places = [
        (subgraph_index, tensor_index)
        for subgraph_index, subgraph in enumerate(model.graph.subgraphs)
        for tensor_index, tensor in enumerate(subgraph.tensors)
        if _has_repairable_axis(tensor)
    ]
    if not places:
        return None
    # Patching the field in place leaves every other byte as it was.
    data = bytearray(model.data)
    root = schema.fb.Model.GetRootAs(model.data, 0)
    for subgraph_index, tensor_index in places:
        table = root.Subgraphs(subgraph_index).Tensors(tensor_index).Quantization()._tab
        struct.pack_into("<i", data, table.Pos + table.Offset(_QUANTIZED_DIMENSION_ENTRY), 0)
    return memoryview(data)


def _warning(code: str, phrases: list[str]) -> Notice:
    if code == "quantized-dimension":
        tensors = counted(len(phrases), "rank-1 tensor")
        text = f"{tensors} with a quantized_dimension other than 0 ({listed(phrases, 1)})"
    else:
        text = "; ".join(phrases[:_MAX_QUOTED_DEFECTS])
        if len(phrases) > _MAX_QUOTED_DEFECTS:
            text += f"; and {len(phrases) - _MAX_QUOTED_DEFECTS} more like it"
    return Notice(code=code, message=f"{text[0].upper()}{text[1:]}. {_EFFECTS[code]}")


def _graph_defects(graph: Graph) -> Iterator[_Defect]:
    if graph.version != schema.VERSION:
        yield _Defect("schema-version", f"the model has schema version {graph.version}")
    call = find_recursive_call(graph)
    if call:
        phrase = f"{call.label} calls subgraph {call.called}, which leads back to that op"
        yield _Defect("subgraph-cycle", f"the subgraphs call each other: {phrase}")
    for index, subgraph in enumerate(graph.subgraphs):
        for tensor in subgraph.tensors:
            yield from _short_buffer(tensor)
            yield from _quantization_defects(tensor)
        yield from _op_defects(subgraph, index)


def _short_buffer(tensor: Tensor) -> Iterator[_Defect]:
    if tensor.data is None or "sparsity" in tensor.extra:
        return
    if len(tensor.data) < tensor.nbytes:
        sizes = f"needs {tensor.nbytes:,} bytes but has {len(tensor.data):,}"
        yield _Defect("buffer-size", f"tensor '{tensor.name}' {sizes}")


def _quantization_defects(tensor: Tensor) -> Iterator[_Defect]:
    if _has_repairable_axis(tensor):
        yield _Defect("quantized-dimension", f"'{tensor.name}'")
        return
    flaw = _quantization_flaw(tensor)
    if flaw:
        yield _Defect("bad-quantization", f"tensor '{tensor.name}' has {flaw}")


def _has_repairable_axis(tensor: Tensor) -> bool:
    """Whether a rank-1 tensor's scales suit its only axis, but are said to be for another."""
    quantization = tensor.quantization
    if quantization is None or not quantization.scales:
        return False
    if quantization.axis == 0 or len(tensor.shape) != 1:
        return False
    return len(quantization.scales) in (1, tensor.shape[0])


def _quantization_flaw(tensor: Tensor) -> str | None:
    """What is wrong with an integer tensor's scales or zero points. Blockwise ones are not read."""
    quantization = tensor.quantization
    if quantization is None or not quantization.scales or quantization.details is not None:
        return None
    if not dtypes.is_integer(tensor.type):
        return None
    axis = quantization.axis
    channels = tensor.shape[axis] if 0 <= axis < len(tensor.shape) else None
    if len(quantization.scales) not in (1, channels):
        return f"{len(quantization.scales)} scales for axis {axis} of {dims(tensor.shape)}"
    if not all(math.isfinite(scale) and scale >= 0 for scale in quantization.scales):
        return "a scale that is negative or not finite"
    low, high = dtypes.limits(tensor.type)
    if not all(low <= zero_point <= high for zero_point in quantization.zero_points):
        return f"a zero point outside {tensor.type}"
    return None


def _op_defects(subgraph: Subgraph, subgraph_index: int) -> Iterator[_Defect]:
    written = {ABSENT, *subgraph.inputs}
    for op_index, op in enumerate(subgraph.operators):
        # Nothing is known of a custom op. It may use an unwritten tensor as its scratch space.
        if not op.custom:
            label = op_label(subgraph_index, op_index, op)
            unwritten = [subgraph.tensors[index] for index in op.inputs if index not in written]
            bound = BoundOp.of(op, subgraph.tensors)
            yield from _undefined_reads(unwritten, label)
            yield from _type_mismatches(bound, label)
            yield from _stale_shapes(bound, label)
        written.update(op.outputs)


def _undefined_reads(unwritten: list[Tensor], label: str) -> Iterator[_Defect]:
    for tensor in unwritten:
        is_empty = tensor.count == 0 or tensor.type in dtypes.HANDLES
        if not (tensor.constant or tensor.variable or is_empty):
            phrase = f"{label} reads '{tensor.name}', which nothing writes"
            yield _Defect("unwritten-tensor", phrase)


def _type_mismatches(op: BoundOp, label: str) -> Iterator[_Defect]:
    source = op.optional(shapes.data_input(op.op))
    if op.name not in _OPS_THAT_KEEP_TYPE or source is None or source.constant:
        return
    for output in op.outputs:
        if output.type != source.type:
            phrase = f"{label} takes {source.type}, but its output '{output.name}' is {output.type}"
            yield _Defect("type-mismatch", phrase)


def _stale_shapes(op: BoundOp, label: str) -> Iterator[_Defect]:
    if op.name == "WHILE":
        return  # A loop may change its variables' shapes.
    if any(DYNAMIC in tensor.shape for tensor in op.inputs if tensor):
        return
    try:
        expected = shapes.output_shapes(op.op, op.inputs) or []
    except ValueError:
        return  # Placeholder shapes need not fit together; if real ones do not, the runtime says.
    for output, shape in zip(op.outputs, expected, strict=False):
        is_dynamic = output.dynamic or DYNAMIC in output.shape
        if math.prod(shape) != output.count and not is_dynamic:
            stored = f"'{output.name}' is stored as {dims(output.shape)}"
            yield _Defect("stale-shape", f"{label} makes {dims(shape)}, but {stored}")
