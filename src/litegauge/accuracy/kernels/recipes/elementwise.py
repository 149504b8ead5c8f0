"""Recipes for elementwise ops, activations and normalizations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from litegauge.accuracy.kernels.draw import Draw, RealRange, Shape
from litegauge.accuracy.kernels.recipes.registry import FLOAT_ONLY, NO_INT16, recipe
from litegauge.model.dtypes import Array

_GRID_POINTS = 17
# Near enough each op to tell the range of its results. The base backend gives the real ones.
_FORMULAS: dict[str, Callable[..., Array]] = {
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


def _result_span(op: str, *operand_spans: RealRange) -> RealRange:
    """Estimate the range of an op's results, on a grid over the ranges of its operands."""
    axes = [np.linspace(span.low, span.high, _GRID_POINTS) for span in operand_spans]
    results = _FORMULAS[op](*np.ix_(*axes))
    return RealRange(float(results.min()), float(results.max()))


def _broadcast_shapes(draw: Draw) -> tuple[Shape, Shape]:
    """Choose two shapes, of which either may lack leading axes or have a 1 in any."""
    shape = draw.shape()
    if not draw.flag("broadcast"):
        return shape, shape
    left = list(shape)
    right = list(shape)
    for axis in range(-len(shape), 0):
        stretched = draw.pick(f"broadcast {axis}", ("neither", "left", "right", "right"))
        if stretched == "left":
            left[axis] = 1
        elif stretched == "right":
            right[axis] = 1
    missing_axes = draw.number("fewer axes", 0, len(shape), skew=2)
    right = right[missing_axes:]
    if draw.flag("swapped"):
        return tuple(right), tuple(left)
    return tuple(left), tuple(right)


@recipe("ADD SUB MUL")
@recipe("DIV SQUARED_DIFFERENCE", NO_INT16)
def _arithmetic(draw: Draw) -> Any:
    left_shape, right_shape = _broadcast_shapes(draw)
    left_span = draw.span()
    right_span = draw.span("second")
    if draw.op == "DIV":
        right_span = RealRange(right_span.high / 4, right_span.high)  # Well away from zero.
    left = draw.input(left_shape, left_span)
    right: Any
    if draw.flag("constant"):
        right = draw.uniform(right_shape, right_span)
    else:
        right = draw.input(right_shape, right_span)
    results = _result_span(draw.op, left_span, right_span)
    if draw.op == "SQUARED_DIFFERENCE":
        return draw.add_op(left, right, **draw.output_scaling(results))
    activation = draw.activation()
    scaling = draw.output_scaling(results, activation)
    return draw.add_op(left, right, activation=activation, **scaling)


@recipe("MAXIMUM MINIMUM")
@recipe("EQUAL GREATER LESS", NO_INT16)
def _comparison(draw: Draw) -> Any:
    span = draw.span()
    left_shape, right_shape = _broadcast_shapes(draw)
    return draw.add_op(draw.input(left_shape, span), draw.input(right_shape, span))


@recipe("PRELU", NO_INT16)
def _prelu(draw: Draw) -> Any:
    shape = draw.shape(min_rank=2)
    span = draw.span()
    # The slopes have no batch axis, and may be shared along any other.
    slopes_shape = [
        shape[axis] if draw.flag(f"slopes {axis}") else 1 for axis in range(1 - len(shape), 0)
    ]
    max_slope = 0.5
    lowest = span.low * max_slope
    scaling = draw.output_scaling(RealRange(lowest, max(span.high, -lowest)))
    data = draw.input(shape, span)
    slopes = draw.weights(*slopes_shape, limit=max_slope)
    return draw.add_op(data, slopes, **scaling)


@recipe("LEAKY_RELU")
def _leaky_relu(draw: Draw) -> Any:
    span = draw.span()
    alpha = draw.pick("alpha", (0.2, 0.01, 0.1, 0.3, 0.5))
    data = draw.input(draw.shape(), span)
    scaling = draw.output_scaling(RealRange(alpha * span.low, span.high))
    return draw.add_op(data, alpha=alpha, **scaling)


@recipe("ABS EXP RELU RELU6")
@recipe("ELU HARD_SWISH", NO_INT16)
def _unary(draw: Draw) -> Any:
    return _unary_over(draw, draw.span())


@recipe("LOG RSQRT SQRT")
def _unary_of_positives(draw: Draw) -> Any:
    high = draw.span().high
    return _unary_over(draw, RealRange(high / 20, high))


def _unary_over(draw: Draw, span: RealRange) -> Any:
    data = draw.input(draw.shape(), span)
    return draw.add_op(data, **draw.output_scaling(_result_span(draw.op, span)))


@recipe("LOGISTIC TANH")
@recipe("L2_NORMALIZATION LOG_SOFTMAX", NO_INT16)
@recipe("CEIL COS FLOOR NEG ROUND SIN SQUARE", FLOAT_ONLY)
@recipe("DEQUANTIZE", ("int8", "int16"))
def _unary_without_scaling(draw: Draw) -> Any:
    """For ops whose output is a float, or has a scale that the specification fixes."""
    return draw.add_op(draw.input(draw.shape()))


@recipe("SOFTMAX")
def _softmax(draw: Draw) -> Any:
    data = draw.input(draw.shape())
    return draw.add_op(data, beta=draw.pick("beta", (1.0, 1.0, 0.5, 2.0)))


@recipe("QUANTIZE")
def _quantize(draw: Draw) -> Any:
    """The case's type is the input's."""
    data = draw.input(draw.shape())
    output_type = draw.pick("output type", ("int8", "int16"))
    scaling = draw.scaling(draw.span("output"), output_type)
    return draw.add_op(data, dtype=output_type, **scaling)
