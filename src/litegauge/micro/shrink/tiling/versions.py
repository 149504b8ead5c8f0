"""The tiling pass: make models of the most promising tilings, and plan their memory."""

from collections.abc import Iterator
from dataclasses import replace

from litegauge.micro.regions.cuts import AXIS_NAMES
from litegauge.micro.regions.finding import obstacle
from litegauge.micro.shrink.rebuilding import rebuilt
from litegauge.micro.shrink.result import TiledRegion
from litegauge.micro.shrink.tiling.bands import Tiling
from litegauge.micro.shrink.tiling.combinations import Combination
from litegauge.micro.shrink.tiling.rewrite import tiled_graph
from litegauge.micro.shrink.tiling.search import Search
from litegauge.micro.shrink.version import Goal, Rewrite, Version

# The trade-off shows the fastest tilings that reach these shares of the largest saving.
_SHARES_OF_SAVING = (0.5, 0.75, 0.9, 1.0)
_MAX_TRIES = 5  # For one goal. A plan may need more than the estimate, which is a lower bound.
_ESTIMATE_SLACK_BYTES = 128  # The estimate leaves out how the tail's records are aligned.
# If nothing fits within the user's limit, the search goes on this much further, for the advice.
_FURTHER_SLOWDOWN = 1.0


def tiled_versions(base: Version, goal: Goal) -> Iterator[Version]:
    """Yield a few versions across the trade-off, and the best that is found for the goal."""
    if obstacle(base.allocator):
        return
    tiler = _Tiler(base, goal)
    versions = [*tiler.across_trade_off(), *tiler.smallest(), *tiler.fastest_that_fits()]
    yield from dict.fromkeys(versions)
    if goal.budget is not None and not any(map(goal.fits, versions)):
        lenient = replace(goal, max_slowdown=goal.max_slowdown + _FURTHER_SLOWDOWN)
        yield from filter(goal.fits, _Tiler(base, lenient).fastest_that_fits())


class _Tiler:
    def __init__(self, base: Version, goal: Goal) -> None:
        self._base = base
        self._goal = goal
        arenas = [base.allocator.arena(target, {}) for target in goal.targets]
        self._tail_bytes = max(sum(arena.tail_bytes.values()) for arena in arenas)
        self._base_arena = max(base.arenas[target] for target in goal.targets)
        self._search = Search(base.allocator, goal.targets, goal.build, goal.max_slowdown)
        self._front = self._search.refine(lambda front: front[-_MAX_TRIES:] + self._spread(front))
        self._versions: dict[tuple[Tiling, ...], Version] = {}

    def across_trade_off(self) -> list[Version]:
        """A few versions, from a fast one to the one with the smallest estimate."""
        return [self._version(each) for each in self._spread(self._front)]

    def smallest(self) -> Iterator[Version]:
        """Yield versions from the smallest estimate up, until no other can beat them."""
        least = self._base_arena
        for combination in self._front[::-1][:_MAX_TRIES]:
            if self._estimate(combination) >= least:
                return
            version = self._version(combination)
            least = min(least, max(version.arenas[target] for target in self._goal.targets))
            yield version

    def fastest_that_fits(self) -> Iterator[Version]:
        """Yield the versions that should fit, from the fastest on, until one does."""
        if self._goal.budget is None:
            return
        most = self._goal.budget + _ESTIMATE_SLACK_BYTES

        def around_budget(front: list[Combination]) -> list[Combination]:
            too_large = sum(self._estimate(each) > most for each in front)
            return front[max(0, too_large - 2) : too_large + 1]

        front = self._search.refine(around_budget)
        for combination in [each for each in front if self._estimate(each) <= most][:_MAX_TRIES]:
            version = self._version(combination)
            yield version
            if self._goal.fits(version):
                return

    def _estimate(self, combination: Combination) -> int:
        return combination.cost.arena + self._tail_bytes

    def _spread(self, front: list[Combination]) -> list[Combination]:
        savings = [self._base_arena - self._estimate(each) for each in front]
        if not savings or savings[-1] <= 0:
            return []
        return [
            front[sum(saving < share * savings[-1] for saving in savings)]
            for share in _SHARES_OF_SAVING
        ]

    def _version(self, combination: Combination) -> Version:
        tilings = tuple(option.tiling for option in combination.options)
        if tilings not in self._versions:
            self._versions[tilings] = self._new_version(tilings, combination.cost.slowdown)
        return self._versions[tilings]

    def _new_version(self, tilings: tuple[Tiling, ...], slowdown: float) -> Version:
        graph, new_index = tiled_graph(self._base.allocator.graph, tilings)
        return replace(
            rebuilt(self._base, graph, self._goal),
            slowdown=slowdown,
            rewrites=tuple(map(self._describe, tilings)),
            new_index=new_index,
        )

    def _describe(self, tiling: Tiling) -> Rewrite:
        region = tiling.region
        order = self._base.order or range(region.stop)
        described = TiledRegion(
            operators=list(order[region.start : region.stop]),
            axis=AXIS_NAMES[region.axis],
            bands=len(tiling.sizes),
        )
        return Rewrite(region.inputs, region.output, described)
