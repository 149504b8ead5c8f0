"""Flatbuffer bytes to a Graph. Weights stay where they are, as views of the bytes.

Below, `raw` and `model` are objects of the schema's generated classes, such as TensorT and ModelT.
"""

import struct
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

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

_MAX_QUOTED_NAME = 80
# Large data may follow the flatbuffer, at an offset. 0 and 1 both mean that it is inside.
_MAX_UNSET_OFFSET = 1
# The fields of each of the schema's classes that go into `extra`.
_EXTRA_FIELDS = {
    fb.TensorT: ("sparsity", "hasRank", "variantTensors", "externalBuffer"),
    fb.OperatorT: ("customOptionsFormat", "mutatingVariableInputs", "debugMetadataIndex"),
    fb.SubGraphT: ("debugMetadataIndex",),
    fb.ModelT: ("externalBufferGroups", "externalBuffers"),
}
_DEFAULT_OBJECTS = {schema_class: schema_class() for schema_class in _EXTRA_FIELDS}

_Buffers: TypeAlias = Sequence[memoryview | None]
_Item = TypeVar("_Item")


class _Damaged(Exception):
    """The bytes parse, but contradict themselves."""


def read_graph(data: memoryview, name: str) -> Graph:
    """Parse a model, or raise a UsageError about `name`. Every index in the result is in range."""
    try:
        root = fb.Model.GetRootAs(data, 0)
        _check_size(root, name)
        return _graph(fb.ModelT.InitFromObj(root), data)
    except UsageError:
        raise  # It is a ValueError, which the last clause would reword.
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
    operators = 0
    tensors = 0
    for index in range(root.SubgraphsLength()):
        subgraph = root.Subgraphs(index)
        # Reach for the last of each, so that a damaged length is reported as damage.
        if subgraph.OperatorsLength():
            subgraph.Operators(subgraph.OperatorsLength() - 1)
        if subgraph.TensorsLength():
            subgraph.Tensors(subgraph.TensorsLength() - 1)
        operators += subgraph.OperatorsLength()
        tensors += subgraph.TensorsLength()
        # Adding the index bounds the number of empty subgraphs too.
        if operators > MAX_OPERATORS or tensors + index > MAX_TENSORS:
            raise UsageError(
                f"{name} has more than {MAX_OPERATORS:,} ops or {MAX_TENSORS:,} tensors, "
                "which is litegauge's limit"
            )


def _graph(model: Any, data: memoryview) -> Graph:
    if not model.subgraphs:
        raise _Damaged("it has no subgraph, so there is nothing to run")
    buffers = [_buffer(raw, data) for raw in model.buffers or ()]
    if not buffers:
        buffers = [None]  # A tensor without data still refers to buffer 0.
    subgraphs = tuple(_subgraph(raw, model, buffers, data) for raw in model.subgraphs)
    graph = Graph(
        subgraphs=subgraphs,
        signatures=tuple(_signature(raw, subgraphs) for raw in model.signatureDefs or ()),
        metadata=tuple(_metadata_entry(raw, buffers) for raw in model.metadata or ()),
        description=_text(model.description),
        version=model.version,
        extra=_extra(model),
    )
    for _, _, op in graph.operators():
        for index in op.subgraphs:
            _checked_item(subgraphs, index, "subgraph")
    return graph


def _buffer(raw: Any, data: memoryview) -> memoryview | None:
    """A buffer's bytes, or None if it is empty."""
    if raw.offset > _MAX_UNSET_OFFSET:
        return _appended_bytes(data, raw.offset, raw.size) or None
    if raw.data is None:
        return None
    return memoryview(raw.data) or None


def _appended_bytes(data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise IndexError(offset + size)
    return data[offset : offset + size]


def _metadata_entry(raw: Any, buffers: _Buffers) -> tuple[str, memoryview]:
    value = _checked_item(buffers, raw.buffer, "buffer")
    return _text(raw.name), value or memoryview(b"")


def _subgraph(raw: Any, model: Any, buffers: _Buffers, data: memoryview) -> Subgraph:
    subgraph = Subgraph(
        tensors=tuple(_tensor(each, buffers) for each in raw.tensors or ()),
        operators=tuple(_operator(each, model, data) for each in raw.operators or ()),
        inputs=_numbers(raw.inputs),
        outputs=_numbers(raw.outputs),
        name=_text(raw.name),
        extra=_extra(raw),
    )
    operands: set[int] = set()
    for op in subgraph.operators:
        operands.update(op.inputs, op.outputs, op.intermediates)
    for index in (*subgraph.inputs, *subgraph.outputs, *(operands - {ABSENT})):
        _checked_item(subgraph.tensors, index, "tensor")
    return subgraph


def _tensor(raw: Any, buffers: _Buffers) -> Tensor:
    name = _text(raw.name)
    for shape in (raw.shape, raw.shapeSignature):
        if shape is not None and len(shape) > MAX_RANK:
            quoted = name[:_MAX_QUOTED_NAME]
            raise _Damaged(f"tensor '{quoted}' has more than {MAX_RANK} dimensions")
    return Tensor(
        name=name,
        type=TYPE_NAMES.get(raw.type, f"type_{raw.type}"),
        shape=_numbers(raw.shape),
        quantization=_quantization(raw.quantization),
        data=_checked_item(buffers, raw.buffer, "buffer"),
        variable=bool(raw.isVariable),
        shape_signature=_numbers(raw.shapeSignature) or None,
        extra=_extra(raw),
    )


def _quantization(raw: Any) -> Quantization | None:
    if raw is None:
        return None
    return Quantization(
        scales=_numbers(raw.scale),
        zero_points=_numbers(raw.zeroPoint),
        axis=raw.quantizedDimension,
        min=_numbers(raw.min),
        max=_numbers(raw.max),
        details=raw.details,
    )


def _operator(raw: Any, model: Any, data: memoryview) -> Operator:
    opcode = _checked_item(model.operatorCodes or (), raw.opcodeIndex, "operator code")
    # Old models fill only the deprecated field, which cannot hold the codes of new ops.
    code = max(opcode.builtinCode, opcode.deprecatedBuiltinCode)
    custom = code == fb.BuiltinOperator.CUSTOM
    payload = raw.customOptions
    if raw.largeCustomOptionsOffset > _MAX_UNSET_OFFSET:
        payload = _appended_bytes(data, raw.largeCustomOptionsOffset, raw.largeCustomOptionsSize)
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
        extra=_extra(raw),
    )


def _signature(raw: Any, subgraphs: tuple[Subgraph, ...]) -> Signature:
    subgraph = _checked_item(subgraphs, raw.subgraphIndex, "subgraph")
    inputs = {_text(each.name): each.tensorIndex for each in raw.inputs or ()}
    outputs = {_text(each.name): each.tensorIndex for each in raw.outputs or ()}
    for index in (*inputs.values(), *outputs.values()):
        _checked_item(subgraph.tensors, index, "tensor")
    return Signature(_text(raw.signatureKey), raw.subgraphIndex, inputs, outputs)


def _checked_item(items: Sequence[_Item], index: int, noun: str) -> _Item:
    if not 0 <= index < len(items):
        raise _Damaged(f"it refers to {noun} {index}, but has only {len(items)}")
    return items[index]


def _extra(raw: Any) -> dict[str, Any]:
    """Those of the object's `_EXTRA_FIELDS` that differ from their defaults."""
    defaults = _DEFAULT_OBJECTS[type(raw)]
    extra = {}
    for name in _EXTRA_FIELDS[type(raw)]:
        value = getattr(raw, name)
        default = getattr(defaults, name)
        # A vector's default is None, and != would compare it element by element.
        if value is not None and (default is None or value != default):
            extra[name] = value
    return extra


def _numbers(vector: Any) -> tuple[Any, ...]:
    return () if vector is None else tuple(vector.tolist())


def _text(raw: bytes | str | None) -> str:
    if isinstance(raw, bytes):
        return raw.decode(errors="replace")
    return raw or ""
