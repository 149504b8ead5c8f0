"""glibc's rand(), so that a seed gives the bytes that upstream's C++ tools see on Linux."""

import numpy as np

from litegauge.model.dtypes import Array

# Each word is the sum of the words this far before it.
_LONG_LAG = 31
_SHORT_LAG = 3
# srand fills the first words with a linear congruential generator, then discards some sums.
_SEED_MULTIPLIER = 16807
_SEED_MODULUS = 2**31 - 1
_DISCARDED_WORDS = 310


def rand(seed: int, count: int) -> Array:
    """The first `count` values of rand() after srand(seed)."""
    signed_seed = (seed + 2**31) % 2**32 - 2**31  # srand reads its unsigned seed as signed.
    words = [signed_seed or 1]
    while len(words) < _LONG_LAG:
        words.append(_SEED_MULTIPLIER * words[-1] % _SEED_MODULUS)
    words += words[:_SHORT_LAG]
    first_result = len(words) + _DISCARDED_WORDS
    for _ in range(_DISCARDED_WORDS + count):
        words.append((words[-_LONG_LAG] + words[-_SHORT_LAG]) & 0xFFFFFFFF)
    return np.array(words[first_result:], np.int64) >> 1
