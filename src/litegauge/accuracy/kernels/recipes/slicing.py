"""Recipes for ops that pad a tensor, or select some of its elements."""

from typing import Any, NamedTuple

from litegauge.accuracy.kernels.draw import Draw, Shape
from litegauge.accuracy.kernels.recipes.registry import recipe

_MAX_PADDING = 3
_MASKS = ("begin_mask", "end_mask", "shrink_axis_mask")


@recipe("PAD PADV2")
def _pad(draw: Draw) -> Any:
    shape = draw.shape()
    span = draw.span()
    paddings = _paddings(draw, [_MAX_PADDING] * len(shape))
    data = draw.input(shape, span)
    if draw.op == "PAD":
        return draw.add_op(data, paddings)
    fill_value = span.high / 3
    return draw.add_op(data, paddings, fill_value)


@recipe("MIRROR_PAD")
def _mirror_pad(draw: Draw) -> Any:
    shape = draw.shape()
    span = draw.span()
    mode = draw.pick("mode", ("symmetric", "reflect"))
    unmirrored = 1 if mode == "reflect" else 0  # A reflection leaves out the element at the edge.
    paddings = _paddings(draw, [min(size - unmirrored, _MAX_PADDING) for size in shape])
    return draw.add_op(draw.input(shape, span), paddings, mode=mode)


def _paddings(draw: Draw, limits: list[int]) -> list[list[int]]:
    """Choose the padding before and after each axis, up to that axis's limit."""
    paddings = []
    for axis in range(-len(limits), 0):
        before = draw.number(f"before {axis}", 0, limits[axis], skew=2)
        after = draw.number(f"after {axis}", 0, limits[axis], skew=2)
        paddings.append([before, after])
    return paddings


@recipe("SLICE")
def _slice(draw: Draw) -> Any:
    shape = draw.shape()
    axes = range(-len(shape), 0)
    starts = [draw.number(f"start {axis}", 0, shape[axis] - 1, skew=2) for axis in axes]
    sizes = []
    for axis in axes:
        size = draw.number(f"size {axis}", 0, shape[axis] - starts[axis])
        sizes.append(size or -1)  # -1 takes all that is left.
    return draw.add_op(draw.input(shape), starts, sizes)


class _AxisRange(NamedTuple):
    """What STRIDED_SLICE takes along one axis, and the mask that has the axis's bit set, if any."""

    begin: int
    end: int
    stride: int
    mask: str | None


@recipe("STRIDED_SLICE")
def _strided_slice(draw: Draw) -> Any:
    shape = draw.shape()
    ranges = [_axis_range(draw, shape, axis) for axis in range(-len(shape), 0)]
    masks = {}
    for mask in _MASKS:
        bits = sum(1 << axis for axis, each in enumerate(ranges) if each.mask == mask)
        if bits:
            masks[mask] = bits
    begins = [each.begin for each in ranges]
    ends = [each.end for each in ranges]
    strides = [each.stride for each in ranges]
    return draw.add_op(draw.input(shape), begins, ends, strides, **masks)


def _axis_range(draw: Draw, shape: Shape, axis: int) -> _AxisRange:
    size = shape[axis]
    first = draw.number(f"first {axis}", 0, size - 1, skew=2)
    last = size - 1 - draw.number(f"last {axis}", 0, size - 1 - first, skew=2)
    mask = draw.pick(f"mask {axis}", (None, None, *_MASKS))
    if mask == "shrink_axis_mask":
        return _AxisRange(first, first + 1, 1, mask)
    stride = draw.pick(f"step {axis}", (1, 1, 2, 3, -1, -2))
    if stride > 0:
        return _AxisRange(first, last + 1, stride, mask)
    # Backwards, the end is counted from the far side, where -1 would mean the last element.
    return _AxisRange(last, first - 1 - size, stride, mask)


@recipe("GATHER")
def _gather(draw: Draw) -> Any:
    shape = draw.shape(max_rank=3)
    axis = draw.axis(len(shape))
    count = draw.size("indices", 9)
    data = draw.input(shape)
    indices_shape = (2, count) if draw.flag("table") else (count,)
    return draw.add_op(data, draw.indices(indices_shape, shape[axis]), axis=axis)
