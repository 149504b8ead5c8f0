"""Rules for operands that set an output's size: shapes, counts, paddings and block shapes."""

import itertools
import math

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.tensors.ranges.domain import Domain, exactly
from litegauge.tensors.ranges.op_rules.indices import UNSORTED_SEGMENT_OPS
from litegauge.tensors.ranges.op_rules.table import RuleTable
from litegauge.tensors.ranges.operands import axis_count, constant, input_shape, output_shape

RULES = RuleTable()
_SHAPE_REASON = "the output's shape"
_MAX_BLOCK_SIZE = 64
_MAX_BLOCK_RANK = 2


@RULES.add("TRANSPOSE_CONV CONV_3D_TRANSPOSE FILL RANDOM_UNIFORM RANDOM_STANDARD_NORMAL", 0)
@RULES.add("SPARSE_TO_DENSE", 1)
@RULES.add("SCATTER_ND", 2)
def _stored_shape(bound: BoundOp) -> Domain:
    return exactly(output_shape(bound), _SHAPE_REASON)


@RULES.add("SLICE", 2)
def _slice_size(bound: BoundOp) -> Domain:
    return exactly(np.minimum(output_shape(bound), input_shape(bound)), _SHAPE_REASON)


@RULES.add("RESHAPE", 1)
def _new_shape(bound: BoundOp) -> Domain:
    shape = output_shape(bound)
    elements = bound.input(0).count
    rank = axis_count(bound, 1)
    if shape.size != rank:
        shape = np.ones(rank, int)
    if shape.prod() != elements:
        # The stored shape is a placeholder, so its dynamic dimension takes up the rest.
        signature = bound.output.shape_signature or ()
        dynamic_axis = signature.index(-1) if -1 in signature else len(signature)
        axis = dynamic_axis % shape.size
        shape[axis] = 1
        shape[axis] = elements // shape.prod()
    return exactly(shape, _SHAPE_REASON)


@RULES.add("BROADCAST_TO", 1)
def _broadcast_shape(bound: BoundOp) -> Domain:
    given = input_shape(bound)
    stored = output_shape(bound)
    rank = max(axis_count(bound, 1), given.size, stored.size)
    # numpy's own broadcast_shapes stops at 32 dimensions.
    given = np.pad(given, (rank - given.size, 0), constant_values=1)
    stored = np.pad(stored, (rank - stored.size, 0), constant_values=1)
    if ((given != stored) & (given != 1) & (stored != 1)).any():
        raise ValueError("the input does not broadcast to the output")
    return exactly(np.where(given == 1, stored, given), _SHAPE_REASON)


@RULES.add("BROADCAST_ARGS", 0, 1)
def _broadcastable_shape(bound: BoundOp) -> Domain:
    return exactly(1, "a shape that broadcasts")


@RULES.add("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", 1)
def _new_height_and_width(bound: BoundOp) -> Domain:
    return exactly(output_shape(bound)[1:3], "the new size")


@RULES.add("TILE", 1)
def _multiples(bound: BoundOp) -> Domain:
    multiples = output_shape(bound) // input_shape(bound)
    return exactly(np.maximum(multiples, 1), "the multiples")


@RULES.add("ONE_HOT", 1)
def _depth(bound: BoundOp) -> Domain:
    return exactly(output_shape(bound)[bound.option("axis")], "the depth")


@RULES.add(UNSORTED_SEGMENT_OPS, 2)
def _segment_count(bound: BoundOp) -> Domain:
    return exactly(output_shape(bound)[0], "the number of segments")


@RULES.add("TOPK_V2 MULTINOMIAL", 1)
def _result_count(bound: BoundOp) -> Domain:
    shape = output_shape(bound)
    return exactly(shape[-1] if shape.size else 1, "k")


@RULES.add("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", 2)
def _box_count(bound: BoundOp) -> Domain:
    return exactly(output_shape(bound)[0], "the number of boxes")


@RULES.add("RFFT2D", 1)
def _fft_lengths(bound: BoundOp) -> Domain:
    height, frequencies = output_shape(bound)[-2:]
    width = max(2 * frequencies - 2, 1)  # A real FFT of n values has n / 2 + 1 frequencies.
    return exactly([height, width], "the FFT's lengths")


@RULES.add("PAD PADV2 MIRROR_PAD", 1)
def _paddings(bound: BoundOp) -> Domain:
    before = input_shape(bound)
    after = output_shape(bound)
    growth = np.maximum(after - before, 0) if after.size == before.size else np.zeros_like(before)
    return exactly(_on_both_ends(growth), "the paddings")


@RULES.add("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", 1)
def _block_shape(bound: BoundOp) -> Domain:
    return exactly(_blocks(bound), "the block's shape")


@RULES.add("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", 2)
def _paddings_or_crops(bound: BoundOp) -> Domain:
    if bound.name == "SPACE_TO_BATCH_ND":
        spatial = input_shape(bound)
        batched = output_shape(bound)
    else:
        batched = input_shape(bound)
        spatial = output_shape(bound)
    block = _blocks(bound)
    excess = _excess(batched, spatial, block, block.size)
    return exactly(_on_both_ends(np.maximum(excess, 0)), "the paddings or crops")


def _on_both_ends(amounts: Array) -> Array:
    """Split each axis's amount into a row of two: before and after."""
    before = amounts // 2
    return np.stack([before, amounts - before], 1)


def _blocks(bound: BoundOp) -> Array:
    """The constant block shape, or else the one that needs the least padding or cropping."""
    both_shapes = (input_shape(bound), output_shape(bound))
    batched, spatial = sorted(both_shapes, key=lambda shape: -shape[0])
    stored = constant(bound, 1)
    if stored is not None:
        return stored.astype(int)
    rank = bound.input(1).count
    block_area = batched[0] // spatial[0]
    sizes = range(1, min(block_area, _MAX_BLOCK_SIZE) + 1)
    candidates = itertools.product(sizes, repeat=min(rank, _MAX_BLOCK_RANK))
    fitting = [np.array(block) for block in candidates if math.prod(block) == block_area]
    return min(fitting, key=lambda block: abs(_excess(batched, spatial, block, rank)).sum())


def _excess(batched: Array, spatial: Array, block: Array, rank: int) -> Array:
    """By how much the blocks overshoot each of the `rank` dimensions after the batch."""
    axes = slice(1, 1 + rank)
    excess: Array = batched[axes] * block - spatial[axes]
    return excess
