"""A Graph to flatbuffer bytes that both runtimes accept."""

from typing import Any

import flatbuffers
import numpy as np

from litegauge.errors import UsageError
from litegauge.model.graph import Graph, Operator, Quantization, Signature, Subgraph, Tensor
from litegauge.model.schema import IDENTIFIER, OP_CODES, TYPE_CODES, fb

ALIGNMENT = 16
# A flatbuffer's offsets stop at 2 GiB. Past this much, weights go after the flatbuffer.
MAX_INLINE_BYTES = 1536 * 2**20


class _Buffer:
    """Stands in for the schema's BufferT, which does not align its data."""

    def __init__(self, data: memoryview | None) -> None:
        self.data = data
        self.offset = 0

    def Pack(self, builder: Any) -> Any:
        # LiteRT rejects a zero-length vector, so an empty buffer has none.
        inline = bool(self.data) and not self.offset
        if self.data and inline:
            builder.Prep(ALIGNMENT, len(self.data))
            vector = builder.CreateNumpyVector(np.frombuffer(self.data, np.uint8))
        fb.BufferStart(builder)
        if inline:
            fb.BufferAddData(builder, vector)
        elif self.data:
            fb.BufferAddOffset(builder, self.offset)
            fb.BufferAddSize(builder, len(self.data))
        return fb.BufferEnd(builder)


class _Tables:
    """The buffers and operator codes that the graph uses, each stored once."""

    def __init__(self) -> None:
        self.buffers = [_Buffer(None)]
        self.codes: dict[tuple[str, bool, int, bool], int] = {}
        self._seen: dict[int, int] = {}

    def buffer(self, data: memoryview | None) -> int:
        if data is None:
            return 0
        if id(data) not in self._seen:
            self._seen[id(data)] = len(self.buffers)
            self.buffers.append(_Buffer(data))
        return self._seen[id(data)]

    def code(self, op: Operator) -> int:
        key = (op.name, op.custom, op.version, op.old_code_only)
        return self.codes.setdefault(key, len(self.codes))


def write_graph(graph: Graph) -> bytes:
    tables = _Tables()
    model = fb.ModelT(
        version=graph.version,
        description=graph.description or None,
        subgraphs=[_subgraph(each, tables) for each in graph.subgraphs],
        signatureDefs=[_signature(each) for each in graph.signatures] or None,
        metadata=[fb.MetadataT(name, tables.buffer(data)) for name, data in graph.metadata] or None,
        **graph.extra,
    )
    model.operatorCodes = [_code(*key) for key in tables.codes]
    model.buffers = tables.buffers
    filled = [(buffer, buffer.data) for buffer in tables.buffers if buffer.data]
    weight_bytes = sum(len(data) for _, data in filled)
    if weight_bytes <= MAX_INLINE_BYTES:
        return _pack(model, weight_bytes)
    # An offset takes eight bytes whatever its value, so a first pass finds where weights start.
    for buffer, _ in filled:
        buffer.offset = 1
    position = len(_pack(model, 0))
    parts: list[bytes | memoryview] = []
    for buffer, data in filled:
        padding = -position % ALIGNMENT
        buffer.offset = position + padding
        parts += [bytes(padding), data]
        position = buffer.offset + len(data)
    return b"".join([_pack(model, 0), *parts])


def _pack(model: Any, weight_bytes: int) -> bytes:
    builder = flatbuffers.Builder(weight_bytes + 4096)
    try:
        builder.Finish(model.Pack(builder), file_identifier=IDENTIFIER)
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"a value does not fit its field of the model format: {error}") from None
    return bytes(builder.Output())


def _code(name: str, custom: bool, version: int, old_code_only: bool) -> Any:
    code = OP_CODES.get("CUSTOM" if custom else name)
    if code is None:
        raise UsageError(f"cannot rewrite a model with {name}", "Upgrade ai-edge-litert.")
    return fb.OperatorCodeT(
        # Old runtimes read only the one-byte field.
        deprecatedBuiltinCode=min(code, 127),
        builtinCode=0 if old_code_only else code,
        customCode=name if custom else None,
        version=version,
    )


def _subgraph(subgraph: Subgraph, tables: _Tables) -> Any:
    return fb.SubGraphT(
        tensors=[_tensor(each, tables) for each in subgraph.tensors],
        operators=[_operator(each, tables) for each in subgraph.operators],
        inputs=_ints(subgraph.inputs),
        outputs=_ints(subgraph.outputs),
        name=subgraph.name or None,
        **subgraph.extra,
    )


def _tensor(tensor: Tensor, tables: _Tables) -> Any:
    if tensor.type not in TYPE_CODES:
        raise UsageError(f"cannot rewrite a model with {tensor.type}", "Upgrade ai-edge-litert.")
    return fb.TensorT(
        name=tensor.name,
        type=TYPE_CODES[tensor.type],
        shape=_ints(tensor.shape),
        shapeSignature=_ints(tensor.shape_signature) if tensor.shape_signature else None,
        buffer=tables.buffer(tensor.data),
        quantization=tensor.quantization and _quantization(tensor.quantization),
        isVariable=tensor.variable,
        **tensor.extra,
    )


def _quantization(q: Quantization) -> Any:
    return fb.QuantizationParametersT(
        scale=np.array(q.scales, np.float32) if q.scales else None,
        zeroPoint=np.array(q.zero_points, np.int64) if q.zero_points else None,
        min=np.array(q.min, np.float32) if q.min else None,
        max=np.array(q.max, np.float32) if q.max else None,
        quantizedDimension=q.axis,
        detailsType=_union_tag(fb.QuantizationDetails, q.details),
        details=q.details,
    )


def _operator(op: Operator, tables: _Tables) -> Any:
    first, second = (_union_tag(u, op.options) for u in (fb.BuiltinOptions, fb.BuiltinOptions2))
    payload = op.custom_options
    return fb.OperatorT(
        opcodeIndex=tables.code(op),
        inputs=_ints(op.inputs),
        outputs=_ints(op.outputs),
        intermediates=_ints(op.intermediates) if op.intermediates else None,
        builtinOptionsType=first,
        builtinOptions=op.options if first else None,
        builtinOptions2Type=second,
        builtinOptions2=op.options if second else None,
        customOptions=None if payload is None else np.frombuffer(payload, np.uint8),
        **op.extra,
    )


def _signature(signature: Signature) -> Any:
    return fb.SignatureDefT(
        signatureKey=signature.key,
        subgraphIndex=signature.subgraph,
        inputs=[fb.TensorMapT(*pair) for pair in signature.inputs.items()],
        outputs=[fb.TensorMapT(*pair) for pair in signature.outputs.items()],
    )


def _union_tag(union: type, member: Any) -> int:
    """A union names each member after its class, less the object API's trailing T."""
    return int(getattr(union, type(member).__name__[:-1], 0))


def _ints(values: tuple[int, ...]) -> Any:
    return np.array(values, np.int32)
