"""Recipes for ops that reshape, transpose, join or split tensors."""

from typing import Any

from litegauge.accuracy.kernels.draw import Draw, Shape
from litegauge.accuracy.kernels.recipes.registry import recipe


def _with_size(shape: Shape, axis: int, size: int) -> Shape:
    """Copy a shape, with `size` along `axis`."""
    changed = list(shape)
    changed[axis] = size
    return tuple(changed)


def _piece_sizes(draw: Draw, count: int) -> list[int]:
    return [draw.size(f"part {position}", 9) for position in range(count)]


@recipe("RESHAPE")
def _reshape(draw: Draw) -> Any:
    shape = draw.shape()
    kept_axes = draw.number("kept axes", 0, len(shape))
    backwards = shape[::-1]
    return draw.add_op(draw.input(shape), [-1, *backwards[:kept_axes]])


@recipe("EXPAND_DIMS")
def _expand_dims(draw: Draw) -> Any:
    shape = draw.shape()
    data = draw.input(shape)
    return draw.add_op(data, draw.axis(len(shape) + 1))


@recipe("SQUEEZE")
def _squeeze(draw: Draw) -> Any:
    shape = draw.shape(min_rank=2)
    axis = draw.axis(len(shape))
    data = draw.input(_with_size(shape, axis, 1))
    return draw.add_op(data, squeeze_dims=[axis])


@recipe("TRANSPOSE")
def _transpose(draw: Draw) -> Any:
    shape = draw.shape(min_rank=2, max_rank=5)
    unused_axes = list(range(len(shape)))
    permutation = []
    for position in range(len(shape)):
        axis = draw.pick(f"order {position}", unused_axes)
        unused_axes.remove(axis)
        permutation.append(axis)
    return draw.add_op(draw.input(shape), permutation)


@recipe("CONCATENATION")
def _concatenation(draw: Draw) -> Any:
    shape = draw.shape()
    span = draw.span()
    axis = draw.axis(len(shape))
    sizes = _piece_sizes(draw, draw.number("parts", 2, 5))
    pieces = [draw.input(_with_size(shape, axis, size), span) for size in sizes]
    return draw.add_op(*pieces, axis=axis)


@recipe("PACK")
def _pack(draw: Draw) -> Any:
    shape = draw.shape(max_rank=3)
    span = draw.span()
    count = draw.number("parts", 2, 4)
    pieces = [draw.input(shape, span) for _ in range(count)]
    return draw.add_op(*pieces, axis=draw.axis(len(shape) + 1))


@recipe("UNPACK")
def _unpack(draw: Draw) -> Any:
    shape = draw.shape(min_rank=2)
    axis = draw.axis(len(shape))
    count = draw.number("parts", 1, 4)
    data = draw.input(_with_size(shape, axis, count))
    return draw.add_op(data, axis=axis)


@recipe("SPLIT SPLIT_V")
def _split(draw: Draw) -> Any:
    shape = draw.shape()
    count = draw.number("parts", 2, 4)
    axis = draw.axis(len(shape))
    if draw.op == "SPLIT":
        data = draw.input(_with_size(shape, axis, shape[axis] * count))
        return draw.add_op(axis, data, num_splits=count)
    sizes = _piece_sizes(draw, count)
    data = draw.input(_with_size(shape, axis, sum(sizes)))
    return draw.add_op(data, sizes, axis)
