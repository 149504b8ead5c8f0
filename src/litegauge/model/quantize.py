"""Quantization arithmetic that matches TFLite Micro's helpers bit for bit."""

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor


def round_half_away(values: Array) -> Array:
    """C's round(); numpy's rounds halves to even. Exact for float32 input."""
    wide = values.astype(np.float64)
    rounded: Array = np.copysign(np.floor(np.abs(wide) + 0.5), wide)
    return rounded


def quantize(
    values: ArrayLike,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    dtype: object = "int8",
    *,
    symmetric: bool = False,
) -> Array:
    """Real values to stored ones: float32 division, halves away from zero, then clamping.

    With `symmetric`, the type's lowest value is left unused, as for weights and biases.
    """
    name = dtypes.type_name(dtype)
    if not dtypes.is_integer(name):
        raise UsageError(f"values cannot be quantized to {name}", "Choose an integer type.")
    with np.errstate(over="ignore"):
        real, step = np.asarray(values, np.float32), np.asarray(scale, np.float32)
        if not (np.isfinite(step) & (step > 0)).all():
            raise UsageError(f"a scale must be a positive number, not {step}")
        if np.isnan(real).any():
            raise UsageError("NaN cannot be quantized")
        steps = round_half_away(np.asarray(real / step)) + np.asarray(zero_point)
    low, high = dtypes.limits(name)
    low += symmetric
    # A float64 cannot hold the limits of 64-bit types, so those are set after the cast.
    inside = (steps > low) & (steps < high)
    stored = np.where(inside, steps, 0).astype(dtypes.numpy_type(name))
    stored[steps <= low] = low
    stored[steps >= high] = high
    return stored


def dequantize(values: ArrayLike, scale: ArrayLike, zero_point: ArrayLike = 0) -> Array:
    """Stored values to float32: (value - zero_point) * scale."""
    steps = np.asarray(values, np.int64) - np.asarray(zero_point, np.int64)
    return np.asarray(steps.astype(np.float32) * np.asarray(scale, np.float32))


def scale_and_zero_point(low: float, high: float, dtype: object = "int8") -> tuple[float, int]:
    """The parameters that spread the type's values over the real range `low` to `high`."""
    if not (np.isfinite([low, high]).all() and low < high):
        raise UsageError(f"the range {low} to {high} is empty or not finite")
    smallest, largest = dtypes.limits(dtypes.type_name(dtype))
    scale = (np.float32(high) - np.float32(low)) / np.float32(largest - smallest)
    return float(scale), smallest + int(round_half_away(np.asarray(-np.float32(low) / scale)))


def symmetric_scale(low: float, high: float, dtype: object = "int8") -> float:
    """The scale for a zero point of 0 that covers the range; 1 if the range is all zero."""
    largest = dtypes.limits(dtypes.type_name(dtype).removeprefix("u"))[1]
    return float(np.float32(max(abs(low), abs(high))) / np.float32(largest)) or 1.0


def parameters(tensor: Tensor, rank: int) -> tuple[Array, Array]:
    """A tensor's scales and zero points, shaped to broadcast over values of that rank."""
    q = tensor.quantization
    if q is None or not tensor.quantized or len(q.scales) == 1:
        return np.array(tensor.scale, np.float32), np.array(tensor.zero_point)
    axis = 0 if len(tensor.shape) == 1 else q.axis
    if not 0 <= axis < len(tensor.shape) or tensor.shape[axis] != len(q.scales):
        raise UsageError(f"the scales of tensor '{tensor.name}' do not match its shape")
    shape = [-1] + [1] * (min(rank, len(tensor.shape)) - axis - 1)
    points = np.resize(np.array(q.zero_points or (0,)), len(q.scales))
    return np.array(q.scales, np.float32).reshape(shape), points.reshape(shape)


def to_real(values: Array, tensor: Tensor) -> Array:
    """What a tensor's stored values mean. Values of a plain tensor pass through."""
    return dequantize(values, *parameters(tensor, values.ndim)) if tensor.quantized else values


def to_stored(real: Array, tensor: Tensor) -> Array:
    """Real values as a tensor stores them."""
    if tensor.quantized:
        return quantize(real, *parameters(tensor, real.ndim), tensor.type)
    return real.astype(dtypes.numpy_type(tensor.type))
