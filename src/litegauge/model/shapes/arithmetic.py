"""Shape rules of ops that compute: elementwise ops, layers with weights, pooling and reductions."""

import math

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.schema import fb
from litegauge.model.shapes.rules import (
    RuleTable,
    Shape,
    input_ints,
    input_shape,
    input_shapes,
    positive_axis,
)

COMPARISONS = "EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL"
REDUCTIONS = "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL ARG_MAX ARG_MIN"

RULES = RuleTable()

_LSTM_RECURRENT_TO_OUTPUT_WEIGHTS = 8  # Its position among the inputs.


@RULES.add(
    """ABS ADD_N CAST CEIL COS CUMSUM DEQUANTIZE DYNAMIC_UPDATE_SLICE ELU EXP FAKE_QUANT FLOOR
    GELU HARD_SWISH L2_NORMALIZATION LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGICAL_NOT
    LOGISTIC LOG_SOFTMAX NEG QUANTIZE RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 REVERSE_SEQUENCE
    REVERSE_V2 ROUND RSQRT SIGN SIN SOFTMAX SQRT SQUARE TANH ZEROS_LIKE"""
)
def _like_first_input(op: BoundOp) -> Shape:
    return input_shape(op)


@RULES.add(
    f"""ADD ATAN2 BITWISE_XOR DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL
    POW PRELU RIGHT_SHIFT SELECT_V2 SQUARED_DIFFERENCE SUB {COMPARISONS}"""
)
def _broadcast(op: BoundOp) -> Shape:
    return np.broadcast_shapes(*input_shapes(op))


@RULES.add("SELECT")
def _select(op: BoundOp) -> Shape:
    """The inputs are a condition and two values. Unlike SELECT_V2, it does not broadcast those."""
    return input_shape(op, 1)


@RULES.add("CONV_2D DEPTHWISE_CONV_2D")
def _convolution(op: BoundOp) -> Shape:
    """The filter is (output channels, H, W, depth), or (1, H, W, output channels) if depthwise."""
    batch, height, width, channels = input_shape(op)
    filter_shape = input_shape(op, 1)
    depth = filter_shape[3]
    if op.name == "CONV_2D":
        fits = channels % depth == 0  # A grouped convolution's filter sees some of the channels.
        output_channels = filter_shape[0]
    else:
        fits = depth % channels == 0
        output_channels = depth
    if not fits:
        raise ValueError(f"the filter's last dimension does not suit {channels} channels")
    rows = _window_positions(op, "H", height, filter_shape[1])
    columns = _window_positions(op, "W", width, filter_shape[2])
    return (batch, rows, columns, output_channels)


@RULES.add("CONV_3D")
def _convolution_3d(op: BoundOp) -> Shape:
    """The filter is (D, H, W, input channels, output channels)."""
    batch, *sizes, _ = input_shape(op)
    *taps, _, output_channels = input_shape(op, 1)
    axes = zip("DHW", sizes, taps, strict=True)
    return (batch, *(_window_positions(op, *axis) for axis in axes), output_channels)


@RULES.add("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D")
def _pool(op: BoundOp) -> Shape:
    batch, height, width, channels = input_shape(op)
    rows = _window_positions(op, "H", height, op.option("filterHeight"))
    columns = _window_positions(op, "W", width, op.option("filterWidth"))
    return (batch, rows, columns, channels)


def _window_positions(op: BoundOp, direction: str, size: int, taps: int) -> int:
    """How many places a filter takes along "D", "H" or "W", given the padding and stride."""
    if op.option("padding") == fb.Padding.VALID:
        size -= (taps - 1) * op.option(f"dilation{direction}Factor", 1)
    if size <= 0 or taps <= 0:
        raise ValueError("the filter is empty, or larger than the input")
    stride: int = op.option(f"stride{direction}")
    return -(-size // stride)  # Rounded up.


@RULES.add("TRANSPOSE_CONV")
def _transpose_conv(op: BoundOp) -> Shape:
    """The first input holds the output's shape."""
    return tuple(input_ints(op, 0))


@RULES.add("FULLY_CONNECTED")
def _fully_connected(op: BoundOp) -> Shape:
    units, depth = input_shape(op, 1)
    shape = input_shape(op)
    rows, remainder = divmod(math.prod(shape), depth)
    if remainder:
        raise ValueError(f"the input does not divide into rows of {depth}")
    if op.option("keepNumDims"):
        return (*shape[:-1], units)
    return (rows, units)


@RULES.add("BATCH_MATMUL")
def _batch_matmul(op: BoundOp) -> Shape:
    """The last two axes hold the matrices, which adjX and adjY transpose. The others broadcast."""
    left = input_shape(op, 0)
    right = input_shape(op, 1)
    row_axis, left_inner_axis = (-1, -2) if op.option("adjX") else (-2, -1)
    right_inner_axis, column_axis = (-1, -2) if op.option("adjY") else (-2, -1)
    if left[left_inner_axis] != right[right_inner_axis]:
        raise ValueError("the inner dimensions differ")
    matrix = (left[row_axis], right[column_axis])
    return (*np.broadcast_shapes(left[:-2], right[:-2]), *matrix)


@RULES.add("SVDF")
def _svdf(op: BoundOp) -> Shape:
    """Each output unit sums `rank` filters."""
    batch = input_shape(op)[0]
    filters = input_shape(op, 1)[0]
    return (batch, filters // op.option("rank"))


@RULES.add("UNIDIRECTIONAL_SEQUENCE_LSTM")
def _sequence_lstm(op: BoundOp) -> Shape:
    steps_and_batch = input_shape(op)[:-1]
    output_size = input_shape(op, _LSTM_RECURRENT_TO_OUTPUT_WEIGHTS)[1]
    return (*steps_and_batch, output_size)


@RULES.add("UNIDIRECTIONAL_SEQUENCE_RNN")
def _sequence_rnn(op: BoundOp) -> Shape:
    steps_and_batch = input_shape(op)[:-1]
    units = input_shape(op, 1)[0]
    return (*steps_and_batch, units)


@RULES.add(REDUCTIONS)
def _reduce(op: BoundOp) -> Shape:
    reduced = {positive_axis(axis, len(input_shape(op))) for axis in input_ints(op, 1)}
    shape = input_shape(op)
    if op.option("keepDims"):
        return tuple(1 if axis in reduced else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in reduced)


@RULES.add("TOPK_V2")
def _top_k(op: BoundOp) -> list[Shape]:
    """The outputs are the k largest values along the last axis, and their indices."""
    shape = (*input_shape(op)[:-1], input_ints(op, 1)[0])
    return [shape, shape]


@RULES.add("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def _resize(op: BoundOp) -> Shape:
    """The second input holds the new height and width."""
    shape = input_shape(op)
    return (shape[0], *input_ints(op, 1), shape[3])
