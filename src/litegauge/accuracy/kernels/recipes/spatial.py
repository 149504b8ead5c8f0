"""Recipes for ops that resize an image, or move blocks of it to or from another axis."""

from typing import Any

from litegauge.accuracy.kernels.draw import Draw
from litegauge.accuracy.kernels.recipes.registry import NO_INT16, recipe


@recipe("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def _resize(draw: Draw) -> Any:
    options = draw.pick("mode", ({}, {"half_pixel_centers": True}, {"align_corners": True}))
    image = draw.input(draw.shape(min_rank=4))
    new_size = draw.size_2d("new", 14)
    return draw.add_op(image, list(new_size), **options)


@recipe("SPACE_TO_DEPTH DEPTH_TO_SPACE", NO_INT16)
def _space_and_depth(draw: Draw) -> Any:
    block = draw.number("block", 2, 3)
    height, width = draw.size_2d("image", 4)
    depth = draw.size("depth", 9)
    batch = draw.size("batch", 2)
    if draw.op == "SPACE_TO_DEPTH":
        shape = (batch, height * block, width * block, depth)
    else:
        shape = (batch, height, width, depth * block * block)
    return draw.add_op(draw.input(shape), block_size=block)


@recipe("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", NO_INT16)
def _space_and_batch(draw: Draw) -> Any:
    block_height, block_width = draw.size_2d("block", 3)
    height, width = draw.size_2d("image", 5)
    # The one op pads these edges, and the other crops them.
    top = draw.number("edge 0", 0, block_height - 1)
    left = draw.number("edge 1", 0, block_width - 1)
    batch = draw.size("batch", 2)
    depth = draw.size("depth", 9)
    if draw.op == "SPACE_TO_BATCH_ND":
        shape = (batch, height * block_height - top, width * block_width - left, depth)
    else:
        shape = (batch * block_height * block_width, height, width, depth)
    return draw.add_op(draw.input(shape), [block_height, block_width], [[top, 0], [left, 0]])
