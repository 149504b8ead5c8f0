"""Quantization arithmetic that matches TFLite Micro's helpers bit for bit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor


class Parameters(NamedTuple):
    """A tensor's scales and zero points, shaped to broadcast over its values."""

    scales: Array
    zero_points: Array


def round_half_away(values: Array) -> Array:
    """Round as C's round() does; numpy's rounds halves to even. Exact for float32 input."""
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
    """Turn real values into stored ones: divide in float32, round halves away from zero, clamp.

    Args:
        values: The real values.
        scale: The real size of one step. An array broadcasts over `values`.
        zero_point: The stored value that means 0. An array broadcasts over `values`.
        dtype: An integer type, as a name or a numpy type.
        symmetric: Leave the type's lowest value unused, as weights and biases do.

    Returns:
        An array of that type. A type narrower than a byte is held one value to a byte.

    Raises:
        UsageError: The type is not an integer type, a scale is not a positive number, or a value
            is NaN.
    """
    name = _integer_type(dtype)
    with np.errstate(over="ignore"):
        real = np.asarray(values, np.float32)
        scales = np.asarray(scale, np.float32)
        if not (np.isfinite(scales) & (scales > 0)).all():
            raise UsageError(f"a scale must be a positive number, not {scales}")
        if np.isnan(real).any():
            raise UsageError("NaN cannot be quantized")
        steps = round_half_away(np.asarray(real / scales)) + np.asarray(zero_point)
    low, high = dtypes.limits(name)
    if symmetric:
        low += 1
    # A float64 cannot hold the limits of 64-bit types, so those are set after the cast.
    inside = (steps > low) & (steps < high)
    stored = np.where(inside, steps, 0).astype(dtypes.numpy_type(name))
    stored[steps <= low] = low
    stored[steps >= high] = high
    return stored


def _integer_type(dtype: object) -> str:
    name = dtypes.type_name(dtype)
    if not dtypes.is_integer(name):
        raise UsageError(f"values cannot be quantized to {name}", "Choose an integer type.")
    return name


def dequantize(values: ArrayLike, scale: ArrayLike, zero_point: ArrayLike = 0) -> Array:
    """Turn stored values into real ones.

    Args:
        values: The stored integers.
        scale: The real size of one step. An array broadcasts over `values`.
        zero_point: The stored value that means 0. An array broadcasts over `values`.

    Returns:
        (values - zero_point) * scale, as a float32 array.
    """
    steps = np.asarray(values, np.int64) - np.asarray(zero_point, np.int64)
    return np.asarray(steps.astype(np.float32) * np.asarray(scale, np.float32))


def scale_and_zero_point(low: float, high: float, dtype: object = "int8") -> tuple[float, int]:
    """Choose the parameters that spread a type's values over a real range.

    Args:
        low: The real value of the type's smallest integer.
        high: The real value of its largest.
        dtype: An integer type, as a name or a numpy type.

    Returns:
        The scale and the zero point. If the range leaves out 0, the type cannot hold that zero
        point.

    Raises:
        UsageError: The range is empty or not finite, or the type is not an integer type.
    """
    if not (np.isfinite([low, high]).all() and low < high):
        raise UsageError(f"the range {low} to {high} is empty or not finite")
    smallest, largest = dtypes.limits(_integer_type(dtype))
    scale = (np.float32(high) - np.float32(low)) / np.float32(largest - smallest)
    steps_to_zero = round_half_away(np.asarray(-np.float32(low) / scale))
    return float(scale), smallest + int(steps_to_zero)


def symmetric_scale(low: float, high: float, dtype: object = "int8") -> float:
    """Choose the scale that covers a real range with a zero point of 0.

    Args:
        low: The lowest real value.
        high: The highest real value.
        dtype: An integer type. An unsigned one counts as the signed type of its width.

    Returns:
        The scale, or 1 if the range is all zero.

    Raises:
        UsageError: The type is not an integer type.
    """
    signed = _integer_type(dtype).removeprefix("u")
    _, largest = dtypes.limits(signed)
    magnitude = max(abs(low), abs(high))
    return float(np.float32(magnitude) / np.float32(largest)) or 1.0


def channel_scales(real: Array, axis: int | None, dtype: object = "int8") -> list[float]:
    """The symmetric scale of each channel along `axis`, or of all the values if it is None."""
    other_axes = tuple(each for each in range(real.ndim) if each != axis)
    peaks = np.abs(real).max(axis=other_axes, initial=0).ravel()
    return [symmetric_scale(0, peak, dtype) for peak in peaks.tolist()]


def parameters(tensor: Tensor, rank: int) -> Parameters:
    """A tensor's scales and zero points, shaped to broadcast over values of that rank.

    Raises UsageError if there is neither one scale nor one for each channel.
    """
    quantization = tensor.quantization
    if quantization is None or not tensor.quantized or len(quantization.scales) == 1:
        return Parameters(np.array(tensor.scale, np.float32), np.array(tensor.zero_point))
    channels = len(quantization.scales)
    # Some exporters give a bias the axis of its weights, which a rank-1 tensor does not have.
    axis = 0 if len(tensor.shape) == 1 else quantization.axis
    if not 0 <= axis < len(tensor.shape) or tensor.shape[axis] != channels:
        raise UsageError(f"the scales of tensor '{tensor.name}' do not match its shape")
    later_axes = min(rank, len(tensor.shape)) - axis - 1
    shape = [-1] + [1] * later_axes
    scales = np.array(quantization.scales, np.float32)
    zero_points = np.resize(np.array(quantization.zero_points or (0,)), channels)
    return Parameters(scales.reshape(shape), zero_points.reshape(shape))


def to_real(values: Array, tensor: Tensor) -> Array:
    """Dequantize a tensor's stored values. Those of an unquantized tensor pass through."""
    if not tensor.quantized:
        return values
    scales, zero_points = parameters(tensor, values.ndim)
    return dequantize(values, scales, zero_points)


def to_stored(real: Array, tensor: Tensor) -> Array:
    """Quantize real values for a tensor, or only cast them if it is not quantized."""
    if not tensor.quantized:
        return real.astype(dtypes.numpy_type(tensor.type))
    scales, zero_points = parameters(tensor, real.ndim)
    return quantize(real, scales, zero_points, tensor.type)
