"""Recipes for ops that reduce a tensor along some of its axes."""

import math
from typing import Any

from litegauge.accuracy.kernels.draw import Draw, RealRange
from litegauge.accuracy.kernels.recipes.registry import NO_INT16, recipe

_MEAN_NARROWING = 0.7  # The range of a mean's output, as a share of its input's.


@recipe("MEAN SUM REDUCE_MAX REDUCE_MIN")
def _reduction(draw: Draw) -> Any:
    span = draw.span()
    if draw.flag("global pool"):
        shape = draw.shape(min_rank=4)
        axes = [1, 2]
    else:
        shape = draw.shape()
        axes = _reduced_axes(draw, len(shape))
    scaling = {}
    if draw.op == "SUM":
        terms = math.prod(shape[axis] for axis in axes)
        scaling = draw.output_scaling(_sum_span(span, terms))
    elif draw.op == "MEAN" and draw.flag("rescaled"):
        scaling = draw.output_scaling(
            RealRange(span.low * _MEAN_NARROWING, span.high * _MEAN_NARROWING)
        )
    data = draw.input(shape, span)
    return draw.add_op(data, axes, keep_dims=draw.flag("keep dimensions"), **scaling)


def _reduced_axes(draw: Draw, rank: int) -> list[int]:
    first = draw.axis(rank)
    axes = [first]
    for axis in range(rank):
        if axis != first % rank and draw.flag(f"also axis {axis}"):
            axes.append(axis)
    return axes


def _sum_span(span: RealRange, terms: int) -> RealRange:
    """Where most sums of `terms` values from `span` will lie."""
    middle = terms * (span.low + span.high) / 2
    spread = math.sqrt(terms) * (span.high - span.low) / 2
    return RealRange(middle - spread, middle + spread)


@recipe("ARG_MAX ARG_MIN", NO_INT16)
def _arg_extreme(draw: Draw) -> Any:
    shape = draw.shape()
    data = draw.input(shape)
    return draw.add_op(data, draw.axis(len(shape)))
