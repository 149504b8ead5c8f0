"""Clones of libstdc++'s random number generators, so that input data equals upstream's.

The order of the operations and the width of each float are part of the result.
"""

from functools import cache

import numpy as np

from litegauge.model.dtypes import Array

_MT19937_DEFAULT_SEED = 5489
# std::minstd_rand0, the default engine, takes a state x to x * multiplier % modulus.
_MINSTD_MULTIPLIER = 16807
_MINSTD_MODULUS = 2**31 - 1
_STEPS_PER_BLOCK = 2**14


class MersenneTwister:
    """std::mt19937, and the uniform distributions over it."""

    def __init__(self, seed: int = _MT19937_DEFAULT_SEED) -> None:
        self._engine = np.random.RandomState(seed)  # It is seeded as the C++ standard says.

    def words(self, count: int) -> Array:
        """Draw the engine's raw 32-bit outputs."""
        return self._engine.randint(0, 2**32, count, np.uint32)

    def reals(self, count: int, low: float, high: float, dtype: type = np.float32) -> Array:
        """Draw from std::uniform_real_distribution: from `low` to just under `high`."""
        if dtype is np.float64:
            words = self.words(2 * count).astype(dtype)  # A double takes two, the low one first.
            fractions = (words[::2] + words[1::2] * 2.0**32) / 2.0**64
        else:
            fractions = self.words(count).astype(dtype) / dtype(2**32)
        just_under_one = np.nextafter(dtype(1), dtype(0))
        fractions = np.minimum(fractions, just_under_one)
        values: Array = fractions * (dtype(high) - dtype(low)) + dtype(low)
        return values

    def integers(self, count: int, low: int, high: int) -> Array:
        """Draw from std::uniform_int_distribution: from `low` to `high` inclusive, as int64.

        This is Lemire's method. The high half of word * span is the value, and the draw is
        rejected if the low half is under a threshold.
        """
        span = high - low + 1
        threshold = 2**32 % span
        batches = [np.empty(0, np.int64)]
        missing = count
        while missing:
            # With a scalar factor, numpy 1 would keep the product in 32 bits.
            products = self.words(missing) * np.full(1, span, np.uint64)
            unbiased = products.astype(np.uint32) >= threshold
            accepted = products[unbiased]
            batches.append((accepted >> np.uint64(32)).astype(np.int64) + low)
            missing -= len(accepted)
        return np.concatenate(batches)


class Gaussian:
    """std::normal_distribution(0.5, 1/3) over the default engine, drawn again outside [0, 1)."""

    def __init__(self) -> None:
        self._state = 1
        self._unused: Array = np.empty(0, np.float32)  # What is left of the last block.

    def between(self, count: int, low: float, high: float) -> Array:
        """Draw values, and scale them from [0, 1) to [low, high) in float32, as upstream does."""
        blocks = [self._unused]
        available = len(self._unused)
        while available < count:
            blocks.append(self._next_block())
            available += len(blocks[-1])
        fractions, self._unused = np.split(np.concatenate(blocks), [count])
        values: Array = np.float32(low) + np.float32(high - low) * fractions
        return values

    def _next_block(self) -> Array:
        """Advance the engine by a block of steps, and return the values that they give."""
        states = self._state * _minstd_jumps() % _MINSTD_MODULUS
        self._state = int(states[-1])
        # std::generate_canonical makes a double in [0, 1) from two steps.
        span = _MINSTD_MODULUS - 1.0
        uniform = ((states[::2] - 1) + (states[1::2] - 1) * span) / span**2
        normal = _polar_method(uniform) * (1 / 3) + 0.5
        return np.asarray(normal[(normal >= 0) & (normal < 1)], np.float32)


def _polar_method(uniform: Array) -> Array:
    """Turn pairs of uniform values into standard normal ones, by Marsaglia's polar method."""
    points = 2 * uniform.reshape(-1, 2) - 1
    squared_radii = np.square(points).sum(1)
    inside = (squared_radii > 0) & (squared_radii <= 1)
    scales = np.sqrt(-2 * np.log(squared_radii[inside]) / squared_radii[inside])
    y_before_x = points[inside, ::-1]  # libstdc++ returns y, and saves x for the next call.
    normal: Array = (y_before_x * scales[:, None]).ravel()
    return normal


@cache
def _minstd_jumps() -> Array:
    """The multipliers that take a state of std::minstd_rand0 ahead by 1, 2, 3... steps."""
    powers = np.array([_MINSTD_MULTIPLIER], np.int64)
    while len(powers) < _STEPS_PER_BLOCK:
        powers = np.concatenate([powers, powers * powers[-1] % _MINSTD_MODULUS])
    return powers
