"""Seeded random values for a tensor of any type.

Users rely on a seed to give the same values in every release, so the order and the sizes of the
draws here must not change.
"""

# Evaluating `np.random.Generator` would import numpy.random, which numpy loads only on first use.
from __future__ import annotations

import math
from typing import Any

import numpy as np

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors.spans import Span

_BLOCK_VALUES = 2**18  # Values drawn at a time, which bounds the float64 scratch memory.
# Upstream's bell, in shares of the range: centred on it, a third of it wide, cut off at its ends.
_BELL_MEAN = 0.5
_BELL_DEVIATION = 1 / 3


def draw(
    type_name: str, shape: tuple[int, ...], span: Span, distribution: str, seed: tuple[int, ...]
) -> Array:
    """Draw an array of values within `span`. They depend on nothing but the arguments."""
    random = np.random.default_rng(seed)
    values = np.empty(math.prod(shape), dtypes.numpy_type(type_name))
    for start in range(0, values.size, _BLOCK_VALUES):
        places = slice(start, start + _BLOCK_VALUES)
        block = values[places]
        block_span = _span_at(span, shape, places)
        if type_name.startswith("complex"):
            _fill(block.real, random, block_span, distribution)
            _fill(block.imag, random, block_span, distribution)
        else:
            _fill(block, random, block_span, distribution)
    return values.reshape(shape)


def _span_at(span: Span, shape: tuple[int, ...], places: slice) -> Span:
    """The bounds of some elements of the flattened tensor."""
    if span.low.ndim == 0:
        return span
    low = np.broadcast_to(span.low, shape).flat[places]
    high = np.broadcast_to(span.high, shape).flat[places]
    return Span(low, high, span.is_whole)


def _fill(block: Array, random: np.random.Generator, span: Span, distribution: str) -> None:
    """Overwrite `block` with drawn values."""
    if block.dtype == object:
        lengths = _whole_numbers(random, block.size, span, distribution)
        block[:] = [_letters(random, length) for length in lengths]
    elif span.is_whole:
        block[:] = _whole_numbers(random, block.size, span, distribution)
    else:
        numbers = _real_numbers(random, block.size, span, distribution)
        block[:] = _rounded_within(numbers, block.dtype, span)


def _letters(random: np.random.Generator, length: int) -> bytes:
    return random.integers(ord("a"), ord("z") + 1, length, np.uint8).tobytes()


def _whole_numbers(random: np.random.Generator, count: int, span: Span, distribution: str) -> Array:
    low = span.low
    high = span.high
    if low.dtype.kind == "f":
        low = low.astype(np.int64)
        high = high.astype(np.int64)
    if distribution == "uniform":
        return np.asarray(random.integers(low, high, count, low.dtype, endpoint=True))
    # Every integer gets an equal share of the bell. Unsigned arithmetic cannot overflow here.
    shares = _bell(random, count)
    first = np.atleast_1d(low).astype(np.uint64)
    width = np.atleast_1d(high).astype(np.uint64) - first
    steps = np.minimum((shares * (width + 1.0)).astype(np.uint64), width)
    return np.asarray((first + steps).astype(low.dtype))


def _real_numbers(random: np.random.Generator, count: int, span: Span, distribution: str) -> Array:
    shares = random.random(count) if distribution == "uniform" else _bell(random, count)
    numbers = span.low * (1 - shares) + span.high * shares  # high - low could overflow.
    return np.asarray(np.clip(numbers, span.low, span.high))


def _bell(random: np.random.Generator, count: int) -> Array:
    """Normally distributed numbers from 0 to below 1. Those outside are drawn again."""
    shares = random.normal(_BELL_MEAN, _BELL_DEVIATION, count)
    while (outside := np.flatnonzero((shares < 0) | (shares >= 1))).size:
        shares[outside] = random.normal(_BELL_MEAN, _BELL_DEVIATION, outside.size)
    return shares


def _rounded_within(numbers: Array, dtype: np.dtype[Any], span: Span) -> Array:
    """Round to a narrower float without leaving the span, if it holds such a float at all."""
    values = numbers.astype(dtype)
    is_below = values.astype(np.float64) < span.low
    if is_below.any():
        values = np.where(is_below, np.nextafter(values, span.high.astype(dtype)), values)
    is_above = values.astype(np.float64) > span.high
    if is_above.any():
        values = np.where(is_above, np.nextafter(values, span.low.astype(dtype)), values)
    return values
