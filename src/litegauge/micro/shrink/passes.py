"""The passes of `shrink`. Each takes the best version so far, and offers others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from litegauge.micro.arena.offline_plan import with_plan
from litegauge.micro.shrink.planning.search import best_plan
from litegauge.micro.shrink.tiling.versions import tiled_versions
from litegauge.micro.shrink.version import Goal, Version

Pass: TypeAlias = Callable[[Version, Goal], Iterable[Version]]


def planned_versions(base: Version, goal: Goal) -> Iterator[Version]:
    """Yield the same graph with a tighter memory plan, if one is found."""
    plan = best_plan(base.allocator, goal.targets)
    if plan is not None:
        model = with_plan(base.model, plan)
        yield Version(model, base.allocator.for_graph(model.graph))


PLAIN_PASSES: tuple[Pass, ...] = (planned_versions,)
TILING_PASSES: tuple[Pass, ...] = (planned_versions, tiled_versions)


def run_passes(passes: Sequence[Pass], original: Version, goal: Goal) -> list[Version]:
    """Return the original, and each version that improves on the one that it was made from."""
    versions = [original]
    for each_pass in passes:
        base = goal.best(versions)
        versions += [each for each in each_pass(base, goal) if goal.improves(each, base)]
    return versions
