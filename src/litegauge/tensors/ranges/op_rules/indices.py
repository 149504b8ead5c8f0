"""Rules for operands that point into another tensor: indices, segment ids and offsets."""

import numpy as np
from numpy.typing import ArrayLike

from litegauge.model.bound_op import BoundOp
from litegauge.tensors.ranges.domain import Domain, between, exactly
from litegauge.tensors.ranges.op_rules.table import RuleTable
from litegauge.tensors.ranges.operands import input_shape, output_shape

RULES = RuleTable()
UNSORTED_SEGMENT_OPS = (
    "UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN"
)


def _indices_into(dimensions: ArrayLike) -> Domain:
    """Indices into one dimension, or coordinates in several."""
    sizes = np.asarray(dimensions)
    table = f"{sizes.item():,} entries" if sizes.size == 1 else "x".join(map(str, sizes))
    return between(0, np.maximum(sizes - 1, 0), f"indices into {table}", is_whole=True)


@RULES.add("GATHER", 1)
def _gather_indices(bound: BoundOp) -> Domain:
    return _indices_into(input_shape(bound)[bound.option("axis")])


@RULES.add("GATHER_ND", 1)
def _gather_coordinates(bound: BoundOp) -> Domain:
    indexed_axes = input_shape(bound, 1)[-1]
    return _indices_into(input_shape(bound)[:indexed_axes])


@RULES.add("EMBEDDING_LOOKUP", 0)
def _embedding_ids(bound: BoundOp) -> Domain:
    return _indices_into(input_shape(bound, 1)[0])


@RULES.add("EMBEDDING_LOOKUP_SPARSE", 0)
def _sparse_embedding_ids(bound: BoundOp) -> Domain:
    return _indices_into(input_shape(bound, 4)[0])


@RULES.add("SCATTER_ND", 0)
def _scatter_coordinates(bound: BoundOp) -> Domain:
    indexed_axes = input_shape(bound)[-1]
    return _indices_into(output_shape(bound)[:indexed_axes])


@RULES.add("SPARSE_TO_DENSE", 0)
def _dense_coordinates(bound: BoundOp) -> Domain:
    return _indices_into(output_shape(bound))


@RULES.add("ONE_HOT", 0)
def _one_hot_indices(bound: BoundOp) -> Domain:
    return _indices_into(output_shape(bound)[bound.option("axis")])


@RULES.add(UNSORTED_SEGMENT_OPS, 1)
def _unsorted_segment_ids(bound: BoundOp) -> Domain:
    return _indices_into(output_shape(bound)[0])


@RULES.add("SEGMENT_SUM", 1)
def _sorted_segment_ids(bound: BoundOp) -> Domain:
    """Spread the rows evenly over the segments, in order."""
    rows = input_shape(bound)[0]
    segments = min(output_shape(bound)[0], rows)
    return exactly(np.arange(rows) * segments // rows, "sorted segments")


@RULES.add("REVERSE_SEQUENCE", 1)
def _sequence_lengths(bound: BoundOp) -> Domain:
    longest = input_shape(bound)[bound.option("seqDim")]
    return between(1, longest, "sequence lengths", is_whole=True)


@RULES.add("DYNAMIC_UPDATE_SLICE", 2)
def _update_start(bound: BoundOp) -> Domain:
    latest = input_shape(bound, 0) - input_shape(bound, 1)
    return between(0, latest, "where the update starts", is_whole=True)
