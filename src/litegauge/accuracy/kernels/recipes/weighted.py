"""Recipes for ops with weights or windows."""

import math
from typing import Any

from litegauge.accuracy.kernels.draw import Draw, Span, recipe
from litegauge.model.builder import constants
from litegauge.model.builder.operands import placeholder
from litegauge.model.dtypes import Array

_PADDINGS = ("valid", "same")


def _sums(span: Span, terms: int) -> Span:
    """Where nearly all sums of so many inputs times weights, and a bias, will lie."""
    reach = max(-span[0], span[1]) * (1 + math.sqrt(terms))
    return -reach, reach


def _image(d: Draw, padding: str, window: tuple[int, ...], channels: int) -> tuple[int, ...]:
    sides = d.pair("image", 12)
    least = window if padding == "valid" else (1, 1)
    return (d.size("batch", 2), sides[0] + least[0] - 1, sides[1] + least[1] - 1, channels)


def _filter(d: Draw, values: Array, axis: int) -> Any:
    if d.type == "float32":
        return values
    return constants.weights(values, axis=axis if d.flag("per channel") else None)


@recipe("CONV_2D DEPTHWISE_CONV_2D")
def _convolution(d: Draw) -> Any:
    taps, stride, padding = d.pair("filter", 5), d.pair("stride", 3), d.pick("padding", _PADDINGS)
    dilation = d.pair("dilation", 3) if d.flag("dilated") else (1, 1)
    window = tuple((n - 1) * gap + 1 for n, gap in zip(taps, dilation, strict=True))
    channels, span, activation = d.size("channels", 36), d.span(), d.activation()
    x = d.input(_image(d, padding, window, channels), span)
    if d.op == "CONV_2D":
        units, terms = d.size("units", 20), math.prod(taps) * channels
        weights = _filter(d, d.weights(units, *taps, channels), 0)
    else:
        units, terms = channels * d.size("multiplier", 3), math.prod(taps)
        weights = _filter(d, d.weights(1, *taps, units), 3)
    options = {"stride": stride, "dilation": dilation, "padding": padding, "activation": activation}
    bias, output = d.weights(units, reach=span[1]), d.output(_sums(span, terms), activation)
    return d.make(x, weights, bias, **options, **output)


@recipe("TRANSPOSE_CONV")
def _transposed(d: Draw) -> Any:
    taps, stride, padding = d.pair("filter", 4), d.pair("stride", 3), d.pick("padding", _PADDINGS)
    batch, sides, channels = d.size("batch", 2), d.pair("image", 6), d.size("channels", 20)
    units, span, activation = d.size("units", 12), d.span(), d.activation()
    grown = [
        n * step + (max(size - step, 0) if padding == "valid" else 0)
        for n, step, size in zip(sides, stride, taps, strict=True)
    ]
    x = d.input((batch, *sides, channels), span)
    weights = _filter(d, d.weights(units, *taps, channels), 0)
    bias = d.weights(units, reach=span[1]) if d.flag("bias") else None
    output = d.output(_sums(span, math.prod(taps) * channels), activation)
    options = {"stride": stride, "padding": padding, "activation": activation}
    operands = ([batch, *grown, units], weights, x, bias)
    return d.make(*operands, **options, **output)


@recipe("FULLY_CONNECTED")
def _fully_connected(d: Draw) -> Any:
    rows = d.shape(1, 2)[:-1]
    depth, units, span = d.size("depth", 200), d.size("units", 36), d.span()
    x, activation = d.input((d.size("batch", 4), *rows, depth), span), d.activation()
    weights = _filter(d, d.weights(units, depth), 0)
    bias = d.weights(units, reach=span[1]) if d.flag("bias") else None
    options = {"activation": activation, "keep_num_dims": d.flag("keep dimensions")}
    return d.make(x, weights, bias, **options, **d.output(_sums(span, depth), activation))


@recipe("BATCH_MATMUL")
def _batch_matmul(d: Draw) -> Any:
    batches = d.shape(1, 3)[:-1]
    rows, depth, columns = d.size("rows", 9), d.size("depth", 40), d.size("columns", 20)
    adj_x, adj_y, span = d.flag("adj_x"), d.flag("adj_y"), d.span()
    x = d.input((*batches, *(rows, depth)[:: -1 if adj_x else 1]), span)
    shared = batches[d.number("broadcast", 0, len(batches)) :]
    shape = (*shared, *(depth, columns)[:: -1 if adj_y else 1])
    y = d.weights(*shape) if d.flag("constant") else d.input(shape, (-1, 1))
    return d.make(x, y, adj_x=adj_x, adj_y=adj_y, **d.output(_sums(span, depth)))


@recipe("L2_POOL_2D", ["float32"])
@recipe("AVERAGE_POOL_2D MAX_POOL_2D")
def _pool(d: Draw) -> Any:
    taps, stride, padding = d.pair("filter", 5), d.pair("stride", 3), d.pick("padding", _PADDINGS)
    x = d.input(_image(d, padding, taps, d.size("channels", 36)), d.span())
    return d.make(x, filter=taps, stride=stride, padding=padding, activation=d.activation())


@recipe("SVDF", ["float32", "int8"])
def _svdf(d: Draw) -> Any:
    batch, depth, units = d.size("batch", 3), d.size("depth", 40), d.size("units", 12)
    rank, memory, span = d.size("rank", 3), d.size("memory", 10), d.span()
    x, filters, kept = d.input((batch, depth), span), units * rank, _sums(span, depth)
    feature: Any = d.weights(filters, depth)
    time: Any = d.weights(filters, memory)
    bias: Any = d.weights(units)
    shape = (batch, filters * memory)
    if d.type == "float32":
        state = d.builder.variable(shape)
    else:
        state = d.builder.variable(shape, "int16", **d.scaling((8 * kept[0], 0), "int16"))
        feature = constants.weights(feature, axis=None)
        time = constants.quantized(time, 2**-12, dtype="int16")
        bias = constants.bias(bias, state.tensor.scale, time)
    output = d.output(_sums(kept, rank), "relu")  # The integer kernel has no other activation.
    return d.make(x, feature, time, bias, state, rank=rank, activation="relu", **output)


@recipe("UNIDIRECTIONAL_SEQUENCE_LSTM", ["float32", "int8"])
def _lstm(d: Draw) -> Any:
    batch, steps, depth = d.size("batch", 3), d.size("steps", 6), d.size("depth", 20)
    units, time_major = d.size("units", 20), d.flag("time major")
    x = d.input((*(batch, steps)[:: -1 if time_major else 1], depth), d.span())
    sizes = [depth] * 4 + [units] * 4
    weights: list[Any] = [d.weights(units, n, reach=n**-0.5) for n in sizes]
    biases: list[Any] = list(d.weights(4, units, reach=0.5))
    hidden = d.scaling((-1, 1))
    state = [d.builder.variable((batch, units), d.type, **hidden)]
    inner = []
    if d.type == "float32":
        state.append(d.builder.variable((batch, units)))
    else:
        weights = [constants.weights(each, axis=None) for each in weights]
        pairs = zip(biases, weights, strict=False)
        biases = [
            constants.bias(each, x.tensor.scale, sweep_configs) for each, sweep_configs in pairs
        ]
        state.append(d.builder.variable((batch, units), "int16", scale=2**-12))
        inner = [*[placeholder([0])] * 4, placeholder([0], "int8", **hidden)]
    # The gaps are the peephole, projection and layer normalization weights, which micro lacks.
    operands = (x, *weights, *[None] * 3, *biases, None, None, *state, *[None] * 4)
    options = {"time_major": time_major, "activation": "tanh", "cell_clip": 10.0}
    return d.make(*operands, intermediates=inner, **options, **hidden)
