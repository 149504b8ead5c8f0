"""Compare the weights and other constants of two ops, however each model stores them."""

import math
from collections.abc import Mapping

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters, to_real
from litegauge.model.storage import are_stored_alike, holds_real_values, type_bits
from litegauge.numerics.distance import distance, peak
from litegauge.numerics.output_tolerances import ONE_STEP
from litegauge.numerics.tolerance import FLOAT_SHARE
from litegauge.units import listed

_SAMPLE_SIZE = 4096  # So many values of a constant are enough to tell ops apart.
_UNRELATED = 1  # The distance of constants that have nothing in common.
_NARROW_BITS = 16  # Compressed weights have at most this many bits, and a bias has more.
_FLOAT_STEP_SHARES = {"float16": 2**-10, "bfloat16": 2**-7}  # A step, as a share of the value.
_SMALLEST_HALF = 2**-24  # The smallest positive float16.
_STRAY_STEPS = 8  # No quantizer moves a single weight this far, unless it clips it.
_TINY = 1e-30  # Stands in for a divisor of 0.


def constants_distance(first: Mapping[int, Tensor], second: Mapping[int, Tensor]) -> float:
    """How unlike two ops' constants are: 0 if equal, and about 1 or more if unrelated or absent.

    The keys are positions among the ops' inputs.
    """
    distances = []
    for position in first.keys() & second.keys():
        first_values = real_values(first[position])
        second_values = real_values(second[position])
        if first_values is None or second_values is None:
            continue
        if first_values.size == second_values.size:
            distances.append(_relative_error(first_values, second_values))
    return float(np.nan_to_num(max(distances, default=_UNRELATED), nan=_UNRELATED))


def describe_change(
    precise: Tensor, coarse: Tensor, is_requantized: bool, channel_axis: int | None
) -> str | None:
    """Say how two constants differ, if by more than storing them explains.

    Weights are judged for each index of `channel_axis`, so that one wrong filter is not lost among
    the others. Between ops that are quantized differently a bias is left out, because a converter
    may correct it.
    """
    is_narrow = min(type_bits(precise), type_bits(coarse)) <= _NARROW_BITS
    if is_requantized and not is_narrow:
        return None
    if not (holds_real_values(precise) or holds_real_values(coarse)):
        return None  # Shapes and axes can be spelled in several ways.
    precise_values = real_values(precise)
    coarse_values = real_values(coarse)
    if precise_values is None or coarse_values is None:
        return None
    if precise_values.shape != coarse_values.shape or not precise_values.size:
        return None

    base = channel_rows(precise_values, channel_axis)
    test = channel_rows(coarse_values, channel_axis)
    steps = np.maximum(
        rounding_steps(precise, precise_values, channel_axis),
        rounding_steps(coarse, coarse_values, channel_axis),
    )
    slack = 0.0 if is_narrow else FLOAT_SHARE * peak(base)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = distance(base, test).reshape(base.shape)
        allowed = np.nan_to_num(steps, posinf=0).clip(min=0) * ONE_STEP + slack + _TINY
        ratios = gaps / allowed
        if are_stored_alike(precise, coarse):
            is_wrong = ratios.max(axis=1) > 1
        else:
            # A quantizer may clip a few weights or pass errors on, so the average counts.
            strays = (ratios > _STRAY_STEPS) & ~_is_clipped(base, test, coarse, channel_axis)
            is_wrong = (ratios.mean(axis=1) > 1) | strays.any(axis=1)
    if not is_wrong.any():
        return None
    count = int((ratios[is_wrong] > 1).sum())
    change = (
        f"{count:,} of the {base.size:,} values of '{precise.name}' differ, "
        f"by up to {gaps[is_wrong].max():.3g}"
    )
    if channel_axis is None:
        return change
    channels = np.flatnonzero(is_wrong).tolist()
    noun = "channel" if len(channels) == 1 else "channels"
    return f"{change}, in {noun} {listed(map(str, channels), 3)}"


def channel_rows(values: Array, channel_axis: int | None) -> Array:
    """The values as float64, with a row for each channel. Without an axis they make one row."""
    if channel_axis is None or not values.ndim:
        return values.reshape(1, -1).astype(float)
    by_channel = np.moveaxis(values, channel_axis, 0)
    return by_channel.reshape(len(by_channel), -1).astype(float)


def rounding_steps(constant: Tensor, values: Array, channel_axis: int | None) -> Array:
    """The real distance between the values that a constant can store, as its `channel_rows`.

    `values` are its `real_values`. The step of a 32-bit float counts as 0.
    """
    magnitudes = np.abs(channel_rows(values, channel_axis))
    if not constant.quantized:
        if constant.type not in _FLOAT_STEP_SHARES:
            return np.zeros_like(magnitudes)
        half_steps: Array = _FLOAT_STEP_SHARES[constant.type] * magnitudes + _SMALLEST_HALF
        return half_steps
    scales, _ = parameters(constant, values.ndim)
    steps = channel_rows(np.broadcast_to(scales, values.shape), channel_axis)
    # A filter of zeros gets an arbitrary scale, often 1, which would excuse losing any weights.
    has_weights = magnitudes.any(axis=1)
    largest_step = steps[has_weights].max(initial=0) if len(steps) > 1 else steps.max()
    capped_steps: Array = np.minimum(steps, largest_step)
    return capped_steps


def _is_clipped(base: Array, test: Array, coarse: Tensor, channel_axis: int | None) -> Array:
    """Which weights lie beyond the end of the coarse tensor's range, and are stored as that end."""
    if not coarse.quantized:
        return np.zeros(base.shape, bool)
    stored = channel_rows(coarse.values, channel_axis)
    lowest, highest = dtypes.limits(coarse.type)
    # Symmetric weights leave the lowest value unused.
    is_below = (stored <= lowest + 1) & (base < test)
    is_above = (stored == highest) & (base > test)
    is_clipped: Array = is_below | is_above
    return is_clipped


def real_values(constant: Tensor) -> Array | None:
    """What a constant means, if it is stored plainly enough to tell."""
    if constant.data is None or "sparsity" in constant.extra or constant.type == "string":
        return None
    if constant.quantization and constant.quantization.details:
        return None
    try:
        with np.errstate(invalid="ignore", over="ignore"):  # Its scale may be damaged.
            return to_real(constant.values, constant)
    except UsageError:
        return None  # A defect, which a warning names.


def _relative_error(first: Array, second: Array) -> float:
    """The norm of the difference over that of `first`, in a sample of the values."""
    a = first.ravel()[:_SAMPLE_SIZE].astype(float)
    b = second.ravel()[:_SAMPLE_SIZE].astype(float)
    with np.errstate(invalid="ignore", over="ignore"):
        return math.sqrt(np.sum((a - b) ** 2) / (np.sum(a * a) or _TINY))
