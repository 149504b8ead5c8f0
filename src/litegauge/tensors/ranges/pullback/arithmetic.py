"""Carry a domain back through arithmetic, where bounds on an operand can bound the result."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct, structs

from litegauge.model import dtypes
from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.tensors.ranges.domain import MAX_ELEMENT_BOUNDS, Domain
from litegauge.tensors.ranges.operands import constant


class _Operand(Struct, frozen=True):
    """The input whose domain is sought, with the domain required of its op's result."""

    bound: BoundOp
    position: int
    result: Domain

    @property
    def needs_sign_only(self) -> bool:
        """Whether the result must not be negative, and may be as large as it likes."""
        return bool((self.result.low >= 0).all() and np.isinf(self.result.high).all())

    @property
    def needs_positive(self) -> bool:
        """Like `needs_sign_only`, but 0 will not do either."""
        return self.needs_sign_only and bool(self.result.low.any())


def through_arithmetic(bound: BoundOp, position: int, result: Domain) -> Domain | None:
    """The domain of an input that keeps the op's result in `result`. None if no rule gives one."""
    operand = _Operand(bound, position, result)
    if bound.name in _RULES:
        return _RULES[bound.name](operand)
    if bound.name in _BINARY_RULES:
        other = 1 - position
        is_small = bound.input(other).count <= MAX_ELEMENT_BOUNDS
        return _BINARY_RULES[bound.name](operand, constant(bound, other) if is_small else None)
    return None


def _select(operand: _Operand) -> Domain | None:
    is_condition = operand.position == 0
    return None if is_condition else operand.result


def _negate(operand: _Operand) -> Domain:
    result = operand.result
    return result.with_bounds(-result.high, -result.low)


def _rectify(operand: _Operand) -> Domain | None:
    return operand.result if operand.needs_positive else None


def _keep_sign(operand: _Operand) -> Domain | None:
    return operand.result if operand.needs_sign_only else None


def _absolute(operand: _Operand) -> Domain | None:
    return operand.result if _can_hit_zero(operand) else None


def _square(operand: _Operand) -> Domain | None:
    return operand.result if _can_hit_zero(operand) and operand.needs_positive else None


def _can_hit_zero(operand: _Operand) -> bool:
    """A float is all but never exactly 0, so under ABS or SQUARE its sign stays free."""
    tensor = operand.bound.input(0)
    return dtypes.is_integer(tensor.type) and not tensor.quantized


def _accumulate(operand: _Operand) -> Domain | None:
    if operand.position == 0 and operand.needs_sign_only:
        return operand.result.tightest()
    return None


# In the rules for binary ops, `other` holds the other operand's values if it is a small constant.


def _add(operand: _Operand, other: Array | None) -> Domain:
    result = operand.result
    if other is None:
        return result.with_bounds(result.low / 2, result.high / 2)
    return result.with_bounds(result.low - other, result.high - other)


def _subtract(operand: _Operand, other: Array | None) -> Domain | None:
    result = operand.result
    if other is None:
        return None
    if operand.position == 0:
        return result.with_bounds(result.low + other, result.high + other)
    return result.with_bounds(other - result.high, other - result.low)


def _multiply(operand: _Operand, other: Array | None) -> Domain | None:
    if other is None:
        return _keep_sign_unless_squared(operand)
    return _scaled(operand.result, 1 / other)


def _divide(operand: _Operand, other: Array | None) -> Domain | None:
    if other is None:
        return _keep_sign_unless_squared(operand)
    if operand.position == 0 and not dtypes.is_integer(operand.bound.input(0).type):
        return _scaled(operand.result, other)
    return _floor_divide(operand, other)


def _floor_divide(operand: _Operand, other: Array | None) -> Domain | None:
    if other is None or not _is_positive(other):
        return None
    is_divisor = operand.position != 0
    if is_divisor:
        return _keep_sign(operand)
    result = operand.result
    return result.with_bounds(result.low * other, (result.high + 1) * other - 1)


def _minimum(operand: _Operand, other: Array | None) -> Domain | None:
    if operand.result.is_bounded:
        return operand.result  # A clamped index is safe already, but should still cover its table.
    return _keep_sign(operand)


def _maximum(operand: _Operand, other: Array | None) -> Domain | None:
    if operand.result.is_bounded:
        return operand.result  # As for MINIMUM.
    return None if _is_positive(other) else _keep_sign(operand)


def _floor_mod(operand: _Operand, other: Array | None) -> Domain | None:
    if operand.result.is_bounded and operand.position == 0:
        return operand.result  # A wrapped index is safe already, but should still cover its table.
    return None if _is_positive(other) else _keep_sign(operand)


def _is_positive(values: Array | None) -> bool:
    return values is not None and bool((values > 0).all())


def _keep_sign_unless_squared(operand: _Operand) -> Domain | None:
    """For a product or quotient of two run-time tensors. A square's sign is free."""
    indices = operand.bound.op.inputs
    if indices[0] == indices[1]:
        return None
    return _keep_sign(operand)


def _scaled(result: Domain, factor: Array) -> Domain | None:
    if not math.isfinite(factor.sum()):
        return None
    from_low = result.low * factor
    from_high = result.high * factor
    # A negative factor swaps the ends.
    scaled = result.with_bounds(np.minimum(from_low, from_high), np.maximum(from_low, from_high))
    return structs.replace(scaled, is_whole=False)


_RULES: dict[str, Callable[[_Operand], Domain | None]] = {
    "SELECT": _select,
    "SELECT_V2": _select,
    "NEG": _negate,
    "RELU": _rectify,
    "RELU6": _rectify,
    "LEAKY_RELU": _keep_sign,
    "TANH": _keep_sign,
    "SQRT": _keep_sign,
    "ABS": _absolute,
    "SQUARE": _square,
    "SUM": _accumulate,
    "CUMSUM": _accumulate,
    "REDUCE_PROD": _accumulate,
}
_BINARY_RULES: dict[str, Callable[[_Operand, Array | None], Domain | None]] = {
    "ADD": _add,
    "SUB": _subtract,
    "MUL": _multiply,
    "DIV": _divide,
    "FLOOR_DIV": _floor_divide,
    "MINIMUM": _minimum,
    "MAXIMUM": _maximum,
    "FLOOR_MOD": _floor_mod,
}
