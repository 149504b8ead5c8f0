"""Rules for operands that say where a slice, a split or a range starts and ends."""

from typing import NamedTuple

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.tensors.ranges.domain import Domain, between, exactly
from litegauge.tensors.ranges.op_rules.table import RuleTable
from litegauge.tensors.ranges.operands import axis_count, constant, input_shape, output_shape

RULES = RuleTable()


class _Progression(NamedTuple):
    """Evenly spaced numbers, as Python's `range` takes them: one run, or one for each axis."""

    start: Array
    stop: Array
    step: Array


@RULES.add("SLICE", 1)
def _slice_begin(bound: BoundOp) -> Domain:
    reason = "where the slice starts"
    sizes = constant(bound, 2)
    if sizes is None:
        latest = np.maximum(input_shape(bound) - output_shape(bound), 0)
        return between(0, latest, reason, is_whole=True)
    # A size of -1 runs to the end, so there the start decides the output's shape.
    runs_to_end = sizes < 0
    lengths = np.where(runs_to_end, output_shape(bound), sizes)
    latest = np.maximum(input_shape(bound) - lengths, 0)
    earliest = np.where(runs_to_end, latest, 0)
    return between(earliest, latest, reason, is_whole=True)


@RULES.add("SPLIT_V", 1)
def _split_sizes(bound: BoundOp) -> Domain:
    sizes = [tensor.shape[_split_v_axis(bound)] for tensor in bound.outputs]
    return exactly(sizes, "the parts' sizes")


@RULES.add("SPLIT_V", 2)
def _split_axis(bound: BoundOp) -> Domain:
    return exactly(_split_v_axis(bound), "an axis")


@RULES.add("STRIDED_SLICE", 1)
def _strided_begin(bound: BoundOp) -> Domain:
    return exactly(_strided_slice(bound).start, "where the slice starts")


@RULES.add("STRIDED_SLICE", 2)
def _strided_end(bound: BoundOp) -> Domain:
    return exactly(_strided_slice(bound).stop, "where the slice ends")


@RULES.add("STRIDED_SLICE", 3)
def _strides(bound: BoundOp) -> Domain:
    return exactly(_strided_slice(bound).step, "the slice's strides")


@RULES.add("RANGE", 0)
def _range_start(bound: BoundOp) -> Domain:
    return exactly(_range(bound).start, "the start of a range")


@RULES.add("RANGE", 1)
def _range_limit(bound: BoundOp) -> Domain:
    return exactly(_range(bound).stop, "the limit of a range")


@RULES.add("RANGE", 2)
def _range_step(bound: BoundOp) -> Domain:
    return exactly(_range(bound).step, "the step of a range")


def _split_v_axis(bound: BoundOp) -> int:
    """The constant axis, or else the one along which the first output differs from the input."""
    axis = constant(bound, 2)
    if axis is not None:
        return int(axis.item())
    return int(np.argmax(input_shape(bound) != output_shape(bound)))


def _strided_slice(bound: BoundOp) -> _Progression:
    rank = axis_count(bound, 1)
    dropped_mask = bound.option("shrinkAxisMask")
    kept_axes = [axis for axis in range(rank) if not dropped_mask & (1 << axis)]
    stored = output_shape(bound)
    counts = np.ones(rank)
    if len(kept_axes) <= stored.size:
        counts[kept_axes] = stored[: len(kept_axes)]
    return _completed(constant(bound, 1), constant(bound, 2), constant(bound, 3), counts)


def _range(bound: BoundOp) -> _Progression:
    count = np.array(output_shape(bound).prod())
    return _completed(constant(bound, 0), constant(bound, 1), constant(bound, 2), count)


def _completed(
    start: Array | None, stop: Array | None, step: Array | None, count: Array
) -> _Progression:
    """Keep the constant operands, and choose those that are None to give `count` elements."""
    if step is None and start is not None and stop is not None:
        distance = stop - start
        step_size = np.maximum(np.ceil(abs(distance) / count), 1)
        step = np.copysign(step_size, distance)
    if step is None:
        step = np.ones(count.shape)
    if start is None and stop is not None:
        start = stop - count * step
    if start is None:
        start = np.where(step < 0, -count * step, 0)
    if stop is None:
        stop = start + count * step
    return _Progression(start, stop, step)
