"""How far the elements of an array of any type are from zero, or from another array's."""

import numpy as np

from litegauge.model.dtypes import Array

LARGEST = float(np.finfo(np.float64).max)
_EXACT_IN_FLOAT64 = 2**53  # Larger integers lose their low bits.


def numbers(values: Array) -> Array:
    """Convert any values to flat float64, or complex128. Strings count as 0."""
    if _is_text(values):
        return np.zeros(values.size)
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN is not an error here.
        return values.astype(complex if values.dtype.kind == "c" else float).ravel()


def peak(values: Array) -> float:
    """The largest finite magnitude, or 0."""
    low, high = extremes(np.abs(values) if values.dtype.kind == "c" else values)
    return max(-low, high)


def extremes(values: Array) -> tuple[float, float]:
    """The least and the greatest of zero and the finite values."""
    real = values if values.dtype.kind in "iuf" else numbers(values).real
    finite = np.isfinite(real) if real.dtype.kind == "f" else True
    return float(real.min(initial=0, where=finite)), float(real.max(initial=0, where=finite))


def distance(base: Array, test: Array) -> Array:
    """|test - base| of each element, as flat float64, for arrays of the same size.

    It is 0 where both hold NaN or the same infinity, infinite where only one does, and 1 for
    strings that differ.
    """
    base = base.ravel()
    test = test.ravel()
    if _is_text(base) or _is_text(test):
        return np.asarray(base.astype(object) != test.astype(object), float)
    base_numbers = numbers(base)
    test_numbers = numbers(test)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps: Array = np.abs(test_numbers - base_numbers)
    if base.dtype.kind in "biu" and test.dtype.kind in "biu":
        if max(base.itemsize, test.itemsize) == 8:
            wide = np.abs(base_numbers) >= _EXACT_IN_FLOAT64
            gaps[wide] = np.abs(base[wide].astype(object) - test[wide].astype(object))
        return gaps
    odd = ~np.isfinite(gaps)
    if odd.any():
        gaps[odd] = _non_finite_distance(base_numbers[odd], test_numbers[odd])
    return gaps


def _non_finite_distance(base: Array, test: Array) -> Array:
    """The distance of pairs whose plain difference is NaN or infinite."""
    are_alike = (base == test) | (np.isnan(base) & np.isnan(test))
    has_overflowed = np.isfinite(base) & np.isfinite(test)
    return np.where(are_alike, 0, np.where(has_overflowed, LARGEST, np.inf))


def _is_text(values: Array) -> bool:
    if values.dtype == object:
        return not values.size or isinstance(values.flat[0], str | bytes)
    return values.dtype.kind in "SU"
