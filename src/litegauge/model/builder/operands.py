"""What the builder fills in: constants' types, missing biases, and output tensors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes, shapes
from litegauge.model.builder import constants
from litegauge.model.graph import Operator, Quantization, Tensor
from litegauge.model.quantize import scale_and_zero_point, symmetric_scale
from litegauge.model.schema import TYPE_CODES
from litegauge.units import dims

# For each op with weights: the positions of its input and bias, and the weights' channel axis.
_WEIGHTED = {
    "CONV_2D": (0, 2, 0),
    "DEPTHWISE_CONV_2D": (0, 2, 3),
    "FULLY_CONNECTED": (0, 2, 0),
    "TRANSPOSE_CONV": (2, 3, 0),
}
# Ops whose operands all have one type, so that `x + 1` works on floats.
_UNIFORM = (
    "ADD SUB MUL DIV MAXIMUM MINIMUM POW PRELU FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE ADD_N ATAN2 "
    f"RIGHT_SHIFT BITWISE_XOR RANGE CONCATENATION PACK BATCH_MATMUL {shapes.COMPARISONS}"
).split()
# Ops in which only the operands at these positions share a type.
_PAIRED = {"PADV2": (0, 2), "SELECT": (1, 2), "SELECT_V2": (1, 2), "DYNAMIC_UPDATE_SLICE": (0, 1)}
_NO_RESCALING = ("MAXIMUM", "MINIMUM", "CONCATENATION", "PACK", *_PAIRED)
# The int8 output parameters that these kernels demand.
_FIXED_INT8 = {
    "SOFTMAX": (1 / 256, -128),
    "LOGISTIC": (1 / 256, -128),
    "TANH": (1 / 128, 0),
    "L2_NORMALIZATION": (1 / 128, 0),
    "LOG_SOFTMAX": (16 / 256, 127),
}


def placeholder(
    shape: Sequence[int],
    dtype: object = "float32",
    *,
    scale: ArrayLike | None = None,
    zero_point: ArrayLike = 0,
    name: str = "",
) -> Tensor:
    """A tensor without data, for an op's `outputs` or `intermediates`."""
    if np.ndim(shape) != 1 or not all(
        isinstance(n, int | np.integer) and -1 <= n < 2**31 for n in shape
    ):
        hint = "Give whole numbers such as (1, 8), with -1 for a dynamic dimension."
        raise UsageError(f"{shape} is not a shape", hint)
    return Tensor(
        name=name,
        type=dtypes.type_name(dtype),
        shape=tuple(1 if n == -1 else int(n) for n in shape),
        quantization=constants.quantization(scale, zero_point),
        shape_signature=tuple(shape) if -1 in shape else None,
    )


def blank(tensor: Tensor) -> Tensor:
    """A nameless tensor of the same shape and type, without data."""
    return replace(tensor, name="", data=None, variable=False)


def complete(op: str, given: Sequence[Any]) -> list[Tensor | None]:
    """Turn plain values among an op's inputs into constants that suit its other inputs."""
    operands = list(given)
    if op in _WEIGHTED:
        _complete_weights(op, operands)
    alike = range(len(operands)) if op in _UNIFORM else _PAIRED.get(op, ())
    like = next((x for i, x in enumerate(operands) if i in alike and isinstance(x, Tensor)), None)
    return [
        x if x is None or isinstance(x, Tensor) else _constant(op, x, like if i in alike else None)
        for i, x in enumerate(operands)
    ]


def _constant(op: str, values: Any, like: Tensor | None) -> Tensor:
    array = np.asarray(values)
    if like is None:
        return constants.tensor(values, "float32" if array.dtype == np.float64 else None)
    if not like.quantized:
        return constants.tensor(values, like.type)
    if isinstance(values, np.ndarray) and array.dtype.name == like.type:
        return constants.tensor(values, scale=like.scale, zero_point=like.zero_point)
    low, high = float(array.min(initial=0)), float(array.max(initial=0))
    if op in _NO_RESCALING or low == high:  # Any scale holds zeros, but not every kernel takes 1.
        scale, zero_point = like.scale, like.zero_point
    elif like.type == "int16" or op == "BATCH_MATMUL":
        scale, zero_point = symmetric_scale(low, high, like.type), 0
    else:
        scale, zero_point = scale_and_zero_point(low, high, like.type)
    return constants.quantized(array, scale, zero_point, like.type)


def _complete_weights(op: str, operands: list[Any]) -> None:
    data, place, axis = _WEIGHTED[op]
    if len(operands) < place or operands[1] is None or not isinstance(operands[data], Tensor):
        raise UsageError(f"{op} needs its input at position {data} and its weights at 1")
    x, w = operands[data], operands[1]
    if isinstance(w, Tensor):
        pass
    elif not x.quantized:
        w = constants.tensor(w, x.type)
    elif x.type == "uint8":
        span = min(0.0, np.min(w)), max(1e-6, np.max(w))
        w = constants.quantized(w, *scale_and_zero_point(*span, "uint8"), "uint8")
    else:
        w = constants.weights(w, axis=None if op == "FULLY_CONNECTED" else axis)
    operands[1] = w
    if len(operands) == place and len(w.shape) > axis:
        # LiteRT's convolutions refuse to run without a bias. An explicit None leaves it out.
        operands.append(np.zeros(w.shape[axis]))
    b = operands[place] if len(operands) > place else None
    if b is not None and not isinstance(b, Tensor):
        wide = "int64" if x.type == "int16" else "int32"
        made = constants.bias(b, x.scale, w, wide) if x.quantized else constants.tensor(b, x.type)
        operands[place] = made


def implied_options(
    op: str, inputs: Sequence[Tensor | None], given: Mapping[str, Any], dtype: object
) -> dict[str, Any]:
    """The options that only repeat what the operands say."""
    known = [tensor for tensor in inputs if tensor]
    implied: dict[str, Any] = {"values_count": len(inputs)}
    if dtype is not None:
        code = TYPE_CODES[dtypes.type_name(dtype)]
        implied |= dict.fromkeys(("output_type", "out_type", "out_data_type"), code)
    try:
        if op == "CAST":
            implied["in_data_type"] = TYPE_CODES[known[0].type]
        elif op == "DEPTHWISE_CONV_2D":
            implied["depth_multiplier"] = known[1].shape[3] // known[0].shape[3]
        elif op == "UNPACK":
            implied["num"] = known[0].shape[given.get("axis", 0)]
        elif op == "SPLIT_V":
            implied["num_splits"] = known[1].count
        elif op == "ONE_HOT":
            implied["axis"] = -1
        elif op in ("ADD", "SUB") and known[0].type == "int16":
            implied["pot_scale_int16"] = False  # The old kernel takes only some scales.
        elif op == "LEAKY_RELU":
            implied["alpha"] = 0.2
    except (IndexError, ZeroDivisionError):
        pass  # Shape inference reports operands that do not fit.
    return implied


def infer(
    op: Operator,
    inputs: Sequence[Tensor | None],
    shape: Any,
    dtype: object,
    scale: ArrayLike | None,
    zero_point: ArrayLike | None,
    name: str,
) -> list[Tensor]:
    """An op's outputs: as given, and otherwise as its inputs and options imply."""
    if shape is not None:
        several = len(shape) > 0 and isinstance(shape[0], Sequence)
        found = [tuple(each) for each in shape] if several else [tuple(shape)]
    else:
        found = _shapes(op, inputs)
    outputs = []
    for position, each in enumerate(found):
        source = position if op.name == "WHILE" else shapes.data_input(op)
        like = inputs[source] if source < len(inputs) and op.name != "READ_VARIABLE" else None
        usual = "int8" if op.name == "QUANTIZE" else like.type if like else "float32"
        kind = dtypes.type_name(dtype or shapes.fixed_type(op, position) or usual)
        label = f"{name}_{position}" if name and len(found) > 1 else name
        point = 0 if zero_point is None else zero_point
        tensor = placeholder(each, kind, scale=scale, zero_point=point, name=label)
        if scale is None:
            tensor = replace(tensor, quantization=_inherited(op, kind, like, zero_point))
        outputs.append(tensor)
    return outputs


def _shapes(op: Operator, inputs: Sequence[Tensor | None]) -> list[shapes.Shape]:
    try:
        found = shapes.output_shapes(op, inputs)
    except ValueError as error:
        given = ", ".join(dims(tensor.shape) for tensor in inputs if tensor) or "no inputs"
        raise UsageError(f"{op.name} cannot take {given}: {error}") from None
    if found is None:
        raise UsageError(f"the output shape of {op.name} cannot be inferred", "Give shape=.")
    return found


def _inherited(
    op: Operator, kind: str, like: Tensor | None, zero_point: ArrayLike | None
) -> Quantization | None:
    if op.name == "QUANTIZE":
        raise UsageError("QUANTIZE needs the output's scale=")
    if like is None or not like.quantized or kind != like.type:
        return None
    scale, point = like.scale, like.zero_point
    if op.name in _FIXED_INT8:
        scale, point = _FIXED_INT8[op.name]
        if kind == "int16":
            scale, point = 1 / 32768, 0
        elif kind == "uint8":
            point += 128
    return constants.quantization(scale, point if zero_point is None else zero_point)
