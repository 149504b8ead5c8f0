"""The values of the small integer tensors in which a model computes shapes for itself.

With a dynamic batch, a converter writes `RESHAPE(x, PACK(STRIDED_SLICE(SHAPE(x)), 64))`. The
shape of that RESHAPE can be known only by following those values.
"""

import math
from collections.abc import Sequence

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.shapes.indexing import strided_index
from litegauge.model.shapes.rules import Shape

_SHAPE_TYPES = ("int32", "int64")
_MAX_ELEMENTS = 64

_KEEP_VALUES = ("CAST", "EXPAND_DIMS", "RESHAPE", "SQUEEZE")
_ELEMENTWISE = {
    "ADD": np.add,
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.mod,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "MUL": np.multiply,
    "SUB": np.subtract,
}


def shape_values(op: BoundOp, shapes: Sequence[Shape]) -> list[Array] | None:
    """The values of the op's outputs, which have these shapes; None if they cannot be told."""
    if not shapes or not all(map(_can_hold_shape, op.outputs, shapes)):
        return None
    if op.name == "SHAPE":
        return [np.array(op.input(0).shape)]
    if op.option("fusedActivationFunction") or not all(map(_has_shape_values, op.inputs)):
        return None
    try:
        with np.errstate(all="raise"):
            result = _computed(op, [tensor.values for tensor in op.inputs if tensor])
        if result is None:
            return None
        return list(np.reshape(result, (len(shapes), *shapes[0])))
    except (ArithmeticError, IndexError, TypeError, ValueError):
        return None  # The runtime would fail on these values too.


def _can_hold_shape(tensor: Tensor, shape: Shape) -> bool:
    is_plain_integer = tensor.type in _SHAPE_TYPES and not tensor.quantized
    return is_plain_integer and math.prod(shape) <= _MAX_ELEMENTS


def _has_shape_values(tensor: Tensor | None) -> bool:
    if tensor is None or tensor.data is None:
        return False
    return _can_hold_shape(tensor, tensor.shape)


def _computed(op: BoundOp, inputs: list[Array]) -> Array | None:
    """The values of all the op's outputs, one after another, or None for an op not listed here."""
    first = inputs[0]
    if op.name in _KEEP_VALUES:
        return first
    if op.name in _ELEMENTWISE:
        return np.asarray(_ELEMENTWISE[op.name](first, inputs[1]))
    match op.name:
        case "PACK":
            return np.stack(inputs, op.option("axis"))
        case "UNPACK":
            return np.moveaxis(first, op.option("axis"), 0)
        case "CONCATENATION":
            return np.concatenate(inputs, op.option("axis"))
        case "STRIDED_SLICE":
            operands = [values.tolist() for values in inputs[1:]]
            return np.asarray(first[strided_index(op.op, *operands)])
        case "SLICE" if first.ndim == 1:
            rest = first[inputs[1][0] :]
            size = inputs[2][0]
            return rest if size == -1 else rest[:size]
        case "GATHER" if not op.option("batchDims"):
            return np.asarray(np.take(first, inputs[1], op.option("axis")))
        case "REDUCE_PROD":
            return np.asarray(np.prod(first, tuple(inputs[1].ravel())))
    return None
