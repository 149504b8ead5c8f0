"""The variables in the terms of the cycle table.

A variable is a size that a kernel loops over, and the table names it by one letter. Every op has:

    N  the elements of all outputs      C  the output's channels: its last dimension
    I  the elements of the input        P  the output's positions: N / C
    U  1 if the kernel copies at addresses that are no multiple of 4, else 0

The function for each family of ops explains the others.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

from litegauge.model import schema, shapes
from litegauge.model.bound_op import BoundOp, Malformed
from litegauge.model.graph import Tensor

Variables: TypeAlias = dict[str, int]

_WORD_BYTES = 4
# CMSIS-NN's int16 kernels sum this many products in 32 bits, and any further ones in 64.
_SHORT_SUM = 512
_MAX_WINDOW = 2**16  # Counting a window's taps takes a step for each.


def data_input(op: BoundOp) -> Tensor:
    """The tensor that the op works on, and whose type chooses its kernel."""
    if op.name == "READ_VARIABLE":
        return op.output
    if op.name == "ASSIGN_VARIABLE":
        return op.input(1)
    return op.input(shapes.data_input(op.op))


def variables_of(op: BoundOp) -> Variables:
    """Compute the op's variables. Malformed shapes raise the errors of bad arithmetic."""
    source = data_input(op)
    # The first has no output, and the second's may be stored with a dimension of -1.
    outputs = (source,) if op.name in ("ASSIGN_VARIABLE", "RESHAPE") else op.outputs
    tensors = [tensor for tensor in (*op.inputs, *outputs) if tensor]
    if any(length < 0 for tensor in tensors for length in tensor.shape):
        raise Malformed("it has an unknown dimension")
    elements = sum(tensor.count for tensor in outputs)
    channels = _channels(outputs[0])
    common = {"N": elements, "I": source.count, "C": channels, "P": elements // channels, "U": 0}
    family = _FAMILIES.get(op.name)
    return common | family(op, common) if family else common


def strides(op: BoundOp) -> tuple[int, int]:
    """A window's steps down and across."""
    return op.option("strideH", 1), op.option("strideW", 1)


def dilations(op: BoundOp) -> tuple[int, int]:
    """The distances between a window's taps, down and across."""
    return op.option("dilationHFactor", 1), op.option("dilationWFactor", 1)


def _channels(tensor: Tensor) -> int:
    return tensor.shape[-1] if tensor.shape else 1


def _window(op: BoundOp, common: Variables) -> Variables:
    """H: the window's height. T: its taps. D: the input's channels.

    V: the taps that fall inside the input, over all positions. Y: the same for the window's rows.
    """
    source = data_input(op)
    if isinstance(op.op.options, schema.fb.Pool2DOptionsT):
        height, width = op.option("filterHeight"), op.option("filterWidth")
    else:
        _, height, width, _ = op.input(1).shape
    large, small = (op.output, source) if op.name == "TRANSPOSE_CONV" else (source, op.output)
    batch, large_height, large_width, _ = large.shape
    _, small_height, small_width, _ = small.shape
    stride_h, stride_w = strides(op)
    dilation_h, dilation_w = dilations(op)
    rows = _taps_inside(large_height, small_height, height, stride_h, dilation_h)
    columns = _taps_inside(large_width, small_width, width, stride_w, dilation_w)
    return {
        "H": height,
        "T": height * width,
        "D": _channels(op.input(1) if op.name == "CONV_2D" else source),
        "V": batch * rows * columns,
        "Y": batch * rows * small_width,
    }


def _taps_inside(length: int, positions: int, window: int, stride: int, dilation: int) -> int:
    """Along one axis, count the taps that read the input and not its padding."""
    if min(window, stride, dilation) < 1 or window > _MAX_WINDOW:
        raise Malformed("its window is empty or too large")
    span = (positions - 1) * stride + (window - 1) * dilation + 1
    padding = max(0, span - length) // 2
    count = 0
    for tap in range(window):
        offset = tap * dilation - padding
        first = max(0, -(offset // stride))
        last = min(positions - 1, (length - 1 - offset) // stride)
        count += max(0, last - first + 1)
    return count


def _matrix_product(depth: int, products: int, positions: int) -> Variables:
    """K: the products in one sum. X: those of them past the short sum.

    R: the matrix products that the op is done in. M: the rows of each.
    """
    return {"K": depth, "X": max(0, depth - _SHORT_SUM), "R": products, "M": positions // products}


def _conv(op: BoundOp, common: Variables) -> Variables:
    window = _window(op, common)
    batch, output_height = op.output.shape[:2]
    products = 1 if strides(op) == (1, 1) else batch * output_height
    product = _matrix_product(window["T"] * window["D"], products, common["P"])
    return window | product | {"U": int(window["D"] % _WORD_BYTES > 0)}


def _fully_connected(op: BoundOp, common: Variables) -> Variables:
    return _matrix_product(op.input(1).shape[-1], 1, common["P"])


def _transpose_conv(op: BoundOp, common: Variables) -> Variables:
    """Q: the input's positions."""
    window = _window(op, common)
    return window | {"Q": common["I"] // window["D"]}


def _batch_matmul(op: BoundOp, _: Variables) -> Variables:
    """K: the products in one sum. J: the elements of the right-hand matrices."""
    return {"K": op.input(0).shape[-2 if op.option("adjX") else -1], "J": op.input(1).count}


def _arithmetic(op: BoundOp, common: Variables) -> Variables:
    """Q: the runs that a broadcast is done in."""
    has_scalar = 1 in (op.input(0).count, op.input(1).count)
    return {"Q": 1 if has_scalar else common["P"]}


def _reduction(op: BoundOp, _: Variables) -> Variables:
    """Z: the input's rank."""
    return {"Z": len(op.input(0).shape)}


def _has_odd_channels(op: BoundOp) -> int:
    return int(any(_channels(tensor) % _WORD_BYTES for tensor in (op.input(0), op.output)))


def _pad(op: BoundOp, _: Variables) -> Variables:
    """Q: the copies, which are whole rows unless the channels are padded."""
    source = op.input(0)
    copied_axes = 2 if _channels(source) == _channels(op.output) else 1
    return {"Q": math.prod(source.shape[:-copied_axes]), "U": _has_odd_channels(op)}


def _slice(op: BoundOp, _: Variables) -> Variables:
    """Q: the output's rows."""
    return {"Q": math.prod(op.output.shape[:-2]), "U": _has_odd_channels(op)}


def _join_or_split(op: BoundOp, _: Variables) -> Variables:
    """A: the parts. Q: the copies."""
    if op.name in ("CONCATENATION", "PACK"):
        whole = op.output
        parts = [tensor for tensor in op.inputs if tensor]
    else:
        whole = data_input(op)
        parts = list(op.outputs)
    axis_input = {"SPLIT": 0, "SPLIT_V": 2}.get(op.name)
    axis = op.option("axis") if axis_input is None else op.input(axis_input).values.item()
    copies_of_a_part = math.prod(whole.shape[: int(axis)])
    is_unaligned = any(part.nbytes // copies_of_a_part % _WORD_BYTES for part in parts)
    return {"A": len(parts), "Q": len(parts) * copies_of_a_part, "U": int(is_unaligned)}


def _svdf(op: BoundOp, _: Variables) -> Variables:
    """F: the filters. K: the input's features. T: the steps that a filter remembers."""
    filters, features = op.input(1).shape
    return {"F": filters, "K": features, "T": op.input(2).shape[1]}


def _lstm(op: BoundOp, common: Variables) -> Variables:
    """K: the input's features. S: the steps that follow another."""
    shape = op.input(0).shape
    batch = shape[1] if op.option("timeMajor") else shape[0]
    return {"K": shape[-1], "S": common["P"] - batch}


_FAMILIES: dict[str, Callable[[BoundOp, Variables], Variables]] = {
    "CONV_2D": _conv,
    "TRANSPOSE_CONV": _transpose_conv,
    "FULLY_CONNECTED": _fully_connected,
    "BATCH_MATMUL": _batch_matmul,
    "SVDF": _svdf,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": _lstm,
    **dict.fromkeys(("DEPTHWISE_CONV_2D", "AVERAGE_POOL_2D", "MAX_POOL_2D"), _window),
    **dict.fromkeys(("ADD", "SUB", "MUL"), _arithmetic),
    **dict.fromkeys(("MEAN", "SUM", "REDUCE_MAX"), _reduction),
    **dict.fromkeys(("PAD", "PADV2"), _pad),
    **dict.fromkeys(("SLICE", "STRIDED_SLICE", "TRANSPOSE"), _slice),
    **dict.fromkeys(("CONCATENATION", "PACK", "SPLIT", "SPLIT_V", "UNPACK"), _join_or_split),
}
