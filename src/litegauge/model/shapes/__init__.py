"""The output shapes and types of common ops, from their inputs and options."""

from collections.abc import Sequence

from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Operator, Tensor
from litegauge.model.schema import TYPE_NAMES
from litegauge.model.shapes import arithmetic, indexing, layout
from litegauge.model.shapes.arithmetic import COMPARISONS, REDUCTIONS
from litegauge.model.shapes.indexing import strided_index
from litegauge.model.shapes.rules import Shape, Unknown

__all__ = [
    "COMPARISONS",
    "REDUCTIONS",
    "Shape",
    "data_input",
    "fixed_type",
    "output_shapes",
    "strided_index",
]

_RULES = {**arithmetic.RULES, **indexing.RULES, **layout.RULES}

# The position of the data input, for the ops where it is not the first.
_DATA_INPUTS = {
    "EMBEDDING_LOOKUP": 1,
    "FILL": 1,
    "SELECT": 1,
    "SELECT_V2": 1,
    "SPLIT": 1,
    "TRANSPOSE_CONV": 2,
    "ONE_HOT": 2,
}
_OUTPUT_TYPE_OPTIONS = ("outputType", "outType", "outDataType")
_FIXED_TYPES = {"DEQUANTIZE": "float32", "RANK": "int32", "VAR_HANDLE": "resource"}


def output_shapes(op: Operator, inputs: Sequence[Tensor | None]) -> list[Shape] | None:
    """One shape per output, or None if unknown. Raises ValueError for operands that do not fit."""
    if op.custom or op.name not in _RULES:
        return None
    try:
        found = _RULES[op.name](BoundOp(op, tuple(inputs)))
    except Unknown:
        return None
    except (IndexError, ZeroDivisionError, TypeError, OverflowError):
        raise ValueError("an input, a dimension or an option is missing or zero") from None
    return found if isinstance(found, list) else [found]


def data_input(op: Operator) -> int:
    """The position of the input that carries the data, as opposed to shapes or indices."""
    return _DATA_INPUTS.get(op.name, 0)


def fixed_type(op: Operator, position: int) -> str | None:
    """An output's type where the op or its options decide it; None where the data input does."""
    if op.name in COMPARISONS.split():
        return "bool"
    for option in _OUTPUT_TYPE_OPTIONS:
        if hasattr(op.options, option):
            return TYPE_NAMES.get(op.option(option))
    if op.name == "TOPK_V2" and position == 1:  # The indices.
        return "int32"
    return _FIXED_TYPES.get(op.name)
