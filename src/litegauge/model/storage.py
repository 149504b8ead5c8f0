"""Convert values between two tensors that store them in different types or scales."""

import numpy as np

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters, to_real, to_stored

_WIDEST_BITS = 64


def type_bits(tensor: Tensor) -> int:
    """The width of a tensor's type. One with no fixed width counts as the widest."""
    return dtypes.bits(tensor.type) or _WIDEST_BITS


def holds_real_values(tensor: Tensor) -> bool:
    """Whether a tensor stands for real numbers, and not for indices, booleans or strings."""
    return tensor.quantized or dtypes.is_float(tensor.type)


def are_stored_alike(first: Tensor, second: Tensor) -> bool:
    """Whether the same stored values mean the same in both tensors."""
    return first.type == second.type and _scaling(first) == _scaling(second)


def real_range(tensor: Tensor) -> tuple[float, float]:
    """The least and the greatest real value that a quantized tensor can hold."""
    low, high = dtypes.limits(tensor.type)
    return (low - tensor.zero_point) * tensor.scale, (high - tensor.zero_point) * tensor.scale


def stored_as(values: Array, source: Tensor, destination: Tensor) -> Array:
    """The values of `source` as `destination` would store them: rounded and clipped."""
    if are_stored_alike(source, destination):
        return values
    real = to_real(values, source)
    with np.errstate(invalid="ignore", over="ignore"):
        return to_stored(np.nan_to_num(real) if destination.quantized else real, destination)


def in_units_of(values: Array, source: Tensor, destination: Tensor) -> Array:
    """The values of `source` in the units of `destination`, but neither rounded nor clipped."""
    if are_stored_alike(source, destination):
        return values
    real = to_real(values, source)
    if not destination.quantized:
        return real
    scale, zero_point = parameters(destination, real.ndim)
    return np.asarray(real.astype(float) / scale + zero_point)


def _scaling(tensor: Tensor) -> object:
    """A tensor's scales and zero points, or None if it is not quantized."""
    if tensor.quantization is None or not tensor.quantized:
        return None
    return tensor.quantization.scales, tensor.quantization.zero_points or (0,)
