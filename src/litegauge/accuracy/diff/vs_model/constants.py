"""Compare the weights and other constants of two ops, however each model stores them."""

import math
from collections.abc import Mapping

import numpy as np

from litegauge.accuracy.diff.vs_model.storage import are_stored_alike, holds_real_values, type_bits
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import parameters, to_real
from litegauge.numerics.distance import peak
from litegauge.numerics.tolerance import FLOAT_SHARE

_SAMPLE_SIZE = 4096  # So many values of a constant are enough to tell ops apart.
_UNRELATED = 1  # The distance of constants that have nothing in common.
_NARROW_BITS = 16  # Compressed weights have at most this many bits, and a bias has more.
_NARROW_SHARE = 10 * FLOAT_SHARE  # Of the largest weight: the rounding of a 16-bit float.
_TINY = 1e-30  # Stands in for a divisor of 0.


def constants_distance(first: Mapping[int, Tensor], second: Mapping[int, Tensor]) -> float:
    """How unlike two ops' constants are: 0 if equal, and about 1 or more if unrelated or absent.

    The keys are positions among the ops' inputs.
    """
    distances = []
    for position in first.keys() & second.keys():
        first_values = _real_values(first[position])
        second_values = _real_values(second[position])
        if first_values is None or second_values is None:
            continue
        if first_values.size == second_values.size:
            distances.append(_relative_error(first_values, second_values))
    return float(np.nan_to_num(max(distances, default=_UNRELATED), nan=_UNRELATED))


def describe_change(precise: Tensor, coarse: Tensor, is_requantized: bool) -> str | None:
    """Say how two constants differ, if by more than storing them explains.

    Between ops that are quantized differently only the weights count, because a converter may
    correct the bias.
    """
    is_narrow = min(type_bits(precise), type_bits(coarse)) <= _NARROW_BITS
    if is_requantized and not is_narrow:
        return None
    if not (holds_real_values(precise) or holds_real_values(coarse)):
        return None  # Shapes and axes can be spelled in several ways.
    base = _real_values(precise)
    test = _real_values(coarse)
    if base is None or test is None or base.shape != test.shape:
        return None

    step = np.maximum(_step(precise, base.ndim), _step(coarse, base.ndim))
    share = _NARROW_SHARE if is_narrow else FLOAT_SHARE
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.nan_to_num(np.abs(base.astype(float) - test))
        ratios = gaps / (step + (share * peak(base) or _TINY))
        # A quantizer may clip a few weights or pass errors on, so then the average counts.
        ratio = ratios.max(initial=0) if are_stored_alike(precise, coarse) else ratios.mean()
    if not ratio > 1:
        return None
    count = int((ratios > 1).sum())
    return (
        f"{count:,} of the {base.size:,} values of '{precise.name}' differ, "
        f"by up to {gaps.max():.3g}"
    )


def _real_values(constant: Tensor) -> Array | None:
    """What a constant means, if it is stored plainly enough to tell."""
    if constant.data is None or "sparsity" in constant.extra or constant.type == "string":
        return None
    if constant.quantization and constant.quantization.details:
        return None
    try:
        return to_real(constant.values, constant)
    except UsageError:
        return None  # A defect, which a warning names.


def _relative_error(first: Array, second: Array) -> float:
    """The norm of the difference over that of `first`, in a sample of the values."""
    a = first.ravel()[:_SAMPLE_SIZE].astype(float)
    b = second.ravel()[:_SAMPLE_SIZE].astype(float)
    return math.sqrt(np.sum((a - b) ** 2) / (np.sum(a * a) or _TINY))


def _step(tensor: Tensor, rank: int) -> Array:
    """One quantization step in real values, for each channel. It is 0 for a float tensor."""
    scale, _ = parameters(tensor, rank)
    return scale if tensor.quantized else np.zeros_like(scale)
