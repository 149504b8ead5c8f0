"""Seeded random values for a tensor of any type."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import Tensor
from litegauge.tensors.ranges.domain import Domain

DISTRIBUTIONS = ("uniform", "gaussian")
_BLOCK = 2**18  # Values drawn at a time, which bounds the float64 scratch memory.
_MAX_STRING_BYTES = 4096


@dataclass(frozen=True, eq=False)
class Span:
    """Inclusive bounds on stored values, or on the lengths of strings."""

    low: Array
    high: Array
    whole: bool


def _is_whole(kind: str) -> bool:
    return dtypes.is_integer(kind) or kind in ("bool", "string")


def _limits(kind: str) -> tuple[Any, Any]:
    if kind == "string":
        return 0, _MAX_STRING_BYTES
    if _is_whole(kind):
        return dtypes.limits(kind)
    return -dtypes.largest(kind), dtypes.largest(kind)


def _span(low: Any, high: Any, kind: str, whole: bool = False) -> Span:
    carrier = np.uint64 if kind == "uint64" else np.int64 if _is_whole(kind) else np.float64
    return Span(np.asarray(low, carrier), np.asarray(high, carrier), whole or _is_whole(kind))


def _usual(tensor: Tensor) -> tuple[int, int]:
    if tensor.type == "string":
        return 1, 16
    if not _is_whole(tensor.type):
        return -1, 1
    # Wide plain integers are counts or ids, and over their full range every sum overflows.
    is_wide = (dtypes.bits(tensor.type) or 0) > 16
    return (0, 99) if is_wide and not tensor.quantized else dtypes.limits(tensor.type)


def inferred_span(tensor: Tensor, domain: Domain | None) -> Span:
    """The type's usual range, moved into the domain. A bounded domain is covered whole."""
    bottom, top = _usual(tensor)
    if domain is None or tensor.type == "string":
        return _span(bottom, top, tensor.type)
    low, high = (bound / tensor.scale + tensor.zero_point for bound in (domain.low, domain.high))
    bounded = np.isfinite(low) & np.isfinite(high)
    # A range that lies wholly on the wrong side of an open bound moves past it.
    low, high = (
        np.where(
            bounded | (low > bottom), low, np.where(high > bottom, bottom, high - top + bottom)
        ),
        np.where(bounded | (high < top), high, np.where(low < top, top, low + top - bottom)),
    )
    whole = _is_whole(tensor.type) or (domain.whole and bool(bounded.any()))
    if whole:
        low, high = np.ceil(low - 1e-6), np.floor(high + 1e-6)
    least, most = _limits(tensor.type)
    if _is_whole(tensor.type):  # A float64 holds the limits of 64-bit types only roughly.
        least, most = max(least, -(2**53)), min(most, 2**53)
    low = np.clip(low, least, most)
    return _span(low, np.clip(high, low, most), tensor.type, whole)


def given_span(port: Port, bounds: Any, *, real: bool) -> Span:
    """The span for --range: stored values, or with `real` the values that they stand for."""
    tensor, kind = port.tensor, port.tensor.type
    try:
        low, high = bounds
        is_valid = math.isfinite(low) and math.isfinite(high) and low <= high
    except (OverflowError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise UsageError(f"the range {bounds} of {port} is not two finite numbers, low then high")
    shown, (least, most) = f"the range {low} to {high} of {port}", _limits(kind)
    if real and tensor.quantized:
        low, high = (round(bound / tensor.scale) + tensor.zero_point for bound in (low, high))
        if high < least or low > most:
            ends = [f"{(end - tensor.zero_point) * tensor.scale:.6g}" for end in (least, most)]
            raise UsageError(f"{shown} lies outside its real values, {' to '.join(ends)}")
        low, high = max(low, least), min(high, most)
    hint = "Add --quantize to give the range in real values." if tensor.quantized else ""
    if _is_whole(kind):
        if low % 1 or high % 1:
            raise UsageError(f"{shown} has a fraction, but the input is {kind}", hint)
        low, high = int(low), int(high)
    if low < least or high > most:
        what = "the lengths of generated strings" if kind == "string" else kind
        raise UsageError(f"{shown} does not fit {what}, {least} to {most}", hint)
    return _span(low, high, kind)


def draw(
    kind: str, shape: tuple[int, ...], span: Span, distribution: str, seed: tuple[int, ...]
) -> Array:
    """Values that depend on nothing but the arguments."""
    random = np.random.default_rng(seed)
    values = np.empty(math.prod(shape), dtypes.numpy_type(kind))
    lows, highs = np.broadcast_to(span.low, shape), np.broadcast_to(span.high, shape)
    for start in range(0, values.size, _BLOCK):
        block = values[start : start + _BLOCK]
        part = span
        if span.low.ndim:
            places = slice(start, start + _BLOCK)
            part = Span(lows.flat[places], highs.flat[places], span.whole)
        for side in (block.real, block.imag) if kind.startswith("complex") else (block,):
            numbers = _numbers(random, side.size, part, distribution)
            if kind == "string":
                side[:] = [random.integers(97, 123, n, np.uint8).tobytes() for n in numbers]
            else:
                side[:] = numbers if span.whole else _narrowed(numbers, side.dtype, part)
    return values.reshape(shape)


def _numbers(random: "np.random.Generator", count: int, span: Span, distribution: str) -> Array:
    low, high = span.low, span.high
    if span.whole and low.dtype.kind == "f":
        low, high = low.astype(np.int64), high.astype(np.int64)
    if distribution == "uniform":
        if span.whole:
            return np.asarray(random.integers(low, high, count, low.dtype, endpoint=True))
        unit = random.random(count)
    else:
        # Upstream's bell: centred on the range, a third of it wide, and cut off at its ends.
        unit = random.normal(0.5, 1 / 3, count)
        while (outside := np.flatnonzero((unit < 0) | (unit >= 1))).size:
            unit[outside] = random.normal(0.5, 1 / 3, outside.size)
    if not span.whole:
        return np.asarray(np.clip(low * (1 - unit) + high * unit, low, high))
    # Every integer gets an equal slice of the bell. Unsigned arithmetic cannot overflow here.
    first = np.atleast_1d(low).astype(np.uint64)
    width = np.atleast_1d(high).astype(np.uint64) - first
    steps = np.minimum((unit * (width + 1.0)).astype(np.uint64), width)
    return np.asarray((first + steps).astype(low.dtype))


def _narrowed(numbers: Array, dtype: np.dtype[Any], span: Span) -> Array:
    """Round to a narrower float without leaving the span, if it holds such a float at all."""
    values = numbers.astype(dtype)
    for outside, inward in ((np.less, span.high), (np.greater, span.low)):
        edge = span.low if outside is np.less else span.high
        if (strayed := outside(values.astype(np.float64), edge)).any():
            values = np.where(strayed, np.nextafter(values, inward.astype(dtype)), values)
    return values
