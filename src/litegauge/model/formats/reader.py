"""Flatbuffer bytes to a Graph. Weights stay where they are, as views of the bytes."""

import struct
from typing import Any

from litegauge.errors import UsageError
from litegauge.model.graph import (
    ABSENT,
    Graph,
    Operator,
    Quantization,
    Signature,
    Subgraph,
    Tensor,
)
from litegauge.model.schema import OP_NAMES, TYPE_NAMES, fb

MAX_OPERATORS = 100_000
MAX_TENSORS = 500_000
MAX_RANK = 32

_TENSOR_EXTRA = ("sparsity", "hasRank", "variantTensors", "externalBuffer")
_OPERATOR_EXTRA = ("customOptionsFormat", "mutatingVariableInputs", "debugMetadataIndex")
_MODEL_EXTRA = ("externalBufferGroups", "externalBuffers")
_BLANK = {kind: kind() for kind in (fb.TensorT, fb.OperatorT, fb.SubGraphT, fb.ModelT)}


class _Damaged(Exception):
    """The bytes parse, but contradict themselves."""


def read_graph(data: memoryview, name: str) -> Graph:
    """Parse a model. Every index in the result is in range."""
    try:
        root = fb.Model.GetRootAs(data, 0)
        _check_size(root, name)
        return _graph(fb.ModelT.InitFromObj(root), data)
    except UsageError:
        raise
    except _Damaged as error:
        raise UsageError(f"{name} is damaged: {error}", "Export or copy it again.") from None
    except (struct.error, ValueError, TypeError, IndexError, OverflowError, AttributeError):
        # The generated accessors check nothing: these are their ways to run off the end.
        raise UsageError(
            f"{name} is cut off or damaged: it refers to data outside its {len(data):,} bytes",
            "Download or copy it again, and compare the sizes.",
        ) from None


def _check_size(root: Any, name: str) -> None:
    """Count before unpacking, so that a model past a limit is refused at once."""
    operators = tensors = 0
    for index in range(root.SubgraphsLength()):
        subgraph = root.Subgraphs(index)
        # Reach for the last of each, so that a damaged length is reported as damage.
        if count := subgraph.OperatorsLength():
            operators += count
            subgraph.Operators(count - 1)
        if count := subgraph.TensorsLength():
            tensors += count
            subgraph.Tensors(count - 1)
        if operators > MAX_OPERATORS or tensors + index > MAX_TENSORS:
            raise UsageError(
                f"{name} has more than {MAX_OPERATORS:,} ops or {MAX_TENSORS:,} tensors, "
                "which is litegauge's limit"
            )


def _graph(model: Any, data: memoryview) -> Graph:
    if not model.subgraphs:
        raise _Damaged("it has no subgraph, so there is nothing to run")
    buffers = [_buffer(buffer, data) for buffer in model.buffers or ()] or [None]
    subgraphs = tuple(_subgraph(each, model, buffers, data) for each in model.subgraphs)
    graph = Graph(
        subgraphs=subgraphs,
        signatures=tuple(_signature(each, subgraphs) for each in model.signatureDefs or ()),
        metadata=tuple(
            (_text(entry.name), _at(buffers, entry.buffer, "buffer") or memoryview(b""))
            for entry in model.metadata or ()
        ),
        description=_text(model.description),
        version=model.version,
        extra=_extra(model, _MODEL_EXTRA),
    )
    for _, _, op in graph.operators():
        for index in op.subgraphs:
            _at(subgraphs, index, "subgraph")
    return graph


def _buffer(buffer: Any, data: memoryview) -> memoryview | None:
    if buffer.offset > 1:  # 0 and 1 both mean that the data is inside the flatbuffer.
        return _outside(data, buffer.offset, buffer.size) or None
    return None if buffer.data is None else memoryview(buffer.data) or None


def _outside(data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise IndexError(offset + size)
    return data[offset : offset + size]


def _subgraph(raw: Any, model: Any, buffers: list[memoryview | None], data: memoryview) -> Subgraph:
    tensors = tuple(_tensor(each, buffers) for each in raw.tensors or ())
    operators = tuple(_operator(each, model, data) for each in raw.operators or ())
    inputs, outputs = _numbers(raw.inputs), _numbers(raw.outputs)
    used = {i for op in operators for i in (*op.inputs, *op.outputs, *op.intermediates)}
    for index in (*inputs, *outputs, *(used - {ABSENT})):
        _at(tensors, index, "tensor")
    extra = _extra(raw, ("debugMetadataIndex",))
    return Subgraph(tensors, operators, inputs, outputs, _text(raw.name), extra)


def _tensor(raw: Any, buffers: list[memoryview | None]) -> Tensor:
    if any(each is not None and len(each) > MAX_RANK for each in (raw.shape, raw.shapeSignature)):
        raise _Damaged(f"tensor '{_text(raw.name)[:80]}' has more than {MAX_RANK} dimensions")
    q = raw.quantization
    return Tensor(
        name=_text(raw.name),
        type=TYPE_NAMES.get(raw.type, f"type_{raw.type}"),
        shape=_numbers(raw.shape),
        quantization=q
        and Quantization(
            _numbers(q.scale),
            _numbers(q.zeroPoint),
            q.quantizedDimension,
            _numbers(q.min),
            _numbers(q.max),
            q.details,
        ),
        data=_at(buffers, raw.buffer, "buffer"),
        variable=bool(raw.isVariable),
        shape_signature=_numbers(raw.shapeSignature) or None,
        extra=_extra(raw, _TENSOR_EXTRA),
    )


def _operator(raw: Any, model: Any, data: memoryview) -> Operator:
    opcode = _at(model.operatorCodes or (), raw.opcodeIndex, "operator code")
    code = max(opcode.builtinCode, opcode.deprecatedBuiltinCode)
    custom = code == fb.BuiltinOperator.CUSTOM
    payload = raw.customOptions
    if raw.largeCustomOptionsOffset > 1:
        payload = _outside(data, raw.largeCustomOptionsOffset, raw.largeCustomOptionsSize)
    return Operator(
        name=_text(opcode.customCode) if custom else OP_NAMES.get(code, f"BUILTIN_{code}"),
        inputs=_numbers(raw.inputs),
        outputs=_numbers(raw.outputs),
        options=raw.builtinOptions or raw.builtinOptions2,
        custom=custom,
        custom_options=None if payload is None else bytes(payload),
        version=opcode.version,
        intermediates=_numbers(raw.intermediates),
        old_code_only=opcode.builtinCode != code,
        extra=_extra(raw, _OPERATOR_EXTRA),
    )


def _signature(raw: Any, subgraphs: tuple[Subgraph, ...]) -> Signature:
    tensors = _at(subgraphs, raw.subgraphIndex, "subgraph").tensors
    inputs, outputs = (
        {_text(each.name): each.tensorIndex for each in side or ()}
        for side in (raw.inputs, raw.outputs)
    )
    for index in (*inputs.values(), *outputs.values()):
        _at(tensors, index, "tensor")
    return Signature(_text(raw.signatureKey), raw.subgraphIndex, inputs, outputs)


def _at(items: Any, index: int, what: str) -> Any:
    if not 0 <= index < len(items):
        raise _Damaged(f"it refers to {what} {index}, but has only {len(items)}")
    return items[index]


def _extra(raw: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """The named fields that differ from their defaults."""
    blank = _BLANK[type(raw)]
    return {
        name: value
        for name in names
        if (value := getattr(raw, name)) is not None
        and (getattr(blank, name) is None or value != getattr(blank, name))
    }


def _numbers(vector: Any) -> tuple[Any, ...]:
    return () if vector is None else tuple(vector.tolist())


def _text(raw: bytes | str | None) -> str:
    return raw.decode(errors="replace") if isinstance(raw, bytes) else raw or ""
