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
from litegauge.model.quantize import parameters, quantize, symmetric_scale
from litegauge.units import dims


def quantization(
    scale: ArrayLike | None, zero_point: ArrayLike = 0, axis: int = 0
) -> Quantization | None:
    if scale is None:
        return None
    scales = np.asarray(scale, np.float32).ravel()
    if not (np.isfinite(scales) & (scales >= 0)).all():
        raise UsageError(f"a scale must be a positive number, not {scale}")
    if np.size(zero_point) not in (1, scales.size):
        raise UsageError(f"{np.size(zero_point)} zero points do not go with {scales.size} scales")
    points = np.broadcast_to(np.asarray(zero_point, np.int64).ravel(), scales.shape)
    return Quantization(tuple(scales.tolist()), tuple(points.tolist()), axis)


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
    """A constant that stores `values` as they are. Give `scale` if they are already quantized.

    Without `dtype`, an array keeps its type and Python numbers become float32 or int32.
    """
    array = _shaped(values, shape)
    if dtype is None and not isinstance(values, np.ndarray | np.generic):
        dtype = {"f": "float32", "i": "int32"}.get(array.dtype.kind)
    kind = dtypes.type_name(array.dtype if dtype is None else dtype)
    if array.size and (dtypes.is_integer(kind) or kind == "bool"):
        low, high = dtypes.limits(kind)
        if array.dtype.kind == "f" and (array != np.trunc(array)).any():
            raise UsageError(f"{kind} cannot store fractions", "Use quantized() for real values.")
        if array.min().item() < low or array.max().item() > high:
            raise UsageError(
                f"{kind} holds {low} to {high}, but the values span {array.min()} to {array.max()}"
            )
    data = memoryview(dtypes.encode(array, kind))
    q = quantization(scale, zero_point, _axis(axis, array))
    result = Tensor(name, kind, array.shape, q, data)
    parameters(result, array.ndim)  # Checks the scales against the shape.
    return result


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
    """A constant quantized from real `values`, with one scale or one per slice of `axis`."""
    array = _shaped(values, shape)
    kind = dtypes.type_name(dtype)
    blank = Tensor(name, kind, array.shape, quantization(scale, zero_point, _axis(axis, array)))
    steps, points = parameters(blank, array.ndim) if blank.quantized else (scale, zero_point)
    stored = quantize(array, steps, points, kind, symmetric=symmetric)
    return replace(blank, data=memoryview(dtypes.encode(stored, kind)))


def weights(
    values: ArrayLike,
    dtype: object = "int8",
    *,
    shape: Sequence[int] | None = None,
    axis: int | None = 0,
    name: str = "",
) -> Tensor:
    """Symmetric weights with a scale for each slice of `axis`, or one scale if it is None.

    An all-zero slice gets a scale of 1.
    """
    if not (kind := dtypes.type_name(dtype)).startswith("int"):
        raise UsageError(f"symmetric weights cannot be {kind}", "Use int4, int8 or int16.")
    array = _shaped(values, shape).astype(np.float32)
    along = None if axis is None else _axis(axis, array)
    others = tuple(each for each in range(array.ndim) if each != along)
    peaks = np.abs(array).max(axis=others, initial=0).ravel()
    scales = [symmetric_scale(0, peak, dtype) for peak in peaks.tolist()]
    return quantized(array, scales, 0, dtype, axis=along or 0, symmetric=True, name=name)


def bias(
    values: ArrayLike,
    input_scale: float,
    weight_scales: ArrayLike | Tensor,
    dtype: object = "int32",
    *,
    name: str = "",
) -> Tensor:
    """A bias whose scale is the input's times the weights': int32, or int64 beside int16."""
    if isinstance(weight_scales, Tensor):
        weight_scales = parameters(weight_scales, 1)[0]
    scales = np.float32(input_scale) * np.asarray(weight_scales, np.float32)
    if scales.size not in (1, np.size(values)):
        raise UsageError(f"a bias of {np.size(values):,} values cannot have {scales.size:,} scales")
    return quantized(np.ravel(values), scales, 0, dtype, symmetric=True, name=name)


def pack_int4(values: ArrayLike) -> bytes:
    """Values from -8 to 7, two to a byte with the first in its low half."""
    return bytes(tensor(values, "int4").data or b"")


def _shaped(values: ArrayLike, shape: Sequence[int] | None) -> Array:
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


def _axis(axis: int, array: Array) -> int:
    rank = max(array.ndim, 1)
    if not -rank <= axis < rank:
        raise UsageError(f"shape {dims(array.shape)} has no axis {axis}")
    return axis % rank
