"""An op's shapes and constants as arrays, for the rules to compute with."""

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.model.quantize import to_real
from litegauge.tensors.ranges.domain import MAX_ELEMENT_BOUNDS

# What a rule raises on an op whose operands do not fit together. That need not be a defect: a
# model with dynamic shapes stores placeholders for them.
MISFIT_ERRORS = (ArithmeticError, IndexError, TypeError, UsageError, ValueError)


def input_shape(bound: BoundOp, position: int = 0) -> Array:
    """The shape of one of the op's inputs."""
    return np.array(bound.input(position).shape, int)


def axis_count(bound: BoundOp, position: int) -> int:
    """The length of an operand that has a value for each axis, such as a shape."""
    count = bound.input(position).count
    if count > MAX_ELEMENT_BOUNDS:
        raise ValueError("no tensor has that many axes")
    return count


def output_shape(bound: BoundOp) -> Array:
    """The stored shape of the op's first output, with no dimension below 1."""
    return np.array([max(size, 1) for size in bound.output.shape], int)


def constant(bound: BoundOp, position: int) -> Array | None:
    """The real values of one of the op's inputs, or None if they exist only at run time."""
    tensor = bound.input(position)
    if tensor.data is None:
        return None
    return to_real(tensor.values, tensor).astype(float)
