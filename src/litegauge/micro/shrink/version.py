"""A version of the user's model that a pass offers, and the goal by which one is chosen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.shrink.result import TiledRegion
from litegauge.model.file import Model


@dataclass(frozen=True)
class Rewrite:
    """Ops that a pass replaced, by the indices of the tensors around them in the user's model."""

    inputs: tuple[int, ...]
    output: int
    region: TiledRegion


@dataclass(frozen=True, eq=False)
class Version:
    """A model that should compute what the user's does, bit for bit."""

    model: Model
    allocator: Allocator
    slowdown: float = 0.0  # The most by which the estimated cycles grow on a target, as a share.
    order: tuple[int, ...] | None = None  # The indices of the user's ops, if it is another.
    rewrites: tuple[Rewrite, ...] = ()
    # With rewrites: for each of the user's tensors that is left, its index in this model.
    new_index: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def arenas(self) -> dict[Target, int]:
        """The smallest arena on each of the allocator's targets."""
        return {target: self.allocator.arena(target).minimum for target in self.allocator.targets}


@dataclass(frozen=True)
class Goal:
    """The smallest arenas within the slowdown or, given a budget, the fastest that fit it."""

    targets: tuple[Target, ...]
    build: str
    max_slowdown: float
    budget: int | None

    def total(self, version: Version) -> int:
        """The sum of the targets' arenas."""
        return sum(version.arenas[target] for target in self.targets)

    def fits(self, version: Version) -> bool:
        """Whether there is a budget, and every target's arena is within it."""
        budget = self.budget
        return budget is not None and all(version.arenas[each] <= budget for each in self.targets)

    def improves(self, version: Version, base: Version) -> bool:
        """Whether a version has a smaller arena on some target, and a larger one on none."""
        harms = any(version.arenas[target] > base.arenas[target] for target in self.targets)
        return not harms and self.total(version) < self.total(base)

    def best(self, versions: Iterable[Version]) -> Version:
        """Choose a version. Of equals, the first wins. If none fits, that is the smallest."""
        allowed = [each for each in versions if each.slowdown <= self.max_slowdown]
        fitting = [each for each in allowed if self.fits(each)]
        if fitting:
            return min(fitting, key=lambda each: (each.slowdown, self.total(each)))
        return min(allowed, key=lambda each: (self.total(each), each.slowdown))
