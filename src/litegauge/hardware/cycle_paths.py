"""Which code path a kernel takes for an op. The cycle table has rows for each."""

from litegauge.hardware.cycle_variables import data_input, dilations, strides
from litegauge.model.bound_op import BoundOp

_DEEP_INPUT_CHANNELS = 16


def path_of(op: BoundOp) -> str:
    """The table's name for the op's path, which is empty if the kernel has only one."""
    match op.name, data_input(op).type:
        case "CONV_2D", "int8":
            return _conv_path(op)
        case "DEPTHWISE_CONV_2D", "int8":
            return _depthwise_path(op)
        case "FULLY_CONNECTED", "int8":
            return _fully_connected_path(op)
        case "TRANSPOSE_CONV", "int8":
            is_deep = data_input(op).shape[-1] > _DEEP_INPUT_CHANNELS and max(strides(op)) <= 2
            return "deep" if is_deep else "shallow"
        case "ADD" | "SUB" | "MUL" | "MAXIMUM" | "MINIMUM", _:
            is_same = op.input(0).count == op.input(1).count == op.output.count
            return "same" if is_same else "broadcast"
        case "MEAN", "float32":
            return "spatial" if _is_spatial_mean(op) else ""
        case "QUANTIZE" | "DEQUANTIZE", _:
            return op.output.type
        case "SVDF", "int8":
            return op.input(2).type
    return ""


def is_grouped(op: BoundOp) -> bool:
    """Whether it is a CONV_2D whose filters each read only some of the input's channels."""
    return op.name == "CONV_2D" and op.input(0).shape[-1] != op.input(1).shape[-1]


def _conv_path(op: BoundOp) -> str:
    if is_grouped(op):
        return "general"
    _, height, _, channels = op.input(0).shape
    _, window_height, window_width, _ = op.input(1).shape
    if window_height == window_width == 1 and dilations(op) == (1, 1):
        return "pointwise"
    is_one_row = height == window_height == 1 and dilations(op)[1] == 1
    if is_one_row and strides(op)[1] * channels % 4 == 0:
        return "row"
    return "general"


def _depthwise_path(op: BoundOp) -> str:
    batch, _, _, channels = op.input(0).shape
    multiplier = op.output.shape[-1] // channels
    is_plain = batch == 1 and dilations(op) == (1, 1)
    if is_plain and multiplier == 1:
        return "3x3" if op.input(1).shape[1:3] == (3, 3) else "equal"
    path = "four" if is_plain and multiplier % 4 == 0 else "other"
    return f"{path}-single" if channels == 1 < multiplier else path


def _fully_connected_path(op: BoundOp) -> str:
    weights = op.input(1)
    if len(op.output.shape) > 2 and weights.shape[-1] % 4 == 0:
        return "rows"
    has_many_scales = weights.quantization is not None and len(weights.quantization.scales) > 1
    return "channel" if has_many_scales else "tensor"


def _is_spatial_mean(op: BoundOp) -> bool:
    if len(op.input(0).shape) != 4 or not op.option("keepDims"):
        return False
    return sorted(op.input(1).values.flat) == [1, 2]
