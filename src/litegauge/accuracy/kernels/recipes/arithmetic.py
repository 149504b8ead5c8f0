"""Recipes for elementwise ops and reductions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from litegauge.accuracy.kernels.draw import Draw, Shape, Span, recipe
from litegauge.model.dtypes import Array

_NO_INT16 = ("float32", "int8")
# Near enough each op to tell the range of its results. The base backend gives the real ones.
_RANGES: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "DIV": np.divide,
    "SQUARED_DIFFERENCE": lambda x, y: (x - y) ** 2,
    "ABS": np.abs,
    "RELU": lambda x: x.clip(0),
    "RELU6": lambda x: x.clip(0, 6),
    "HARD_SWISH": lambda x: x * (x + 3).clip(0, 6) / 6,
    "ELU": lambda x: np.expm1(x.clip(max=0)) + x.clip(0),
    "EXP": np.exp,
    "LOG": np.log,
    "SQRT": np.sqrt,
    "RSQRT": lambda x: x**-0.5,
}


def _results(d: Draw, *spans: Span) -> Span:
    values = _RANGES[d.op](*np.ix_(*(np.linspace(*span, 17) for span in spans)))
    return float(values.min()), float(values.max())


def _broadcasting(d: Draw) -> tuple[Shape, Shape]:
    """Two shapes, of which either may lack leading axes or have a 1 in any."""
    shape = d.shape()
    if not d.flag("broadcast"):
        return shape, shape
    sides = [d.pick(f"broadcast {i}", (None, 0, 1, 1)) for i in range(-len(shape), 0)]
    left, right = (
        tuple(1 if side == which else n for n, side in zip(shape, sides, strict=True))
        for which in (0, 1)
    )
    right = right[d.number("fewer axes", 0, len(shape), skew=2) :]
    return (right, left) if d.flag("swapped") else (left, right)


@recipe("ADD SUB MUL")
@recipe("DIV SQUARED_DIFFERENCE", _NO_INT16)
def _binary(d: Draw) -> Any:
    (left, right), first, second = _broadcasting(d), d.span(), d.span("second")
    if d.op == "DIV":
        second = second[1] / 4, second[1]
    x = d.input(left, first)
    y = d.random.uniform(*second, right) if d.flag("constant") else d.input(right, second)
    options = {} if d.op == "SQUARED_DIFFERENCE" else {"activation": d.activation()}
    return d.make(x, y, **options, **d.output(_results(d, first, second), **options))


@recipe("MAXIMUM MINIMUM")
@recipe("EQUAL GREATER LESS", _NO_INT16)
def _choice(d: Draw) -> Any:
    span = d.span()
    return d.make(*(d.input(shape, span) for shape in _broadcasting(d)))


@recipe("PRELU", _NO_INT16)
def _prelu(d: Draw) -> Any:
    shape, span = d.shape(2), d.span()
    slopes = [n if d.flag(f"slopes {i}") else 1 for i, n in enumerate(shape[1:], 1 - len(shape))]
    output = d.output((span[0] / 2, max(span[1], -span[0] / 2)))
    return d.make(d.input(shape, span), d.weights(*slopes, reach=0.5), **output)


@recipe("LEAKY_RELU")
def _leaky_relu(d: Draw) -> Any:
    span, alpha = d.span(), d.pick("alpha", (0.2, 0.01, 0.1, 0.3, 0.5))
    return d.make(d.input(d.shape(), span), alpha=alpha, **d.output((alpha * span[0], span[1])))


@recipe("ABS EXP RELU RELU6")
@recipe("ELU HARD_SWISH", _NO_INT16)
def _unary(d: Draw) -> Any:
    span = d.span()
    return d.make(d.input(d.shape(), span), **d.output(_results(d, span)))


@recipe("LOG RSQRT SQRT")
def _of_positives(d: Draw) -> Any:
    high = d.span()[1]
    span = high / 20, high
    return d.make(d.input(d.shape(), span), **d.output(_results(d, span)))


@recipe("LOGISTIC TANH")
@recipe("L2_NORMALIZATION LOG_SOFTMAX", _NO_INT16)
@recipe("CEIL COS FLOOR NEG ROUND SIN SQUARE", ["float32"])
def _fixed_scale(d: Draw) -> Any:
    return d.make(d.input(d.shape(), d.span()))


@recipe("SOFTMAX")
def _softmax(d: Draw) -> Any:
    return d.make(d.input(d.shape(), d.span()), beta=d.pick("beta", (1.0, 1.0, 0.5, 2.0)))


@recipe("QUANTIZE")
def _quantize(d: Draw) -> Any:
    """The case's type is the input's."""
    x, type = d.input(d.shape(), d.span()), d.pick("output type", ("int8", "int16"))
    return d.make(x, dtype=type, **d.scaling(d.span("output"), type))


@recipe("DEQUANTIZE", ["int8", "int16"])
def _dequantize(d: Draw) -> Any:
    return d.make(d.input(d.shape(), d.span()))


@recipe("MEAN SUM REDUCE_MAX REDUCE_MIN")
def _reduce(d: Draw) -> Any:
    span = d.span()
    if d.flag("global pool"):
        shape, axes = d.shape(4), [1, 2]
    else:
        shape = d.shape()
        first = d.axis(len(shape))
        others = (i for i in range(len(shape)) if i != first % len(shape))
        axes = [first, *(i for i in others if d.flag(f"also axis {i}"))]
    output = {}
    if d.op == "SUM":
        count = math.prod(shape[axis] for axis in axes)
        middle, spread = count * sum(span) / 2, math.sqrt(count) * (span[1] - span[0]) / 2
        output = d.output((middle - spread, middle + spread))
    elif d.op == "MEAN" and d.flag("rescaled"):
        output = d.output((span[0] * 0.7, span[1] * 0.7))
    return d.make(d.input(shape, span), axes, keep_dims=d.flag("keep dimensions"), **output)


@recipe("ARG_MAX ARG_MIN", _NO_INT16)
def _position(d: Draw) -> Any:
    shape = d.shape()
    return d.make(d.input(shape, d.span()), d.axis(len(shape)))
