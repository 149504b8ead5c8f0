"""Rules for operands that name axes. They try candidates until the output shapes come out."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from litegauge.model import shapes
from litegauge.model.bound_op import BoundOp
from litegauge.model.builder import constants
from litegauge.tensors.ranges.domain import MAX_ELEMENT_BOUNDS, Domain, exactly
from litegauge.tensors.ranges.op_rules.table import RuleTable

RULES = RuleTable()
_MAX_CANDIDATES = 720  # Every permutation of six axes.
_MAX_REDUCED_RANK = 8


def _search(
    bound: BoundOp, position: int, candidates: Iterable[Sequence[int]], reason: str
) -> Domain:
    """The first candidate that gives the stored output shapes, or else the very first."""
    tried = list(itertools.islice(candidates, _MAX_CANDIDATES))
    for values in tried:
        if _gives_stored_shapes(bound, position, values):
            return exactly(values, reason)
    return exactly(tried[0], reason)


def _gives_stored_shapes(bound: BoundOp, position: int, values: Sequence[int]) -> bool:
    inputs = list(bound.inputs)
    inputs[position] = constants.tensor(values)
    try:
        inferred = shapes.output_shapes(bound.op, inputs)
    except ValueError:
        return False
    return inferred == [tensor.shape for tensor in bound.outputs]


@RULES.add("SPLIT", 0)
def _split_axis(bound: BoundOp) -> Domain:
    rank = len(bound.input(1).shape)
    return _search(bound, 0, ([axis] for axis in range(rank)), "an axis")


@RULES.add("EXPAND_DIMS", 1)
def _new_axis(bound: BoundOp) -> Domain:
    rank = len(bound.input(0).shape)
    return _search(bound, 1, ([axis] for axis in range(rank + 1)), "an axis")


@RULES.add("TRANSPOSE", 1)
def _permutation(bound: BoundOp) -> Domain:
    rank = len(bound.input(0).shape)
    return _search(bound, 1, itertools.permutations(range(rank)), "a permutation")


@RULES.add(f"{shapes.REDUCTIONS} CUMSUM REVERSE_V2", 1)
def _reduced_axes(bound: BoundOp) -> Domain:
    """Try the last axes first. An axis is repeated only if there are too few."""
    rank = len(bound.input(0).shape)
    count = bound.input(1).count
    axes = range(min(rank, _MAX_REDUCED_RANK))
    if count <= rank:
        candidates = list(itertools.combinations(axes, count))
        return _search(bound, 1, reversed(candidates), "an axis")
    if count > MAX_ELEMENT_BOUNDS:
        return _search(bound, 1, ([axis] for axis in reversed(axes)), "an axis")
    # Repeats change no shape, so each set of axes is tried once, and then its last axis fills up.
    candidates = list(itertools.combinations_with_replacement(axes, len(axes)))
    found = _search(bound, 1, _first_of_each_set(reversed(candidates)), "an axis")
    return exactly(np.pad(found.low, (0, count - len(axes)), mode="edge"), found.reason)


def _first_of_each_set(candidates: Iterable[Sequence[int]]) -> Iterable[Sequence[int]]:
    first: dict[frozenset[int], Sequence[int]] = {}
    for axes in candidates:
        first.setdefault(frozenset(axes), axes)
    return first.values()
