"""Which ops can compute a band of their output, and from which parts of their inputs."""

from typing import NamedTuple

from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.regions.windows import Border, Window
from litegauge.model.graph import DYNAMIC, Tensor
from litegauge.model.schema import fb

# Axes count from the last, as broadcasting does.
ROWS = -3
COLUMNS = -2
CHANNELS = -1
AXIS_NAMES = {ROWS: "rows", COLUMNS: "columns", CHANNELS: "channels"}

CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
_POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D")
# DIV and RSQRT are left out: they fail on some values, which a band's wrong rows could hold.
_ELEMENTWISE = (
    *("ADD", "MAXIMUM", "MINIMUM", "MUL", "PRELU", "SQUARED_DIFFERENCE", "SUB"),
    *("ELU", "HARD_SWISH", "LEAKY_RELU", "LOGISTIC", "RELU", "RELU6", "TANH"),
    *("ABS", "DEQUANTIZE", "EXP", "NEG", "QUANTIZE", "SQRT", "SQUARE"),
)
_IMAGE_RANK = 4
# What TFLite Micro's STRIDED_SLICE, PAD and CONCATENATION all take, of the types of activations.
_COPYABLE_TYPES = ("float32", "int8", "int16")
_CUTTABLE_CONSTANT_TYPES = (*_COPYABLE_TYPES, "int32", "int64")


class Cut(NamedTuple):
    """How an op computes a band."""

    window: Window | Border
    # For each input of which it reads only a band: its position, and the axis that is cut.
    # It reads the other inputs whole.
    axes: dict[int, int]


def cut_of(op: PlacedOp, axis: int) -> Cut | None:
    """How to cut an op along an axis of its output, or None if that cannot be done."""
    if op.op.custom or len(op.op.outputs) != 1 or op.computed_shape is not None:
        return None
    source = op.optional(0)
    if source is None or not op.outputs or op.output.constant or not _is_copyable(op.output):
        return None
    if len(op.output.shape) != _IMAGE_RANK and op.name != "MEAN":
        return None
    cut = _rule(op, source, axis)
    if cut is None or not cut.axes:
        return None
    for position in cut.axes:
        tensor = op.input(position)
        if not (_is_cuttable_constant(tensor) if tensor.constant else _is_copyable(tensor)):
            return None
    return cut


def sliding_window(op: PlacedOp, axis: int) -> Window:
    """The window of a convolution or a pool, along its rows or its columns."""
    letter, word = ("H", "Height") if axis == ROWS else ("W", "Width")
    if op.name in _POOLS:
        size = op.option(f"filter{word}")
    else:
        size = (op.weights.shape[axis] - 1) * op.option(f"dilation{letter}Factor", 1) + 1
    is_same = op.option("padding") == fb.Padding.SAME
    return Window(op.input(0).shape[axis], size, op.option(f"stride{letter}"), is_same)


def _rule(op: PlacedOp, source: Tensor, axis: int) -> Cut | None:
    if op.name in _ELEMENTWISE:
        return _elementwise(op, axis)
    if len(source.shape) != _IMAGE_RANK or source.constant:
        return None
    if op.name in CONVOLUTIONS or op.name in _POOLS:
        return _by_channel(op) if axis == CHANNELS else _sliding(op, axis)
    if op.name in ("PAD", "PADV2") and _is_cuttable_constant(op.input(1)):
        paddings = op.input(1).values
        if paddings.shape == (_IMAGE_RANK, 2) and paddings.min() >= 0:
            return Cut(Border(source.shape[axis], int(paddings[axis, 0])), {0: axis})
    if op.name == "CONCATENATION" and (op.option("axis") - axis) % _IMAGE_RANK:
        return _elementwise(op, axis)
    if op.name == "MEAN" and axis == CHANNELS and _averages_pixels(op):
        return Cut(Window(source.shape[axis]), {0: axis})
    return None


def _sliding(op: PlacedOp, axis: int) -> Cut | None:
    window = sliding_window(op, axis)
    if min(window.size, window.stride) < 1 or window.whole_output.size != op.output.shape[axis]:
        return None
    return Cut(window, {0: axis})


def _by_channel(op: PlacedOp) -> Cut | None:
    """Each channel of the output has weights of its own, so no work is repeated."""
    channels = op.output.shape[CHANNELS]
    depth = op.input(0).shape[CHANNELS]
    if op.name in _POOLS:
        return Cut(Window(channels), {0: CHANNELS})
    if op.name == "CONV_2D" and op.weights.shape[CHANNELS] == depth:
        axes = {1: 0}
    elif op.name == "DEPTHWISE_CONV_2D" and channels == depth:
        axes = {0: CHANNELS, 1: CHANNELS}
    else:
        return None
    if op.optional(2):
        axes[2] = 0
    are_weights_constant = all(op.input(position).constant for position in axes if position > 0)
    return Cut(Window(channels), axes) if are_weights_constant else None


def _elementwise(op: PlacedOp, axis: int) -> Cut | None:
    """An input that is broadcast along the axis is read whole."""
    size = op.output.shape[axis]
    axes = {}
    for position, tensor in enumerate(op.inputs):
        if tensor is None:
            return None
        if len(tensor.shape) >= -axis and tensor.shape[axis] == size:
            axes[position] = axis
    return Cut(Window(size), axes)


def _averages_pixels(op: PlacedOp) -> bool:
    axes = op.input(1)
    return _is_cuttable_constant(axes) and sorted(axes.values.ravel() % _IMAGE_RANK) == [1, 2]


def _is_copyable(tensor: Tensor) -> bool:
    """Whether bands of an activation can be cut out and joined, on every runtime."""
    if tensor.type not in _COPYABLE_TYPES or tensor.variable or min(tensor.shape, default=0) < 1:
        return False
    # LiteRT could resize such a tensor, and the bands would then lie in the wrong places.
    if DYNAMIC in (tensor.shape_signature or ())[1:]:
        return False
    if tensor.quantization and len(tensor.quantization.scales) > 1:
        return False
    return tensor.type != "int16" or tensor.zero_point == 0


def _is_cuttable_constant(tensor: Tensor) -> bool:
    if tensor.data is None or tensor.variable or "sparsity" in tensor.extra:
        return False
    if tensor.quantization and tensor.quantization.details:
        return False
    return tensor.type in _CUTTABLE_CONSTANT_TYPES and len(tensor.data) == tensor.nbytes
