"""Shape rules of ops that pick elements, by ranges or by indices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Operator
from litegauge.model.shapes.rules import (
    RuleTable,
    Shape,
    input_ints,
    input_shape,
    insert_axis,
    positive_axis,
    replace_axis,
)

RULES = RuleTable()


@RULES.add("SLICE")
def _slice(op: BoundOp) -> Shape:
    """The inputs are the data, the begins and the sizes. A size of -1 reaches to the end."""
    axes = zip(input_shape(op), input_ints(op, 1), input_ints(op, 2), strict=True)
    return tuple(length - begin if size == -1 else size for length, begin, size in axes)


@RULES.add("STRIDED_SLICE")
def _strided_slice(op: BoundOp) -> Shape:
    index = strided_index(op.op, input_ints(op, 1), input_ints(op, 2), input_ints(op, 3))
    stand_in = np.broadcast_to(np.False_, input_shape(op))  # The view takes no memory.
    return tuple(stand_in[index].shape)


def strided_index(op: Operator, *operands: Sequence[int]) -> tuple[Any, ...]:
    """Turn STRIDED_SLICE's `operands` (begins, ends, strides) into the equivalent numpy index."""
    return tuple(
        _index_item(op, position, begin, end, stride)
        for position, (begin, end, stride) in enumerate(zip(*operands, strict=True))
    )


def _index_item(op: Operator, position: int, begin: int, end: int, stride: int) -> Any:
    def is_set(mask: str) -> bool:
        return bool(op.option(mask) >> position & 1)

    if is_set("ellipsisMask"):
        return Ellipsis
    if is_set("newAxisMask"):
        return np.newaxis
    if is_set("shrinkAxisMask"):
        return 0 if is_set("beginMask") else begin
    if op.option("offset"):  # The end counts from the begin.
        end += begin
    start = None if is_set("beginMask") else begin
    stop = None if is_set("endMask") else end
    return slice(start, stop, stride)


@RULES.add("GATHER")
def _gather(op: BoundOp) -> Shape:
    """The indices' dimensions, less their batch ones, take the place of `axis`."""
    table = input_shape(op)
    axis = positive_axis(op.option("axis"), len(table))
    indices = input_shape(op, 1)
    return replace_axis(table, axis, *indices[op.option("batchDims") :])


@RULES.add("GATHER_ND")
def _gather_nd(op: BoundOp) -> Shape:
    """The last axis of the indices holds coordinates in the table's leading axes."""
    indices = input_shape(op, 1)
    table = input_shape(op, 0)
    coordinates = indices[-1]
    return (*indices[:-1], *table[coordinates:])


@RULES.add("EMBEDDING_LOOKUP")
def _embedding_lookup(op: BoundOp) -> Shape:
    indices = input_shape(op, 0)
    table = input_shape(op, 1)
    return (*indices, *table[1:])


@RULES.add("ONE_HOT")
def _one_hot(op: BoundOp) -> Shape:
    indices = input_shape(op)
    axis = positive_axis(op.option("axis"), len(indices) + 1)
    depth = input_ints(op, 1)[0]
    return insert_axis(indices, axis, depth)
