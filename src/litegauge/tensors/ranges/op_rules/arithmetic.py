"""Rules for operands of functions that are not defined everywhere, such as divisors."""

import numpy as np

from litegauge.model import dtypes
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Tensor
from litegauge.tensors.ranges.domain import Domain, between
from litegauge.tensors.ranges.op_rules.table import RuleTable
from litegauge.tensors.ranges.operands import constant

RULES = RuleTable()
# Far enough from 0 that a quotient or a logarithm stays moderate, even in float16.
_SMALLEST_FLOAT = 0.01
_LARGEST_INTEGER_EXPONENT = 4


def _positive(tensor: Tensor, reason: str) -> Domain:
    smallest = tensor.scale if dtypes.is_integer(tensor.type) else _SMALLEST_FLOAT
    return between(smallest, np.inf, reason)


@RULES.add("DIV FLOOR_DIV FLOOR_MOD STABLEHLO_DIVIDE STABLEHLO_REMAINDER", 1)
def _divisor(bound: BoundOp) -> Domain:
    return _positive(bound.input(1), "a divisor")


@RULES.add("LOG STABLEHLO_LOG", 0)
def _under_logarithm(bound: BoundOp) -> Domain:
    return _positive(bound.input(0), "under a logarithm")


@RULES.add("RSQRT STABLEHLO_RSQRT", 0)
def _under_reciprocal_root(bound: BoundOp) -> Domain:
    return _positive(bound.input(0), "under a root")


@RULES.add("SQRT", 0)
def _under_root(bound: BoundOp) -> Domain:
    return between(0, np.inf, "under a root")


@RULES.add("RIGHT_SHIFT", 1)
def _shift(bound: BoundOp) -> Domain:
    bits = dtypes.bits(bound.input(0).type) or 8
    return between(0, bits - 1, "a shift", is_whole=True)


@RULES.add("POW STABLEHLO_POWER", 0)
def _power_base(bound: BoundOp) -> Domain | None:
    """A float base must be positive, unless every exponent is one of 0, 1, 2..."""
    base = bound.input(0)
    exponent = constant(bound, 1)
    if dtypes.is_integer(base.type):
        return None
    if exponent is not None and ((exponent >= 0) & (exponent % 1 == 0)).all():
        return None
    return _positive(base, "the base of a power")


@RULES.add("POW STABLEHLO_POWER", 1)
def _exponent(bound: BoundOp) -> Domain | None:
    if not dtypes.is_integer(bound.input(1).type):
        return None
    # The kernel refuses a negative integer exponent, and a large one overflows.
    return between(0, _LARGEST_INTEGER_EXPONENT, "an exponent")


@RULES.add("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", 3, 5)
def _suppression_threshold(bound: BoundOp) -> Domain:
    return between(_SMALLEST_FLOAT, 1, "a threshold")
