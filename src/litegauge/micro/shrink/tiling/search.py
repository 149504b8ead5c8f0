"""Search for the tilings that trade time for arena best.

A survey tries plain tilings of the regions around the highest peaks. The best combinations of
those are then refined by small changes. The effort is counted in ops, not in seconds, so that a
model always gets the same result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.regions.finding import Region, find_regions, live_bytes_by_op
from litegauge.micro.shrink.tiling import variants
from litegauge.micro.shrink.tiling.bands import Tiling
from litegauge.micro.shrink.tiling.combinations import Combination, best_combinations
from litegauge.micro.shrink.tiling.costs import Appraiser, Cost, Option
from litegauge.progress import progress

_SURVEY_EFFORT = 400_000
_REFINING_EFFORT = 150_000
_MAX_REFINING_ROUNDS = 12
_BAND_COUNTS = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32)
_MAX_BALANCED_IN_SURVEY = 8  # Bands. With more, that takes long and changes little.
_PATIENCE = 2  # Band counts in a row that save no more, after which no higher one is tried.


class Search:
    """The search on one model. Making it runs the survey."""

    def __init__(
        self, allocator: Allocator, targets: Sequence[Target], build: str, max_slowdown: float
    ) -> None:
        by_target = [live_bytes_by_op(allocator, target) for target in targets]
        self._live = [max(each) for each in zip(*by_target, strict=True)]
        self._targets = targets
        self._max_slowdown = max_slowdown
        self._appraiser = Appraiser(allocator, targets, build)
        self._options: dict[Tiling, Option | None] = {}
        self._refined: set[Tiling] = set()
        self._survey(find_regions(allocator, self._live))

    def refine(self, pick: Callable[[list[Combination]], list[Combination]]) -> list[Combination]:
        """Improve the combinations that `pick` takes from the best, and return the new best."""
        most_effort = self._appraiser.effort + _REFINING_EFFORT
        best = self._best()
        for done in range(_MAX_REFINING_ROUNDS):
            progress("refining the tilings", done, _MAX_REFINING_ROUNDS)
            picked = dict.fromkeys(option.tiling for each in pick(best) for option in each.options)
            fresh = [tiling for tiling in picked if tiling not in self._refined]
            if not fresh or self._appraiser.effort > most_effort:
                break
            for tiling in fresh:
                if self._appraiser.effort <= most_effort:
                    self._try_neighbours(tiling)
            best = self._best()
        return best

    def _best(self) -> list[Combination]:
        options = filter(None, self._options.values())
        return best_combinations(options, self._live, self._max_slowdown)

    def _survey(self, regions: list[Region]) -> None:
        # For each op, the cost with the smallest arena so far.
        least = [Cost(size, 0, ()) for size in self._live]
        for done, region in enumerate(regions):
            progress("trying tilings", done, len(regions))
            # The ops above this level have had their turn. If one of them stays above it, that
            # one sets the peak, and the remaining regions are of no use.
            level = region.needed_below
            pairs = zip(self._live, least, strict=True)
            if any(size > level and cost.peak >= level for size, cost in pairs):
                break
            if self._appraiser.effort > _SURVEY_EFFORT:
                break
            for style in variants.styles(region, self._targets):
                best = self._try_counts(style)
                for index in range(region.start, region.stop):
                    if best and best.cost.arena < least[index].arena:
                        least[index] = best.cost

    def _try_counts(self, style: Tiling) -> Option | None:
        """Cut a region into more and more bands until that stops paying, and return the best."""
        region = style.region
        options: list[Option] = []  # The best for each count.
        for count in _BAND_COUNTS:
            tiling = variants.in_even_bands(style, count)
            option = self._try(tiling) if tiling else None
            if option is None or option.cost.slowdown > self._max_slowdown:
                break
            # Cutting the inputs first needs room for them twice.
            if option.cost.peak > region.bystander_bytes + 2 * region.ending_bytes:
                other = self._try(replace(option.tiling, cuts_first=True))
                option = min(option, other or option, key=_arena)
            options.append(option)
            is_rising = min(options, key=_arena) not in options[-_PATIENCE:]
            if is_rising or option.cost.peak <= region.least_peak:
                break
        best = min(options, key=_arena, default=None)
        if best and len(best.tiling.sizes) <= _MAX_BALANCED_IN_SURVEY:
            self._balance(best.tiling)
        return best

    def _try_neighbours(self, tiling: Tiling) -> None:
        self._refined.add(tiling)
        self._balance(tiling)
        for neighbour in variants.neighbours(tiling):
            if neighbour.sizes != tiling.sizes or neighbour.cuts_first != tiling.cuts_first:
                self._balance(neighbour)
            else:
                self._try(neighbour)

    def _balance(self, tiling: Tiling) -> None:
        """Move rows from band to band for as long as that evens out their peaks."""
        option = self._try(tiling)
        while option:
            peaks = sorted(option.band_peaks, reverse=True)
            moved = filter(None, map(self._try, variants.with_a_row_moved(option)))
            option = next((o for o in moved if sorted(o.band_peaks, reverse=True) < peaks), None)

    def _try(self, tiling: Tiling) -> Option | None:
        if tiling not in self._options:
            self._options[tiling] = self._appraiser.appraise(tiling)
        return self._options[tiling]


def _arena(option: Option) -> int:
    return option.cost.arena
