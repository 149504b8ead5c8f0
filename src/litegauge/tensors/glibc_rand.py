"""glibc's rand(), so that a seed gives the bytes that upstream's C++ tools see on Linux."""

import numpy as np

from litegauge.model.dtypes import Array


def rand(seed: int, count: int) -> Array:
    """The first `count` values of rand() after srand(seed)."""
    word = (seed + 2**31) % 2**32 - 2**31 or 1  # srand reads its unsigned seed as signed.
    state = [word]
    for _ in range(30):
        state.append(16807 * state[-1] % 2147483647)
    state += state[:3]
    for _ in range(310 + count):
        state.append((state[-31] + state[-3]) & 0xFFFFFFFF)
    return np.array(state[344:], np.int64) >> 1
