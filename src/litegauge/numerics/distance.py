"""How far the elements of an array of any type are from zero, or from another array's."""

import numpy as np

from litegauge.model.dtypes import Array

LARGEST = float(np.finfo(np.float64).max)


def numbers(values: Array) -> Array:
    """Any values as flat float64, or complex128. Strings count as 0."""
    if values.dtype.kind in "SU" or (values.dtype == object and _is_text(values)):
        return np.zeros(values.size)
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN is not an error here.
        return values.astype(complex if values.dtype.kind == "c" else float).ravel()


def _is_text(values: Array) -> bool:
    return not values.size or isinstance(values.flat[0], str | bytes)


def peak(values: Array) -> float:
    """The largest finite magnitude, or 0."""
    low, high = extremes(np.abs(values) if values.dtype.kind == "c" else values)
    return max(-low, high)


def extremes(values: Array) -> tuple[float, float]:
    """The least and greatest of zero and the finite values."""
    real = values if values.dtype.kind in "iuf" else numbers(values).real
    finite = np.isfinite(real) if real.dtype.kind == "f" else True
    return float(real.min(initial=0, where=finite)), float(real.max(initial=0, where=finite))


def distance(base: Array, test: Array) -> Array:
    """|test - base| of each element, as flat float64, for arrays of the same size.

    It is 0 where both hold NaN or the same infinity, infinite where only one does, and 1 for
    strings that differ.
    """
    base, test = base.ravel(), test.ravel()
    if any(each.dtype.kind in "SUO" and _is_text(each.astype(object)) for each in (base, test)):
        return np.asarray(base.astype(object) != test.astype(object), float)
    b, t = numbers(base), numbers(test)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps: Array = np.abs(t - b)
    if base.dtype.kind in "biu" and test.dtype.kind in "biu":
        if max(base.itemsize, test.itemsize) == 8 and (wide := np.abs(b) >= 2**53).any():
            gaps[wide] = np.abs(base[wide].astype(object) - test[wide].astype(object))
    elif (odd := ~np.isfinite(gaps)).any():
        b, t = b[odd], t[odd]
        apart = np.where(np.isfinite(b) & np.isfinite(t), LARGEST, np.inf)
        gaps[odd] = np.where((b == t) | (np.isnan(b) & np.isnan(t)), 0, apart)
    return gaps
