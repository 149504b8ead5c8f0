"""The output shapes and types of common ops, from their inputs and options."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from litegauge.model.graph import Operator, Tensor
from litegauge.model.schema import TYPE_NAMES, fb

Shape: TypeAlias = tuple[int, ...]


class Unknown(Exception):
    """The shape depends on values that exist only at run time."""


class _Call:
    """An op with its operands, as the rules below see it."""

    def __init__(self, op: Operator, inputs: Sequence[Tensor | None]) -> None:
        self.op, self.name, self.option, self.inputs = op, op.name, op.option, inputs

    def shape(self, position: int = 0) -> Shape:
        if (tensor := self.inputs[position]) is None:
            raise ValueError(f"input {position} is missing")
        return tensor.shape

    def ints(self, position: int) -> list[int]:
        tensor = self.inputs[position]
        if tensor is None or tensor.data is None or tensor.count > 4096:
            raise Unknown
        return [int(value) for value in tensor.values.ravel()]

    def axis(self, axis: int, position: int = 0, extra: int = 0) -> int:
        return range(len(self.shape(position)) + extra)[axis]


_Rule: TypeAlias = Callable[[_Call], Shape | list[Shape]]
_RULES: dict[str, _Rule] = {}


def _rule(ops: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(ops.split(), rule))
        return rule

    return register


def _put(shape: Shape, axis: int, *sizes: int) -> Shape:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


COMPARISONS = "EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL"
REDUCTIONS = "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL ARG_MAX ARG_MIN"
_RULES.update(
    dict.fromkeys(
        """ABS ADD_N CAST CEIL COS CUMSUM DEQUANTIZE DYNAMIC_UPDATE_SLICE ELU EXP FAKE_QUANT FLOOR
        GELU HARD_SWISH L2_NORMALIZATION LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGICAL_NOT
        LOGISTIC LOG_SOFTMAX NEG QUANTIZE RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 REVERSE_SEQUENCE
        REVERSE_V2 ROUND RSQRT SIGN SIN SOFTMAX SQRT SQUARE TANH ZEROS_LIKE""".split(),  # noqa: SIM905
        _Call.shape,
    )
)
_RULES.update(
    {
        "ASSIGN_VARIABLE": lambda c: [],
        "CALL_ONCE": lambda c: [],
        "VAR_HANDLE": lambda c: (),
        "RANK": lambda c: (),
        "SELECT": lambda c: c.shape(1),
        "SHAPE": lambda c: (len(c.shape()),),
        "FILL": lambda c: tuple(c.ints(0)),
        "BROADCAST_TO": lambda c: tuple(c.ints(1)),
        "TRANSPOSE_CONV": lambda c: tuple(c.ints(0)),
        "TRANSPOSE": lambda c: tuple(c.shape()[axis] for axis in c.ints(1)),
        "TILE": lambda c: tuple(n * k for n, k in zip(c.shape(), c.ints(1), strict=True)),
        "EMBEDDING_LOOKUP": lambda c: (*c.shape(0), *c.shape(1)[1:]),
        "GATHER_ND": lambda c: (*c.shape(1)[:-1], *c.shape(0)[c.shape(1)[-1] :]),
        "TOPK_V2": lambda c: [(*c.shape()[:-1], c.ints(1)[0])] * 2,
        "SVDF": lambda c: (c.shape()[0], c.shape(1)[0] // c.option("rank")),
        "UNIDIRECTIONAL_SEQUENCE_LSTM": lambda c: (*c.shape()[:-1], c.shape(8)[1]),
        "WHILE": lambda c: [c.shape(i) for i in range(len(c.inputs))],
    }
)


@_rule(
    f"""ADD ATAN2 BITWISE_XOR DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL
    POW PRELU RIGHT_SHIFT SELECT_V2 SQUARED_DIFFERENCE SUB {COMPARISONS}"""
)
def _broadcast(c: _Call) -> Shape:
    return np.broadcast_shapes(*(c.shape(i) for i in range(len(c.inputs))))


@_rule("CONV_2D DEPTHWISE_CONV_2D AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D")
def _window(c: _Call) -> Shape:
    batch, height, width, channels = c.shape()
    if "POOL" in c.name:
        kernel = c.option("filterHeight"), c.option("filterWidth")
    else:
        kernel = c.shape(1)[1], c.shape(1)[2]
        depth = c.shape(1)[3]
        if channels % depth if c.name == "CONV_2D" else depth % channels:
            raise ValueError(f"the filter's last dimension does not suit {channels} channels")
        channels = c.shape(1)[0] if c.name == "CONV_2D" else depth
    sizes = []
    for size, taps, side in zip((height, width), kernel, "HW", strict=True):
        if c.option("padding") == fb.Padding.VALID:
            size -= (taps - 1) * c.option(f"dilation{side}Factor", 1)
        if size <= 0 or taps <= 0:
            raise ValueError("the filter is empty, or larger than the input")
        sizes.append(-(-size // c.option(f"stride{side}")))
    return (batch, *sizes, channels)


@_rule("FULLY_CONNECTED")
def _fully_connected(c: _Call) -> Shape:
    units, depth = c.shape(1)
    if math.prod(c.shape()) % depth:
        raise ValueError(f"the input does not divide into rows of {depth}")
    if c.option("keepNumDims"):
        return (*c.shape()[:-1], units)
    return (math.prod(c.shape()) // depth, units)


@_rule("BATCH_MATMUL")
def _batch_matmul(c: _Call) -> Shape:
    left, right = c.shape(0), c.shape(1)
    if left[-2 if c.option("adjX") else -1] != right[-1 if c.option("adjY") else -2]:
        raise ValueError("the inner dimensions differ")
    rows, columns = left[-1 if c.option("adjX") else -2], right[-2 if c.option("adjY") else -1]
    return (*np.broadcast_shapes(left[:-2], right[:-2]), rows, columns)


@_rule(REDUCTIONS)
def _reduce(c: _Call) -> Shape:
    axes = {c.axis(axis) for axis in c.ints(1)}
    keep = c.option("keepDims")
    return tuple(1 if i in axes else n for i, n in enumerate(c.shape()) if keep or i not in axes)


@_rule("RESHAPE")
def _reshape(c: _Call) -> Shape:
    given = len(c.inputs) > 1 and c.inputs[1] is not None and len(c.shape(1)) == 1
    shape = c.ints(1) if given else [int(n) for n in c.option("newShape", ())]
    count = math.prod(c.shape())
    if -1 in shape:
        shape[shape.index(-1)] = count // -math.prod(shape)
    if math.prod(shape) != count:
        raise ValueError(f"{count} elements do not fill shape {shape}")
    return tuple(shape)


@_rule("SQUEEZE")
def _squeeze(c: _Call) -> Shape:
    axes = {c.axis(int(axis)) for axis in c.option("squeezeDims", ())}
    return tuple(n for i, n in enumerate(c.shape()) if n != 1 or (axes and i not in axes))


@_rule("EXPAND_DIMS PACK")
def _new_axis(c: _Call) -> Shape:
    packs = c.name == "PACK"
    axis = c.axis(c.option("axis") if packs else c.ints(1)[0], extra=1)
    return (*c.shape()[:axis], len(c.inputs) if packs else 1, *c.shape()[axis:])


@_rule("UNPACK")
def _unpack(c: _Call) -> list[Shape]:
    axis = c.axis(c.option("axis"))
    return [_put(c.shape(), axis)] * min(c.shape()[axis], 4096)


@_rule("CONCATENATION")
def _concatenation(c: _Call) -> Shape:
    axis = c.axis(c.option("axis"))
    if len({_put(c.shape(i), axis) for i in range(len(c.inputs))}) > 1:
        raise ValueError("the inputs differ on another axis")
    return _put(c.shape(), axis, sum(c.shape(i)[axis] for i in range(len(c.inputs))))


@_rule("SPLIT")
def _split(c: _Call) -> list[Shape]:
    axis, parts = c.axis(c.ints(0)[0], 1), c.option("numSplits")
    if c.shape(1)[axis] % parts:
        raise ValueError(f"{c.shape(1)[axis]} does not divide into {parts} parts")
    return [_put(c.shape(1), axis, c.shape(1)[axis] // parts)] * min(parts, 4096)


@_rule("SPLIT_V")
def _split_v(c: _Call) -> list[Shape]:
    sizes, axis = c.ints(1), c.axis(c.ints(2)[0])
    rest = c.shape()[axis] - sum(sizes) - 1
    return [_put(c.shape(), axis, rest if size == -1 else size) for size in sizes]


@_rule("PAD PADV2 MIRROR_PAD")
def _pad(c: _Call) -> Shape:
    pads = c.ints(1)
    return tuple(map(sum, zip(c.shape(), pads[::2], pads[1::2], strict=True)))


@_rule("SLICE")
def _slice(c: _Call) -> Shape:
    sides = zip(c.shape(), c.ints(1), c.ints(2), strict=True)
    return tuple(n - begin if size == -1 else size for n, begin, size in sides)


def strided_index(op: Operator, *operands: Sequence[int]) -> tuple[Any, ...]:
    """STRIDED_SLICE's begin, end and strides as a numpy index, whose rules are the op's."""
    index: list[Any] = []
    for i, (begin, end, step) in enumerate(zip(*operands, strict=True)):
        masks = ("begin", "end", "ellipsis", "newAxis", "shrinkAxis")
        no_begin, no_end, ellipsis, new, shrink = (op.option(f"{m}Mask") >> i & 1 for m in masks)
        stop = None if no_end else begin + end if op.option("offset") else end
        span = slice(None if no_begin else begin, stop, step)
        single = 0 if no_begin else begin
        index.append(... if ellipsis else None if new else single if shrink else span)
    return tuple(index)


@_rule("STRIDED_SLICE")
def _strided_slice(c: _Call) -> Shape:
    index = strided_index(c.op, c.ints(1), c.ints(2), c.ints(3))
    return tuple(np.broadcast_to(np.False_, c.shape())[index].shape)  # The view takes no memory.


@_rule("GATHER")
def _gather(c: _Call) -> Shape:
    return _put(c.shape(), c.axis(c.option("axis")), *c.shape(1)[c.option("batchDims") :])


@_rule("ONE_HOT")
def _one_hot(c: _Call) -> Shape:
    axis = c.axis(c.option("axis"), extra=1)
    return (*c.shape()[:axis], c.ints(1)[0], *c.shape()[axis:])


@_rule("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def _resize(c: _Call) -> Shape:
    return (c.shape()[0], *c.ints(1), c.shape()[3])


@_rule("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def _depth(c: _Call) -> Shape:
    (batch, height, width, depth), block = c.shape(), c.option("blockSize")
    if c.name == "SPACE_TO_DEPTH":
        return (batch, height // block, width // block, depth * block * block)
    return (batch, height * block, width * block, depth // (block * block))


@_rule("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def _batch(c: _Call) -> Shape:
    shape, blocks, edges = c.shape(), c.ints(1), c.ints(2)
    sides = zip(shape[1:], blocks, edges[::2], edges[1::2], strict=False)
    rest = shape[1 + len(blocks) :]
    if c.name == "SPACE_TO_BATCH_ND":
        return (shape[0] * math.prod(blocks), *((n + a + b) // k for n, k, a, b in sides), *rest)
    return (shape[0] // math.prod(blocks), *(n * k - a - b for n, k, a, b in sides), *rest)


def output_shapes(op: Operator, inputs: Sequence[Tensor | None]) -> list[Shape] | None:
    """One shape per output, or None if unknown. Raises ValueError for operands that do not fit."""
    if op.custom or op.name not in _RULES:
        return None
    try:
        shapes = _RULES[op.name](_Call(op, inputs))
    except Unknown:
        return None
    except (IndexError, ZeroDivisionError, TypeError, OverflowError):
        raise ValueError("an input, a dimension or an option is missing or zero") from None
    return shapes if isinstance(shapes, list) else [shapes]


# The input whose type an op's output takes, where that is not the first.
_DATA_INPUT = dict.fromkeys(("EMBEDDING_LOOKUP", "FILL", "SELECT", "SELECT_V2", "SPLIT"), 1)
_DATA_INPUT |= {"TRANSPOSE_CONV": 2, "ONE_HOT": 2}


def data_input(op: Operator) -> int:
    """The position of the input that carries the data, as opposed to shapes or indices."""
    return _DATA_INPUT.get(op.name, 0)


def fixed_type(op: Operator, position: int) -> str | None:
    """An output's type where the op or its options decide it, not the data input."""
    if op.name in COMPARISONS.split():
        return "bool"
    for option in ("outputType", "outType", "outDataType"):
        if hasattr(op.options, option):
            return TYPE_NAMES.get(op.option(option))
    if (op.name, position) == ("TOPK_V2", 1):
        return "int32"
    return {"DEQUANTIZE": "float32", "RANK": "int32", "VAR_HANDLE": "resource"}.get(op.name)
