"""What a shape rule is, and how it reads an op's operands.

A rule takes an op and returns the shape of its output, or a list if it has not exactly one. It
raises ValueError to say why operands do not fit. It need not guard against a missing input or
dimension, or a zero option: `output_shapes` reports the IndexError or ZeroDivisionError.
"""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from litegauge.model.bound_op import BoundOp, Malformed

Shape: TypeAlias = tuple[int, ...]
Rule: TypeAlias = Callable[[BoundOp], Shape | list[Shape]]

# A damaged model may ask for any number of outputs, or give its weights as a shape.
MAX_OUTPUTS = 4096
_MAX_CONSTANT_ELEMENTS = 4096

_Rule = TypeVar("_Rule", bound=Rule)


class Unknown(Exception):
    """The shape depends on values that exist only at run time."""


class RuleTable(dict[str, Rule]):
    """Shape rules by the name of their op."""

    def add(self, op_names: str) -> Callable[[_Rule], _Rule]:
        """Make the decorated function the rule of these ops, which are separated by spaces."""

        def register(rule: _Rule) -> _Rule:
            for name in op_names.split():
                self[name] = rule
            return rule

        return register


def input_shape(op: BoundOp, position: int = 0) -> Shape:
    """The shape of an input that the op must have."""
    tensor = op.inputs[position]
    if tensor is None:
        raise Malformed(f"input {position} is missing")
    return tensor.shape


def input_shapes(op: BoundOp) -> list[Shape]:
    """The shapes of all inputs, of which none may be left out."""
    return [input_shape(op, position) for position in range(len(op.inputs))]


def input_ints(op: BoundOp, position: int) -> list[int]:
    """The values of a small constant input, such as axes. Raises Unknown for any other input."""
    tensor = op.inputs[position]
    if tensor is None or tensor.data is None or tensor.count > _MAX_CONSTANT_ELEMENTS:
        raise Unknown
    return [int(value) for value in tensor.values.ravel()]


def positive_axis(axis: int, rank: int) -> int:
    """An axis that may count from the end, counted from the start. IndexError if out of range."""
    return range(rank)[axis]


def replace_axis(shape: Shape, axis: int, *sizes: int) -> Shape:
    """The shape with `sizes` in place of one axis. With no sizes, the axis is removed."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def insert_axis(shape: Shape, axis: int, size: int) -> Shape:
    """The shape with a new dimension at `axis`."""
    return (*shape[:axis], size, *shape[axis:])
