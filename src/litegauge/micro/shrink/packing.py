"""Search for offsets that pack buffers lower than TFLite Micro's greedy planner does.

First fit in the right order reaches any packing, so the search is over orders.
"""

import random
from collections.abc import Iterator, Sequence

from litegauge.micro.arena import planner
from litegauge.micro.arena.planner import Buffer

# The effort is counted in placements, not seconds, so that a model always gets the same plan.
_PLACEMENTS = 100_000
_PATIENCE = 100  # Rounds without a gain, after which the search starts from another order.


def lower_bound(buffers: Sequence[Buffer]) -> int:
    """No plan is lower than the most bytes that are alive at once."""
    return max(planner.loads(buffers, max((each.last for each in buffers), default=0)))


def tightest(buffers: Sequence[Buffer]) -> list[int]:
    """The lowest packing found. The search ends at the lower bound, or when its effort is spent."""
    bound, best = lower_bound(buffers), planner.greedy(buffers)
    lowest, packings = planner.height(buffers, best), _packings(buffers, bound)
    for _ in range(max(4, _PLACEMENTS // max(len(buffers), 50))):
        if lowest == bound:
            break
        offsets = next(packings)
        if (height := planner.height(buffers, offsets)) < lowest:
            best, lowest = offsets, height
    return best


def compromise(
    problems: Sequence[Sequence[Buffer]], starts: list[list[int]], limits: Sequence[int]
) -> list[int]:
    """Offsets for the tensors with which all the problems begin, when each problem then places
    its own scratch buffers greedily. They keep within `limits` if they can, and low in sum."""
    tensors = [each for each in problems[0] if not each.scratch]
    bounds, chance = [lower_bound(buffers) for buffers in problems], random.Random(0)

    def judge(offsets: list[int]) -> tuple[tuple[int, int], set[int]]:
        """The cost, and the times at which something sticks out."""
        fixed = [each._replace(fixed=at) for each, at in zip(tensors, offsets, strict=True)]
        over, total, times = 0, 0, set()
        for buffers, bound, limit in zip(problems, bounds, limits, strict=True):
            placed = planner.greedy([*fixed, *buffers[len(fixed) :]])
            height = planner.height(buffers, placed)
            over, total = over + max(0, height - limit), total + height
            times |= {b.first for b, at in zip(buffers, placed, strict=True) if at + b.size > bound}
        return (over, total), times

    (cost, times), best = min(((judge(each), each) for each in starts), key=lambda x: x[0][0])
    for _ in range(_PLACEMENTS // max(sum(map(len, problems)), 200)):
        if not times:
            break
        # Shuffle the ranks of the tensors around one such time, and keep what is no worse.
        time, reach = chance.choice(sorted(times)), chance.randrange(4)
        ranks: list[float] = list(best)
        for index, each in enumerate(tensors):
            if each.first - reach <= time <= each.last + reach and chance.random() < 0.5:
                ranks[index] = chance.uniform(-0.5, 1) * min(bounds)
        offsets = planner.place(tensors, sorted(range(len(tensors)), key=ranks.__getitem__))
        if (verdict := judge(offsets))[0] <= cost:
            (cost, times), best = verdict, offsets
    return best


def _packings(buffers: Sequence[Buffer], bound: int) -> Iterator[list[int]]:
    """First the plain orders, and then without end those that mend them."""
    loads = planner.loads(buffers, max(each.last for each in buffers))
    indices = range(len(buffers))
    forwards = sorted(indices, key=lambda i: (buffers[i].first, buffers[i].scratch))
    backwards = sorted(indices, key=lambda i: (-buffers[i].last, buffers[i].scratch))
    crowding = [max(loads[each.first], loads[each.last]) for each in buffers]
    area = [each.size * (each.last - each.first + 1) for each in buffers]
    starts = [
        _from_both_ends(buffers, forwards, bound),
        _from_both_ends(buffers, backwards, bound),
        sorted(indices, key=lambda i: (-crowding[i], -area[i])),
        sorted(indices, key=lambda i: -area[i]),
    ]
    for order in starts:
        yield planner.place(buffers, order)
    chance = random.Random(0)
    while True:
        for order in starts:
            yield from _mended(buffers, order, bound, chance)


def _from_both_ends(buffers: Sequence[Buffer], order: list[int], ceiling: int) -> list[int]:
    """The order from low to high when each buffer hugs the floor or the ceiling, whichever it gets
    closer to. In a chain of ops the tensors then take turns, which reaches the lower bound."""
    upright, flipped = planner.Space(buffers), planner.Space(buffers)
    offsets = {}
    for index in order:
        buffer = buffers[index]
        low, high = upright.first_fit(buffer), flipped.first_fit(buffer)
        hangs = high < low and high + buffer.size <= ceiling
        offsets[index] = ceiling - high - buffer.size if hangs else low
        upright.take(buffer, offsets[index])
        flipped.take(buffer, ceiling - offsets[index] - buffer.size)
    return sorted(order, key=offsets.__getitem__)


def _mended(
    buffers: Sequence[Buffer], order: list[int], bound: int, chance: random.Random
) -> Iterator[list[int]]:
    """Let each buffer that sticks out above the bound go earlier, again and again."""
    least, idle = None, 0
    while idle < _PATIENCE:
        yield (offsets := planner.place(buffers, order))
        excess = [max(0, at + b.size - bound) for b, at in zip(buffers, offsets, strict=True)]
        least, idle = (
            (sum(excess), 0) if least is None or sum(excess) < least else (least, idle + 1)
        )
        ranks = {i: rank * (chance.random() if excess[i] else 1) for rank, i in enumerate(order)}
        order = sorted(order, key=ranks.__getitem__)
