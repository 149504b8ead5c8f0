"""An op's operands as tensors: placeholders, and constants that suit the op's other inputs."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes, shapes
from litegauge.model.builder import constants
from litegauge.model.builder.node import Node, Operand
from litegauge.model.graph import DYNAMIC, Tensor
from litegauge.model.quantize import scale_and_zero_point, symmetric_scale


class _WeightedOp(NamedTuple):
    """Where an op with weights has its other inputs, and its weights their output channels."""

    data_position: int
    bias_position: int
    channel_axis: int


_WEIGHTS_POSITION = 1
_WEIGHTED_OPS = {
    "CONV_2D": _WeightedOp(data_position=0, bias_position=2, channel_axis=0),
    "DEPTHWISE_CONV_2D": _WeightedOp(data_position=0, bias_position=2, channel_axis=3),
    "FULLY_CONNECTED": _WeightedOp(data_position=0, bias_position=2, channel_axis=0),
    "TRANSPOSE_CONV": _WeightedOp(data_position=2, bias_position=3, channel_axis=0),
}
# Ops whose inputs all have one type, so that `x + 1` works on floats.
_ONE_TYPE_OPS = (
    "ADD SUB MUL DIV MAXIMUM MINIMUM POW PRELU FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE ADD_N ATAN2 "
    f"RIGHT_SHIFT BITWISE_XOR RANGE CONCATENATION PACK BATCH_MATMUL {shapes.COMPARISONS}"
).split()
# Ops in which only the inputs at these positions share a type.
_ONE_TYPE_PAIRS = {
    "PADV2": (0, 2),
    "SELECT": (1, 2),
    "SELECT_V2": (1, 2),
    "DYNAMIC_UPDATE_SLICE": (0, 1),
}
# Ops whose inputs of one type must share a scale and a zero point too.
_NO_RESCALING = ("MAXIMUM", "MINIMUM", "CONCATENATION", "PACK", *_ONE_TYPE_PAIRS)
_MAX_DIMENSION = 2**31 - 1
_MIN_UINT8_WEIGHT_RANGE = 1e-6  # All-zero weights need a range too.


def placeholder(
    shape: Sequence[int],
    dtype: object = "float32",
    *,
    scale: ArrayLike | None = None,
    zero_point: ArrayLike = 0,
    name: str = "",
) -> Tensor:
    """Describe a tensor without data, for an op's `outputs` or `intermediates`.

    Args:
        shape: Its dimensions. One of -1 is dynamic, and is stored as 1.
        dtype: Its element type, as a name or a numpy type.
        scale: The real size of one step, if it is quantized.
        zero_point: The stored value that means 0. It counts only beside `scale`.
        name: Its name. By default the builder names it.

    Returns:
        The Tensor.

    Raises:
        UsageError: The shape, type or scale is not valid.
    """
    if np.ndim(shape) != 1 or not all(map(_is_dimension, shape)):
        hint = "Give whole numbers such as (1, 8), with -1 for a dynamic dimension."
        raise UsageError(f"{shape} is not a shape", hint)
    return Tensor(
        name=name,
        type=dtypes.type_name(dtype),
        shape=tuple(1 if size == DYNAMIC else int(size) for size in shape),
        quantization=constants.quantization(scale, zero_point),
        shape_signature=tuple(shape) if DYNAMIC in shape else None,
    )


def as_tensors(op: str, inputs: Sequence[Operand]) -> list[Tensor | None]:
    """The tensor of each input, and of a missing bias. Plain values become suitable constants."""
    operands: list[Any] = [each.tensor if isinstance(each, Node) else each for each in inputs]
    if op in _WEIGHTED_OPS:
        operands = _with_weights_and_bias(op, operands)
    one_type = _one_type_positions(op, len(operands))
    peers = [operands[position] for position in one_type]
    peer = next((each for each in peers if isinstance(each, Tensor)), None)
    tensors = []
    for position, operand in enumerate(operands):
        if operand is None or isinstance(operand, Tensor):
            tensors.append(operand)
        elif peer is not None and position in one_type:
            tensors.append(_constant_like(peer, operand, op))
        else:
            tensors.append(_plain_constant(operand))
    return tensors


def _is_dimension(size: object) -> bool:
    return isinstance(size, int | np.integer) and DYNAMIC <= int(size) <= _MAX_DIMENSION


def _one_type_positions(op: str, input_count: int) -> Collection[int]:
    """The positions of the inputs that must have the same type."""
    if op in _ONE_TYPE_OPS:
        return range(input_count)
    return [position for position in _ONE_TYPE_PAIRS.get(op, ()) if position < input_count]


def _plain_constant(values: ArrayLike) -> Tensor:
    is_float64 = np.asarray(values).dtype == np.float64
    return constants.tensor(values, "float32" if is_float64 else None)


def _constant_like(peer: Tensor, values: ArrayLike, op: str) -> Tensor:
    """A constant of the type of `peer`, another input of the op, and quantized if that is."""
    array = np.asarray(values)
    if not peer.quantized:
        return constants.tensor(values, peer.type)
    is_already_quantized = isinstance(values, np.ndarray) and array.dtype.name == peer.type
    if is_already_quantized:
        return constants.tensor(values, scale=peer.scale, zero_point=peer.zero_point)
    low = float(array.min(initial=0))
    high = float(array.max(initial=0))
    if op in _NO_RESCALING or low == high:  # Any scale holds zeros, but not every kernel takes 1.
        return constants.quantized(array, peer.scale, peer.zero_point, peer.type)
    if peer.type == "int16" or op == "BATCH_MATMUL":
        return constants.quantized(array, symmetric_scale(low, high, peer.type), 0, peer.type)
    scale, zero_point = scale_and_zero_point(low, high, peer.type)
    return constants.quantized(array, scale, zero_point, peer.type)


def _with_weights_and_bias(op: str, given: list[Any]) -> list[Any]:
    """The inputs of an op with weights, with its weights and its bias as tensors."""
    data_position, bias_position, channel_axis = _WEIGHTED_OPS[op]
    has_weights = len(given) >= bias_position and given[_WEIGHTS_POSITION] is not None
    if not has_weights or not isinstance(given[data_position], Tensor):
        raise UsageError(f"{op} needs its input at position {data_position} and its weights at 1")
    operands = list(given)
    data = operands[data_position]
    scale_axis = None if op == "FULLY_CONNECTED" else channel_axis
    weights = _as_weights(operands[_WEIGHTS_POSITION], data, scale_axis)
    operands[_WEIGHTS_POSITION] = weights
    if len(operands) == bias_position and len(weights.shape) > channel_axis:
        # LiteRT's convolutions refuse to run without a bias. An explicit None leaves it out.
        operands.append(np.zeros(weights.shape[channel_axis]))
    if len(operands) > bias_position:
        operands[bias_position] = _as_bias(operands[bias_position], data, weights)
    return operands


def _as_weights(values: Any, data: Tensor, scale_axis: int | None) -> Tensor:
    if isinstance(values, Tensor):
        return values
    if not data.quantized:
        return constants.tensor(values, data.type)
    if data.type == "uint8":
        low = min(0.0, np.min(values))
        high = max(_MIN_UINT8_WEIGHT_RANGE, np.max(values))
        scale, zero_point = scale_and_zero_point(low, high, "uint8")
        return constants.quantized(values, scale, zero_point, "uint8")
    return constants.weights(values, axis=scale_axis)


def _as_bias(values: Any, data: Tensor, weights: Tensor) -> Tensor | None:
    if values is None or isinstance(values, Tensor):
        return values
    if not data.quantized:
        return constants.tensor(values, data.type)
    bias_type = "int64" if data.type == "int16" else "int32"
    return constants.bias(values, data.scale, weights, bias_type)
