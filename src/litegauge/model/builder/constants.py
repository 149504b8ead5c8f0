"""Constant tensors from values: plain, quantized, weights and biases."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Quantization, Tensor
from litegauge.model.quantize import channel_scales, parameters, quantize
from litegauge.units import dims

# The types of Python's floats and ints, by numpy's letter for their kind.
_PYTHON_NUMBER_TYPES = {"f": "float32", "i": "int32"}


def tensor(
    values: ArrayLike,
    dtype: object = None,
    *,
    shape: Sequence[int] | None = None,
    scale: ArrayLike | None = None,
    zero_point: ArrayLike = 0,
    axis: int = 0,
    name: str = "",
) -> Tensor:
    """Make a constant that stores values as they are.

    Args:
        values: Numbers, bools or strings.
        dtype: The element type. By default an array keeps its type, and Python numbers become
            float32 or int32.
        shape: A shape to give the values, in place of their own.
        scale: For values that are already quantized: one scale, or one for each channel.
        zero_point: One zero point, or one for each scale.
        axis: The axis of the channels, if there are several scales.
        name: The tensor's name. By default the builder names it.

    Returns:
        The Tensor.

    Raises:
        UsageError: The type cannot hold the values, or the shape or the scales do not suit them.
    """
    array = _as_array(values, shape)
    if dtype is None and not isinstance(values, np.ndarray | np.generic):
        dtype = _PYTHON_NUMBER_TYPES.get(array.dtype.kind)
    type_name = dtypes.type_name(array.dtype if dtype is None else dtype)
    if array.size and (dtypes.is_integer(type_name) or type_name == "bool"):
        _check_whole_and_in_range(array, type_name)
    data = memoryview(dtypes.encode(array, type_name))
    axis = _positive_axis(axis, array)
    constant = Tensor(name, type_name, array.shape, quantization(scale, zero_point, axis), data)
    parameters(constant, array.ndim)  # Checks the scales against the shape.
    return constant


def quantized(
    values: ArrayLike,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    dtype: object = "int8",
    *,
    shape: Sequence[int] | None = None,
    axis: int = 0,
    symmetric: bool = False,
    name: str = "",
) -> Tensor:
    """Make a constant by quantizing real values, as `quantize` does.

    Args:
        values: The real values.
        scale: One scale, or one for each channel.
        zero_point: One zero point, or one for each scale.
        dtype: An integer type, as a name or a numpy type.
        shape: A shape to give the values, in place of their own.
        axis: The axis of the channels, if there are several scales.
        symmetric: Leave the type's lowest value unused, as weights and biases do.
        name: The tensor's name. By default the builder names it.

    Returns:
        The Tensor.

    Raises:
        UsageError: The values cannot be quantized, or the shape or the scales do not suit them.
    """
    array = _as_array(values, shape)
    type_name = dtypes.type_name(dtype)
    axis = _positive_axis(axis, array)
    described = Tensor(name, type_name, array.shape, quantization(scale, zero_point, axis))
    if described.quantized:  # If not, `quantize` says what is wrong with the scale or the type.
        scale, zero_point = parameters(described, array.ndim)
    stored = quantize(array, scale, zero_point, type_name, symmetric=symmetric)
    return replace(described, data=memoryview(dtypes.encode(stored, type_name)))


def weights(
    values: ArrayLike,
    dtype: object = "int8",
    *,
    shape: Sequence[int] | None = None,
    axis: int | None = 0,
    name: str = "",
) -> Tensor:
    """Make symmetric weights, with scales that just cover the values. All zeros get a scale of 1.

    Args:
        values: The real weights.
        dtype: A signed integer type, such as 'int4', 'int8' or 'int16'.
        shape: A shape to give the values, in place of their own.
        axis: The axis along which each channel gets its own scale, or None for a single scale.
        name: The tensor's name. By default the builder names it.

    Returns:
        The Tensor.

    Raises:
        UsageError: The type is not a signed integer type, or the shape or axis does not fit.
    """
    type_name = dtypes.type_name(dtype)
    if not type_name.startswith("int"):
        raise UsageError(f"symmetric weights cannot be {type_name}", "Use int4, int8 or int16.")
    array = _as_array(values, shape).astype(np.float32)
    if axis is not None:
        axis = _positive_axis(axis, array)
    scales = channel_scales(array, axis, type_name)
    return quantized(array, scales, 0, type_name, axis=axis or 0, symmetric=True, name=name)


def bias(
    values: ArrayLike,
    input_scale: float,
    weight_scales: ArrayLike | Tensor,
    dtype: object = "int32",
    *,
    name: str = "",
) -> Tensor:
    """Make a quantized bias, whose scale is the input's times the weights'.

    Args:
        values: The real bias of each output channel.
        input_scale: The scale of the op's input.
        weight_scales: The weights' Tensor, their one scale, or their scale for each channel.
        dtype: 'int32', or 'int64' beside an int16 input.
        name: The tensor's name. By default the builder names it.

    Returns:
        A Tensor of rank 1.

    Raises:
        UsageError: There is neither one scale nor one for each value.
    """
    if isinstance(weight_scales, Tensor):
        weight_scales = parameters(weight_scales, 1).scales
    scales = np.float32(input_scale) * np.asarray(weight_scales, np.float32)
    if scales.size not in (1, np.size(values)):
        raise UsageError(f"a bias of {np.size(values):,} values cannot have {scales.size:,} scales")
    return quantized(np.ravel(values), scales, 0, dtype, symmetric=True, name=name)


def pack_int4(values: ArrayLike) -> bytes:
    """Pack values as an int4 tensor stores them.

    Args:
        values: Whole numbers from -8 to 7.

    Returns:
        Two values to a byte, with the first in its low half.

    Raises:
        UsageError: A value is a fraction, or is out of range.
    """
    return bytes(tensor(values, "int4").data or b"")


def quantization(
    scale: ArrayLike | None, zero_point: ArrayLike = 0, axis: int = 0
) -> Quantization | None:
    """Check a user's scales and zero points, and pair them up. None if there is no scale."""
    if scale is None:
        return None
    scales = np.asarray(scale, np.float32).ravel()
    if not (np.isfinite(scales) & (scales >= 0)).all():
        raise UsageError(f"a scale must be a positive number, not {scale}")
    if np.size(zero_point) not in (1, scales.size):
        raise UsageError(f"{np.size(zero_point)} zero points do not go with {scales.size} scales")
    zero_points = np.broadcast_to(np.asarray(zero_point, np.int64).ravel(), scales.shape)
    return Quantization(tuple(scales.tolist()), tuple(zero_points.tolist()), axis)


def _as_array(values: ArrayLike, shape: Sequence[int] | None) -> Array:
    array = np.asarray(values)
    if array.dtype.kind in "SU":
        array = np.asarray(values, object)  # Fixed-width strings lose trailing NULs.
    if shape is None:
        return array
    if array.size != math.prod(shape):
        raise UsageError(
            f"shape {dims(shape)} needs {math.prod(shape):,} values, but {array.size:,} were given"
        )
    return array.reshape(shape)


def _check_whole_and_in_range(array: Array, type_name: str) -> None:
    if array.dtype.kind == "f" and (array != np.trunc(array)).any():
        raise UsageError(f"{type_name} cannot store fractions", "Use quantized() for real values.")
    low, high = dtypes.limits(type_name)
    if array.min().item() < low or array.max().item() > high:
        span = f"{array.min()} to {array.max()}"
        raise UsageError(f"{type_name} holds {low} to {high}, but the values span {span}")


def _positive_axis(axis: int, array: Array) -> int:
    """An axis that may count from the end, counted from the start. A scalar has an axis 0."""
    rank = max(array.ndim, 1)
    if not -rank <= axis < rank:
        raise UsageError(f"shape {dims(array.shape)} has no axis {axis}")
    return axis % rank
