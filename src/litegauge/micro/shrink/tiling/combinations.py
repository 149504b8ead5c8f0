"""Choose tilings for regions that do not overlap, by dynamic programming over the ops."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from litegauge.micro.shrink.tiling.costs import Cost, Option


class Combination(NamedTuple):
    """Tilings of separate regions, in order, and the cost of all the ops up to some point."""

    cost: Cost
    options: tuple[Option, ...]


def best_combinations(
    options: Iterable[Option], live: list[int], max_slowdown: float
) -> list[Combination]:
    """The combinations that no other beats in both arena and time, from the fastest on.

    `live` has the bytes that are alive at each op if it is not tiled.
    """
    by_region = defaultdict(list)
    for option in options:
        region = option.tiling.region
        by_region[region.start, region.stop].append(Combination(option.cost, (option,)))
    if not by_region:
        return []
    ending_at = defaultdict(list)
    for (start, stop), singles in by_region.items():
        ending_at[stop].append((start, _undominated(singles)))
    no_time = (0.0,) * len(singles[0].cost.shares)

    # fronts[p] has the combinations worth keeping for the ops before op p.
    fronts = [[Combination(Cost(0, 0, no_time), ())]]
    for stop, untiled_bytes in enumerate(live, start=1):
        untiled = Combination(Cost(untiled_bytes, 0, no_time), ())
        candidates = [
            Combination(before.cost.plus(last.cost), before.options + last.options)
            for start, lasts in [(stop - 1, [untiled]), *ending_at[stop]]
            for before in fronts[start]
            for last in lasts
        ]
        fronts.append(_undominated(c for c in candidates if c.cost.slowdown <= max_slowdown))

    best: list[Combination] = []
    for each in sorted(fronts[-1], key=lambda each: (each.cost.slowdown, each.cost.arena)):
        if not best or each.cost.arena < best[-1].cost.arena:
            best.append(each)
    return [each for each in best if each.options]


def _undominated(combinations: Iterable[Combination]) -> list[Combination]:
    """Drop each for which another is as good in arena, tail and time.

    The tail counts by itself, because a lower peak is worth nothing if a later op has a higher one.
    """
    kept = []
    # The kept ones' least slowdown up to each tail. The tails rise and the slowdowns fall.
    tails: list[int] = []
    slowdowns: list[float] = []
    for each in sorted(combinations, key=lambda each: (each.cost.arena, each.cost.tail)):
        slowdown = each.cost.slowdown
        place = bisect_right(tails, each.cost.tail)
        if place and slowdowns[place - 1] <= slowdown:
            continue
        kept.append(each)
        beaten = place
        while beaten < len(tails) and slowdowns[beaten] >= slowdown:
            beaten += 1
        tails[place:beaten] = [each.cost.tail]
        slowdowns[place:beaten] = [slowdown]
    return kept
