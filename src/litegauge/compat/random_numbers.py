"""The random numbers of upstream's tools as built with libstdc++, so that the data is equal."""

from functools import cache

import numpy as np

from litegauge.model.dtypes import Array

_MODULUS = 2**31 - 1
_BLOCK = 2**14


class Twister:
    """std::mt19937 and the uniform distributions over it."""

    def __init__(self, seed: int = 5489) -> None:
        self._state = np.random.RandomState(seed)  # Its seeding is the standard's.

    def words(self, count: int) -> Array:
        return self._state.randint(0, 2**32, count, np.uint32)

    def reals(self, count: int, low: float, high: float, kind: type = np.float32) -> Array:
        """From `low` to just under `high`. A double takes two words."""
        if kind is np.float64:
            words = self.words(2 * count).astype(kind)
            unit = (words[::2] + words[1::2] * 2.0**32) / 2.0**64
        else:
            unit = self.words(count).astype(kind) / kind(2**32)
        unit = np.minimum(unit, np.nextafter(kind(1), kind(0)))
        values: Array = unit * (kind(high) - kind(low)) + kind(low)
        return values

    def integers(self, count: int, low: int, high: int) -> Array:
        """From `low` to `high` inclusive, as int64."""
        span, found = high - low + 1, [np.empty(0, np.int64)]
        while count:
            products = self.words(count) * np.full(1, span, np.uint64)
            kept = products[products.astype(np.uint32) >= 2**32 % span]
            found.append((kept >> np.uint64(32)).astype(np.int64) + low)
            count -= len(kept)
        return np.concatenate(found)


@cache
def _multipliers() -> Array:
    """What takes the state of std::minstd_rand0 ahead by 1, 2, ... steps."""
    powers = np.array([16807], np.int64)
    while len(powers) < _BLOCK:
        powers = np.concatenate([powers, powers * powers[-1] % _MODULUS])
    return powers


class Gaussian:
    """std::normal_distribution(0.5, 1/3) over the default engine, drawn again outside [0, 1)."""

    def __init__(self) -> None:
        self._state = 1
        self._spare: Array = np.empty(0, np.float32)

    def between(self, count: int, low: float, high: float) -> Array:
        """As float32, in which upstream scales them."""
        blocks, held = [self._spare], len(self._spare)
        while held < count:
            blocks.append(self._block())
            held += len(blocks[-1])
        unit, self._spare = np.split(np.concatenate(blocks), [count])
        values: Array = np.float32(low) + np.float32(high - low) * unit
        return values

    def _block(self) -> Array:
        draws = self._state * _multipliers() % _MODULUS
        self._state, span = int(draws[-1]), _MODULUS - 1.0
        uniform = ((draws[::2] - 1) + (draws[1::2] - 1) * span) / span**2
        points = 2 * uniform.reshape(-1, 2) - 1
        squares = np.square(points).sum(1)
        inside = (squares > 0) & (squares <= 1)
        scale = np.sqrt(-2 * np.log(squares[inside]) / squares[inside])
        normal = (points[inside, ::-1] * scale[:, None]).ravel() * (1 / 3) + 0.5
        return np.asarray(normal[(normal >= 0) & (normal < 1)], np.float32)
