"""A Graph to flatbuffer bytes that both runtimes accept."""

from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from litegauge.errors import UsageError
from litegauge.model.graph import Graph, Operator, Quantization, Signature, Subgraph, Tensor
from litegauge.model.schema import IDENTIFIER, OP_CODES, TYPE_CODES, fb

ALIGNMENT = 16
# A flatbuffer's offsets stop at 2 GiB. Past this much, weights go after the flatbuffer.
MAX_INLINE_BYTES = 1536 * 2**20

_SPARE_BYTES = 4096  # The builder starts with this much room beyond the weights.
_MAX_DEPRECATED_CODE = 127


class _Buffer:
    """Stands in for the schema's BufferT, which does not align its data."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.offset = 0  # Where in the file the data is, if it follows the flatbuffer.

    def Pack(self, builder: Any) -> Any:
        """Write the table. The schema's ModelT calls this."""
        if not self.data:  # LiteRT rejects a zero-length vector, so an empty buffer has none.
            fb.BufferStart(builder)
        elif self.offset:
            fb.BufferStart(builder)
            fb.BufferAddOffset(builder, self.offset)
            fb.BufferAddSize(builder, len(self.data))
        else:
            builder.Prep(ALIGNMENT, len(self.data))
            vector = builder.CreateNumpyVector(np.frombuffer(self.data, np.uint8))
            fb.BufferStart(builder)
            fb.BufferAddData(builder, vector)
        return fb.BufferEnd(builder)


class _Opcode(NamedTuple):
    """What ops must have in common to share an entry of the model's operator codes."""

    name: str
    custom: bool
    version: int
    old_code_only: bool


class _Tables:
    """The buffers and operator codes that the graph uses, each stored once."""

    def __init__(self) -> None:
        self.buffers = [_Buffer(memoryview(b""))]  # Buffer 0 stands for "no data".
        self.opcodes: dict[_Opcode, int] = {}
        self._buffer_of_id: dict[int, int] = {}

    def buffer_index(self, data: memoryview | None) -> int:
        """Add a buffer unless this very object has one. Equal bytes are not looked for."""
        if data is None:
            return 0
        if id(data) not in self._buffer_of_id:
            self._buffer_of_id[id(data)] = len(self.buffers)
            self.buffers.append(_Buffer(data))
        return self._buffer_of_id[id(data)]

    def opcode_index(self, op: Operator) -> int:
        """Add the op's code unless it is there."""
        opcode = _Opcode(op.name, op.custom, op.version, op.old_code_only)
        return self.opcodes.setdefault(opcode, len(self.opcodes))


def write_graph(graph: Graph) -> bytes:
    """Serialize a graph. Raises UsageError for what the installed schema cannot store."""
    tables = _Tables()
    subgraphs = [_subgraph(subgraph, tables) for subgraph in graph.subgraphs]
    metadata = [fb.MetadataT(name, tables.buffer_index(data)) for name, data in graph.metadata]
    model = fb.ModelT(
        version=graph.version,
        description=graph.description or None,
        subgraphs=subgraphs,
        signatureDefs=[_signature(signature) for signature in graph.signatures] or None,
        metadata=metadata or None,
        operatorCodes=[_operator_code(opcode) for opcode in tables.opcodes],
        buffers=tables.buffers,
        **graph.extra,
    )
    weight_bytes = sum(len(buffer.data) for buffer in tables.buffers)
    if weight_bytes <= MAX_INLINE_BYTES:
        return _pack(model, weight_bytes)
    return _pack_with_weights_appended(model)


def _pack(model: Any, inline_bytes: int) -> bytes:
    builder = flatbuffers.Builder(inline_bytes + _SPARE_BYTES)
    try:
        builder.Finish(model.Pack(builder), file_identifier=IDENTIFIER)
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"a value does not fit its field of the model format: {error}") from None
    return bytes(builder.Output())


def _pack_with_weights_appended(model: Any) -> bytes:
    filled = [buffer for buffer in model.buffers if buffer.data]
    # An offset takes eight bytes whatever its value, so a first pass finds where weights start.
    for buffer in filled:
        buffer.offset = 1
    position = len(_pack(model, 0))
    appended: list[bytes | memoryview] = []
    for buffer in filled:
        padding = -position % ALIGNMENT
        buffer.offset = position + padding
        appended += [bytes(padding), buffer.data]
        position = buffer.offset + len(buffer.data)
    return b"".join([_pack(model, 0), *appended])


def _operator_code(opcode: _Opcode) -> Any:
    code = OP_CODES.get("CUSTOM" if opcode.custom else opcode.name)
    if code is None:
        raise UsageError(f"cannot rewrite a model with {opcode.name}", "Upgrade ai-edge-litert.")
    return fb.OperatorCodeT(
        # Old runtimes read only the one-byte field.
        deprecatedBuiltinCode=min(code, _MAX_DEPRECATED_CODE),
        builtinCode=0 if opcode.old_code_only else code,
        customCode=opcode.name if opcode.custom else None,
        version=opcode.version,
    )


def _subgraph(subgraph: Subgraph, tables: _Tables) -> Any:
    return fb.SubGraphT(
        tensors=[_tensor(tensor, tables) for tensor in subgraph.tensors],
        operators=[_operator(op, tables) for op in subgraph.operators],
        inputs=np.array(subgraph.inputs, np.int32),
        outputs=np.array(subgraph.outputs, np.int32),
        name=subgraph.name or None,
        **subgraph.extra,
    )


def _tensor(tensor: Tensor, tables: _Tables) -> Any:
    if tensor.type not in TYPE_CODES:
        raise UsageError(f"cannot rewrite a model with {tensor.type}", "Upgrade ai-edge-litert.")
    return fb.TensorT(
        name=tensor.name,
        type=TYPE_CODES[tensor.type],
        shape=np.array(tensor.shape, np.int32),
        shapeSignature=_optional_vector(tensor.shape_signature, np.int32),
        buffer=tables.buffer_index(tensor.data),
        quantization=_quantization(tensor.quantization),
        isVariable=tensor.variable,
        **tensor.extra,
    )


def _quantization(quantization: Quantization | None) -> Any:
    if quantization is None:
        return None
    return fb.QuantizationParametersT(
        scale=_optional_vector(quantization.scales, np.float32),
        zeroPoint=_optional_vector(quantization.zero_points, np.int64),
        min=_optional_vector(quantization.min, np.float32),
        max=_optional_vector(quantization.max, np.float32),
        quantizedDimension=quantization.axis,
        detailsType=_union_tag(fb.QuantizationDetails, quantization.details),
        details=quantization.details,
    )


def _operator(op: Operator, tables: _Tables) -> Any:
    # The schema has two unions of options tables, and each table is in one of them.
    first_tag = _union_tag(fb.BuiltinOptions, op.options)
    second_tag = _union_tag(fb.BuiltinOptions2, op.options)
    payload = op.custom_options
    return fb.OperatorT(
        opcodeIndex=tables.opcode_index(op),
        inputs=np.array(op.inputs, np.int32),
        outputs=np.array(op.outputs, np.int32),
        intermediates=_optional_vector(op.intermediates, np.int32),
        builtinOptionsType=first_tag,
        builtinOptions=op.options if first_tag else None,
        builtinOptions2Type=second_tag,
        builtinOptions2=op.options if second_tag else None,
        customOptions=None if payload is None else np.frombuffer(payload, np.uint8),
        **op.extra,
    )


def _signature(signature: Signature) -> Any:
    return fb.SignatureDefT(
        signatureKey=signature.key,
        subgraphIndex=signature.subgraph,
        inputs=[fb.TensorMapT(key, index) for key, index in signature.inputs.items()],
        outputs=[fb.TensorMapT(key, index) for key, index in signature.outputs.items()],
    )


def _union_tag(union: type, member: Any) -> int:
    """The union's code for an object of that class, or 0 if it has none."""
    table_name = type(member).__name__.removesuffix("T")  # The object API adds the T.
    return int(getattr(union, table_name, 0))


def _optional_vector(values: tuple[float, ...] | None, dtype: type) -> Any:
    """An array of the values, or None to leave the field out if there are none."""
    return np.array(values, dtype) if values else None
