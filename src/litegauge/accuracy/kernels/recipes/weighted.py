"""Recipes for convolutions, matrix products and pools."""

import math
from typing import Any

from litegauge.accuracy.kernels.draw import Draw, RealRange, Shape
from litegauge.accuracy.kernels.recipes.registry import FLOAT_ONLY, recipe
from litegauge.model.builder import constants

_PADDINGS = ("valid", "same")


def weighted_sum_span(span: RealRange, terms: int) -> RealRange:
    """Where nearly all sums of a bias and `terms` weighted inputs from `span` will lie."""
    limit = max(-span.low, span.high) * (1 + math.sqrt(terms))
    return RealRange(-limit, limit)


def _image_shape(draw: Draw, padding: str, window: Shape, channels: int) -> Shape:
    """Choose the shape of an image in which the window has at least one position."""
    height, width = draw.size_2d("image", 12)
    if padding == "valid":
        height += window[0] - 1
        width += window[1] - 1
    return (draw.size("batch", 2), height, width, channels)


def _filter(draw: Draw, shape: Shape, channel_axis: int) -> Any:
    """Draw weights. For an integer op they are quantized, per tensor or per channel."""
    values = draw.weights(*shape)
    if draw.type == "float32":
        return values
    return constants.weights(values, axis=channel_axis if draw.flag("per channel") else None)


@recipe("CONV_2D DEPTHWISE_CONV_2D")
def _convolution(draw: Draw) -> Any:
    filter_size = draw.size_2d("filter", 5)
    stride = draw.size_2d("stride", 3)
    padding = draw.pick("padding", _PADDINGS)
    dilation = draw.size_2d("dilation", 3) if draw.flag("dilated") else (1, 1)
    channels = draw.size("channels", 36)
    span = draw.span()
    activation = draw.activation()

    window = tuple((size - 1) * gap + 1 for size, gap in zip(filter_size, dilation, strict=True))
    image = draw.input(_image_shape(draw, padding, window, channels), span)
    if draw.op == "CONV_2D":
        units = draw.size("units", 20)
        terms = math.prod(filter_size) * channels
        weights = _filter(draw, (units, *filter_size, channels), channel_axis=0)
    else:
        units = channels * draw.size("multiplier", 3)
        terms = math.prod(filter_size)
        weights = _filter(draw, (1, *filter_size, units), channel_axis=3)
    bias = draw.weights(units, limit=span.high)
    scaling = draw.output_scaling(weighted_sum_span(span, terms), activation)
    options = {"stride": stride, "dilation": dilation, "padding": padding, "activation": activation}
    return draw.add_op(image, weights, bias, **options, **scaling)


@recipe("TRANSPOSE_CONV")
def _transposed_convolution(draw: Draw) -> Any:
    filter_size = draw.size_2d("filter", 4)
    stride = draw.size_2d("stride", 3)
    padding = draw.pick("padding", _PADDINGS)
    batch = draw.size("batch", 2)
    image_size = draw.size_2d("image", 6)
    channels = draw.size("channels", 20)
    units = draw.size("units", 12)
    span = draw.span()
    activation = draw.activation()

    output_size = []
    for size, step, taps in zip(image_size, stride, filter_size, strict=True):
        overhang = max(taps - step, 0) if padding == "valid" else 0
        output_size.append(size * step + overhang)
    image = draw.input((batch, *image_size, channels), span)
    weights = _filter(draw, (units, *filter_size, channels), channel_axis=0)
    bias = draw.weights(units, limit=span.high) if draw.flag("bias") else None
    terms = math.prod(filter_size) * channels
    scaling = draw.output_scaling(weighted_sum_span(span, terms), activation)
    options = {"stride": stride, "padding": padding, "activation": activation}
    return draw.add_op([batch, *output_size, units], weights, image, bias, **options, **scaling)


@recipe("FULLY_CONNECTED")
def _fully_connected(draw: Draw) -> Any:
    middle_axes = draw.shape(max_rank=2)[:-1]  # No axis, or one.
    depth = draw.size("depth", 200)
    units = draw.size("units", 36)
    span = draw.span()
    batch = draw.size("batch", 4)
    activation = draw.activation()

    data = draw.input((batch, *middle_axes, depth), span)
    weights = _filter(draw, (units, depth), channel_axis=0)
    bias = draw.weights(units, limit=span.high) if draw.flag("bias") else None
    options = {"activation": activation, "keep_num_dims": draw.flag("keep dimensions")}
    scaling = draw.output_scaling(weighted_sum_span(span, depth), activation)
    return draw.add_op(data, weights, bias, **options, **scaling)


@recipe("BATCH_MATMUL")
def _batch_matmul(draw: Draw) -> Any:
    batches = draw.shape(max_rank=3)[:-1]
    rows = draw.size("rows", 9)
    depth = draw.size("depth", 40)
    columns = draw.size("columns", 20)
    adj_x = draw.flag("adj_x")
    adj_y = draw.flag("adj_y")
    span = draw.span()
    missing_axes = draw.number("broadcast", 0, len(batches))

    left_matrix = (depth, rows) if adj_x else (rows, depth)
    right_matrix = (columns, depth) if adj_y else (depth, columns)
    right_shape = (*batches[missing_axes:], *right_matrix)
    left = draw.input((*batches, *left_matrix), span)
    right: Any
    if draw.flag("constant"):
        right = draw.weights(*right_shape)
    else:
        right = draw.input(right_shape, RealRange(-1, 1))
    scaling = draw.output_scaling(weighted_sum_span(span, depth))
    return draw.add_op(left, right, adj_x=adj_x, adj_y=adj_y, **scaling)


@recipe("AVERAGE_POOL_2D MAX_POOL_2D")
@recipe("L2_POOL_2D", FLOAT_ONLY)
def _pool(draw: Draw) -> Any:
    window = draw.size_2d("filter", 5)
    stride = draw.size_2d("stride", 3)
    padding = draw.pick("padding", _PADDINGS)
    channels = draw.size("channels", 36)
    image = draw.input(_image_shape(draw, padding, window, channels))
    activation = draw.activation()
    return draw.add_op(image, filter=window, stride=stride, padding=padding, activation=activation)
