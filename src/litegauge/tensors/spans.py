"""The bounds between which an input's values are generated: by default, inferred, or by --range."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import Tensor
from litegauge.tensors.ranges.domain import Domain

_MAX_STRING_BYTES = 4096
_USUAL_STRING_BYTES = (1, 16)
_USUAL_FLOATS = (-1, 1)
_USUAL_WIDE_INTEGERS = (0, 99)
# A bound that misses a whole number by this little, after scaling, still includes it.
_ROUNDING_SLACK = 1e-6
_LARGEST_EXACT_INTEGER = 2**53  # In a float64.


class Span(Struct, frozen=True, eq=False):
    """Inclusive bounds on stored values, or on the lengths of strings.

    There is one pair for all elements, or one for each.
    """

    low: Array
    high: Array
    is_whole: bool  # Only whole numbers are drawn, even for a float tensor.


def default_span(tensor: Tensor) -> Span:
    """The span of an input for which any value will do."""
    low, high = _usual_range(tensor)
    return _span(low, high, tensor.type)


def inferred_span(tensor: Tensor, domain: Domain) -> Span:
    """The type's usual range, moved into the domain. A bounded domain is covered whole."""
    if tensor.type == "string":
        return default_span(tensor)
    low = domain.low / tensor.scale + tensor.zero_point
    high = domain.high / tensor.scale + tensor.zero_point
    is_bounded = np.isfinite(low) & np.isfinite(high)
    usual_low, usual_high = _usual_range_within(low, high, tensor)
    low = np.where(is_bounded, low, usual_low)
    high = np.where(is_bounded, high, usual_high)
    is_whole = _has_whole_span(tensor.type) or (domain.is_whole and bool(is_bounded.any()))
    if is_whole:
        low = np.ceil(low - _ROUNDING_SLACK)
        high = np.floor(high + _ROUNDING_SLACK)
    least, most = _limits(tensor.type)
    if _has_whole_span(tensor.type):  # A float64 holds the limits of 64-bit types only roughly.
        least = max(least, -_LARGEST_EXACT_INTEGER)
        most = min(most, _LARGEST_EXACT_INTEGER)
    low = np.clip(low, least, most)
    high = np.clip(high, low, most)
    return _span(low, high, tensor.type, is_whole=is_whole)


def _usual_range_within(low: Array, high: Array, tensor: Tensor) -> tuple[Array, Array]:
    """Cut the usual range to half-open bounds. If none of it is left, move it just inside them."""
    bottom, top = _usual_range(tensor)
    moved_bottom = np.where(high > bottom, bottom, high - top + bottom)
    moved_top = np.where(low < top, top, low + top - bottom)
    return np.where(low > bottom, low, moved_bottom), np.where(high < top, high, moved_top)


def given_span(port: Port, bounds: Any, *, is_real: bool) -> Span:
    """The span for --range: stored values, or with `is_real` the values that they stand for."""
    tensor = port.tensor
    low, high = _two_numbers(bounds, port)
    subject = f"the range {low} to {high} of {port}"
    if is_real and tensor.quantized:
        low, high = _to_stored(low, high, tensor, subject)
    hint = "Add --quantize to give the range in real values." if tensor.quantized else ""
    if _has_whole_span(tensor.type):
        if low % 1 or high % 1:
            raise UsageError(f"{subject} has a fraction, but the input is {tensor.type}", hint)
        low = int(low)
        high = int(high)
    least, most = _limits(tensor.type)
    if low < least or high > most:
        limited = "the lengths of generated strings" if tensor.type == "string" else tensor.type
        raise UsageError(f"{subject} does not fit {limited}, {least} to {most}", hint)
    return _span(low, high, tensor.type)


def _two_numbers(bounds: Any, port: Port) -> tuple[float, float]:
    try:
        low, high = bounds
        is_valid = math.isfinite(low) and math.isfinite(high) and low <= high
    except (OverflowError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise UsageError(f"the range {bounds} of {port} is not two finite numbers, low then high")
    return low, high


def _to_stored(low: float, high: float, tensor: Tensor, subject: str) -> tuple[float, float]:
    """Quantize a range of real values, and cut it to what the tensor can store."""
    least, most = _limits(tensor.type)
    stored_low = round(low / tensor.scale) + tensor.zero_point
    stored_high = round(high / tensor.scale) + tensor.zero_point
    if stored_high < least or stored_low > most:
        real_least = (least - tensor.zero_point) * tensor.scale
        real_most = (most - tensor.zero_point) * tensor.scale
        message = f"{subject} lies outside its real values, {real_least:.6g} to {real_most:.6g}"
        raise UsageError(message)
    return max(stored_low, least), min(stored_high, most)


def _has_whole_span(type_name: str) -> bool:
    """Whether a type's values, or for strings their lengths, are whole numbers."""
    return dtypes.is_integer(type_name) or type_name in ("bool", "string")


def _limits(type_name: str) -> tuple[float, float]:
    """The widest span that a type allows."""
    if type_name == "string":
        return 0, _MAX_STRING_BYTES
    if _has_whole_span(type_name):
        return dtypes.limits(type_name)
    largest = dtypes.largest(type_name)
    return -largest, largest


def _usual_range(tensor: Tensor) -> tuple[int, int]:
    if tensor.type == "string":
        return _USUAL_STRING_BYTES
    if not _has_whole_span(tensor.type):
        return _USUAL_FLOATS
    # Wide plain integers are counts or ids, and over their full range every sum overflows.
    is_wide = (dtypes.bits(tensor.type) or 0) > 16
    if is_wide and not tensor.quantized:
        return _USUAL_WIDE_INTEGERS
    return dtypes.limits(tensor.type)


def _span(low: Any, high: Any, type_name: str, *, is_whole: bool = False) -> Span:
    """A span whose bounds are in a 64-bit type that holds every value of `type_name`."""
    if not _has_whole_span(type_name):
        return Span(np.asarray(low, np.float64), np.asarray(high, np.float64), is_whole)
    dtype = np.uint64 if type_name == "uint64" else np.int64
    return Span(np.asarray(low, dtype), np.asarray(high, dtype), is_whole=True)
