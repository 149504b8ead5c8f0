"""The cycles that an op takes on a Cortex-M core without wait states, from a fitted table.

A row of `data/cycles.csv` belongs to an op, its type and a code path. It has a term, and a
coefficient in the column of each build. The op's cycles are the sum of coefficient times term.

A term is 1, or a product of variables (see `cycle_variables`), each of which may be followed by
steps: /n divides and rounds down, ^n divides and rounds up, and %n takes the remainder.
"""

import functools
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from litegauge.hardware.cycle_paths import path_of
from litegauge.hardware.cycle_variables import Variables, data_input, variables_of
from litegauge.hardware.tables import read_table
from litegauge.hardware.targets import Target
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Subgraph

# By target and build. Assertions cost CMSIS-NN little, so its release builds have no own column.
_COLUMNS = {
    "cortex-m4": {"default": "m4-reference-checked", "release": "m4-reference"},
    "cortex-m4-cmsis": {"default": "m4-cmsis", "release": "m4-cmsis", "size": "m4-cmsis-size"},
    "cortex-m0plus-cmsis": {"default": "m0plus-cmsis", "release": "m0plus-cmsis"},
    "cortex-m55-cmsis": {"default": "m55-cmsis", "release": "m55-cmsis"},
}
_STEPS: dict[str, Callable[[int, int], int]] = {
    "/": operator.floordiv,
    "^": lambda value, divisor: -(-value // divisor),
    "%": operator.mod,
}
_WEIGHTED_OPS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "SVDF", "TRANSPOSE_CONV")


class _Kernel(NamedTuple):
    """What the rows that apply to one op have in common."""

    op: str
    type: str
    path: str


def timed_builds(target: Target) -> list[str]:
    """The builds of a target that the table has a column for."""
    return list(_COLUMNS.get(target.name, ()))


def subgraph_cycles(subgraph: Subgraph, target: Target, build: str) -> list[int | None]:
    """The cycles of each op, as `op_cycles` gives them."""
    ops = (BoundOp.of(op, subgraph.tensors) for op in subgraph.operators)
    return [op_cycles(op, target, build) for op in ops]


def op_cycles(op: BoundOp, target: Target, build: str) -> int | None:
    """An op's cycles in one of the target's `timed_builds`, or None if the table lacks the op."""
    rows_by_kernel = _rows(_COLUMNS[target.name][build])
    if op.op.custom:
        return None
    try:
        rows = rows_by_kernel.get(_Kernel(op.name, "any", ""))
        variables = {}
        if rows is None:
            if _is_hybrid(op):
                return None
            name = "PAD" if op.name == "PADV2" else op.name
            variables = variables_of(op)
            rows = rows_by_kernel.get(_Kernel(name, data_input(op).type, path_of(op)))
    except (ValueError, IndexError, ZeroDivisionError):
        return None  # An operand is missing, has a wrong rank, or is not the constant it should be.
    if rows is None:
        return None
    return round(sum(coefficient * _value(term, variables) for term, coefficient in rows))


def _is_hybrid(op: BoundOp) -> bool:
    """Whether it has float data and integer weights, which the float kernels do not take."""
    if op.name not in _WEIGHTED_OPS:
        return False
    return data_input(op).type == "float32" and op.input(1).type != "float32"


@functools.cache
def _rows(column: str) -> dict[_Kernel, list[tuple[str, float]]]:
    """Each kernel's terms, with their coefficients in one column."""
    rows: dict[_Kernel, list[tuple[str, float]]] = {}
    for row in read_table("cycles.csv"):
        if row[column]:
            kernel = _Kernel(row["op"], row["type"], row["path"])
            rows.setdefault(kernel, []).append((row["term"], float(row[column])))
    return rows


def _value(term: str, variables: Variables) -> int:
    product = 1
    for variable, steps in _factors(term):
        value = variables[variable]
        for step, divisor in steps:
            value = _STEPS[step](value, divisor)
        product *= value
    return product


@functools.cache
def _factors(term: str) -> list[tuple[str, list[tuple[str, int]]]]:
    """Split a term such as P*C%4 into its variables, each with its steps."""
    factors = []
    for variable, text in re.findall(r"([A-Z])([^*]*)", term):
        steps = [(step, int(divisor)) for step, divisor in re.findall(r"(\D)(\d+)", text)]
        factors.append((variable, steps))
    return factors
