"""Pack buffers as two stacks that grow towards each other from the ends of the head.

A stack has no gaps if its buffers die in the reverse order of their births. So two buffers belong
on different stacks if their lifetimes cross: they overlap, but neither lies within the other.
That suits tiled models, in which the results of the bands pile up until they are joined.
"""

import random
from collections.abc import Iterator, Sequence

from litegauge.micro.arena.planner import Buffer, Occupancy


def stacked_order(buffers: Sequence[Buffer], top: int, rng: random.Random) -> list[int]:
    """Stack the buffers from offset 0 and from `top`, and order them by the offsets they get."""
    goes_on_top = _sides(buffers, rng)
    stacks = {False: Occupancy(buffers), True: Occupancy(buffers)}
    offsets = {}
    for index in sorted(range(len(buffers)), key=lambda i: buffers[i].first - buffers[i].last):
        buffer = buffers[index]
        stack = stacks[goes_on_top[index]]
        depth = stack.first_fit(buffer)
        stack.take(buffer, depth)
        offsets[index] = top - depth - buffer.size if goes_on_top[index] else depth
    return sorted(offsets, key=offsets.__getitem__)


def _sides(buffers: Sequence[Buffer], rng: random.Random) -> list[bool]:
    """Separate as many crossing pairs as can be, roughly from the largest buffers down."""
    weights = [buffer.size * rng.uniform(0.5, 1) for buffer in buffers]
    pairs = sorted(_crossings(buffers), key=lambda pair: -min(weights[pair[0]], weights[pair[1]]))
    sides = [rng.random() < 0.5 for _ in buffers]
    # For each buffer, those whose sides are tied to its own by the pairs so far.
    groups = [[index] for index in range(len(buffers))]
    for one, other in pairs:
        smaller, larger = sorted((groups[one], groups[other]), key=len)
        if smaller is larger:
            continue
        must_flip = sides[one] == sides[other]
        for index in smaller:
            sides[index] ^= must_flip
            groups[index] = larger
        larger += smaller
    return sides


def _crossings(buffers: Sequence[Buffer]) -> Iterator[tuple[int, int]]:
    alive: list[int] = []
    for index in sorted(range(len(buffers)), key=lambda index: buffers[index].first):
        buffer = buffers[index]
        alive = [older for older in alive if buffers[older].last >= buffer.first]
        for older in alive:
            if buffers[older].first < buffer.first and buffers[older].last < buffer.last:
                yield older, index
        alive.append(index)
