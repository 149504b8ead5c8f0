"""Recipes for ops that move values about."""

from typing import Any

from litegauge.accuracy.kernels.draw import Draw, Shape, recipe

_NO_INT16 = ("float32", "int8")


def _with(shape: Shape, axis: int, size: int) -> Shape:
    return tuple(size if i == axis % len(shape) else n for i, n in enumerate(shape))


@recipe("RESHAPE")
def _reshape(d: Draw) -> Any:
    shape = d.shape()
    kept = shape[::-1][: d.number("kept axes", 0, len(shape))]
    return d.make(d.input(shape, d.span()), [-1, *kept])


@recipe("EXPAND_DIMS")
def _expand_dims(d: Draw) -> Any:
    shape = d.shape()
    return d.make(d.input(shape, d.span()), d.axis(len(shape) + 1))


@recipe("SQUEEZE")
def _squeeze(d: Draw) -> Any:
    shape = d.shape(2)
    axis = d.axis(len(shape))
    return d.make(d.input(_with(shape, axis, 1), d.span()), squeeze_dims=[axis])


@recipe("TRANSPOSE")
def _transpose(d: Draw) -> Any:
    shape = d.shape(2, 5)
    left = list(range(len(shape)))
    order = [left.pop(d.number(f"order {i}", 0, len(left) - 1)) for i in range(len(shape))]
    return d.make(d.input(shape, d.span()), order)


@recipe("CONCATENATION")
def _concatenation(d: Draw) -> Any:
    shape, span = d.shape(), d.span()
    axis = d.axis(len(shape))
    sizes = [d.size(f"part {i}", 9) for i in range(d.number("parts", 2, 5))]
    return d.make(*(d.input(_with(shape, axis, n), span) for n in sizes), axis=axis)


@recipe("PACK")
def _pack(d: Draw) -> Any:
    shape, span = d.shape(1, 3), d.span()
    parts = [d.input(shape, span) for _ in range(d.number("parts", 2, 4))]
    return d.make(*parts, axis=d.axis(len(shape) + 1))


@recipe("UNPACK")
def _unpack(d: Draw) -> Any:
    shape = d.shape(2)
    axis = d.axis(len(shape))
    return d.make(d.input(_with(shape, axis, d.number("parts", 1, 4)), d.span()), axis=axis)


@recipe("SPLIT SPLIT_V")
def _split(d: Draw) -> Any:
    shape, parts = d.shape(), d.number("parts", 2, 4)
    axis = d.axis(len(shape))
    if d.op == "SPLIT":
        x = d.input(_with(shape, axis, shape[axis] * parts), d.span())
        return d.make(axis, x, num_splits=parts)
    sizes = [d.size(f"part {i}", 9) for i in range(parts)]
    return d.make(d.input(_with(shape, axis, sum(sizes)), d.span()), sizes, axis)


@recipe("PAD PADV2 MIRROR_PAD")
def _pad(d: Draw) -> Any:
    shape, span = d.shape(), d.span()
    mode = d.pick("mode", ("symmetric", "reflect")) if d.op == "MIRROR_PAD" else None
    rooms = [min(n - (mode == "reflect"), 3) if mode else 3 for n in shape]
    edges = [
        [d.number(f"{side} {i}", 0, room, skew=2) for side in ("before", "after")]
        for i, room in enumerate(rooms, -len(shape))
    ]
    x = d.input(shape, span)
    if mode:
        return d.make(x, edges, mode=mode)
    return d.make(x, edges, *[span[1] / 3] * (d.op == "PADV2"))


@recipe("SLICE")
def _slice(d: Draw) -> Any:
    shape = d.shape()
    starts = [d.number(f"start {i}", 0, n - 1, skew=2) for i, n in enumerate(shape, -len(shape))]
    sizes = [
        d.number(f"size {i}", 0, n - start) or -1
        for i, (n, start) in enumerate(zip(shape, starts, strict=True), -len(shape))
    ]
    return d.make(d.input(shape, d.span()), starts, sizes)


@recipe("STRIDED_SLICE")
def _strided_slice(d: Draw) -> Any:
    shape, slices = d.shape(), []
    masks = {"begin_mask": 0, "end_mask": 0, "shrink_axis_mask": 0}
    for place, n in enumerate(shape):
        i = place - len(shape)
        first = d.number(f"first {i}", 0, n - 1, skew=2)
        last = n - 1 - d.number(f"last {i}", 0, n - 1 - first, skew=2)
        mask = d.pick(f"mask {i}", (None, None, *masks))
        step = 1 if mask == "shrink_axis_mask" else d.pick(f"step {i}", (1, 1, 2, 3, -1, -2))
        last = first if mask == "shrink_axis_mask" else last
        # Backwards, the end is counted from the far side, where -1 would mean the last element.
        slices.append((first, last + 1, step) if step > 0 else (last, first - 1 - n, step))
        if mask:
            masks[mask] |= 1 << place
    begin, end, strides = map(list, zip(*slices, strict=True))
    used = {name: bits for name, bits in masks.items() if bits}
    return d.make(d.input(shape, d.span()), begin, end, strides, **used)


@recipe("GATHER")
def _gather(d: Draw) -> Any:
    shape = d.shape(1, 3)
    axis, count = d.axis(len(shape)), d.size("indices", 9)
    x = d.input(shape, d.span())
    return d.make(x, d.indices((2, count) if d.flag("table") else (count,), shape[axis]), axis=axis)


@recipe("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def _resize(d: Draw) -> Any:
    mode = d.pick("mode", ({}, {"half_pixel_centers": True}, {"align_corners": True}))
    return d.make(d.input(d.shape(4), d.span()), list(d.pair("new", 14)), **mode)


@recipe("SPACE_TO_DEPTH DEPTH_TO_SPACE", _NO_INT16)
def _blocks(d: Draw) -> Any:
    block, (height, width), depth = d.number("block", 2, 3), d.pair("image", 4), d.size("depth", 9)
    if d.op == "SPACE_TO_DEPTH":
        height, width = height * block, width * block
    else:
        depth *= block * block
    return d.make(d.input((d.size("batch", 2), height, width, depth), d.span()), block_size=block)


@recipe("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", _NO_INT16)
def _batches(d: Draw) -> Any:
    blocks, sides = d.pair("block", 3), d.pair("image", 5)
    edges = [[d.number(f"edge {i}", 0, block - 1), 0] for i, block in enumerate(blocks)]
    batch = d.size("batch", 2)
    if d.op == "SPACE_TO_BATCH_ND":
        sides = sides[0] * blocks[0] - edges[0][0], sides[1] * blocks[1] - edges[1][0]
    else:
        batch *= blocks[0] * blocks[1]
    return d.make(d.input((batch, *sides, d.size("depth", 9)), d.span()), list(blocks), edges)
