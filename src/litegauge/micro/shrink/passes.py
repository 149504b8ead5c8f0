"""The passes of `shrink`. Each takes a version of the model, and offers others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from litegauge.micro.arena.offline_plan import with_plan
from litegauge.micro.regions.finding import obstacle
from litegauge.micro.shrink.ordering import best_order
from litegauge.micro.shrink.planning.search import best_plan
from litegauge.micro.shrink.planning.sharing import useful_hosts
from litegauge.micro.shrink.rebuilding import rebuilt
from litegauge.micro.shrink.tiling.versions import tiled_versions
from litegauge.micro.shrink.version import Goal, Version

Pass: TypeAlias = Callable[[Version, Goal], Iterable[Version]]


def planned_versions(base: Version, goal: Goal, *, for_tiling: bool = False) -> Iterator[Version]:
    """Yield the same ops with a tighter memory plan, if one is found."""
    plan = best_plan(base.allocator, goal.targets, for_tiling=for_tiling)
    if plan is not None:
        model = with_plan(base.model, plan)
        yield replace(base, model=model, allocator=base.allocator.for_graph(model.graph))


def in_place_versions(base: Version, goal: Goal) -> Iterator[Version]:
    """Yield a plan in which the ops that only change a shape work in place, if one is at a peak."""
    if not obstacle(base.allocator) and useful_hosts(base.allocator, goal.targets):
        yield from planned_versions(base, goal, for_tiling=True)


def reordered_versions(base: Version, goal: Goal) -> Iterator[Version]:
    """Yield the model with its branches in another order, if that may lower the peak."""
    if obstacle(base.allocator):
        return
    order = best_order(base.allocator, goal.targets)
    if list(order) != sorted(order):
        graph = base.model.graph
        main, *others = graph.subgraphs
        main = replace(main, operators=tuple(main.operators[index] for index in order))
        yield replace(rebuilt(base, replace(graph, subgraphs=(main, *others)), goal), order=order)


PLAIN_PASSES: tuple[Pass, ...] = (planned_versions,)
TILING_PASSES: tuple[Pass, ...] = (
    planned_versions,
    in_place_versions,
    reordered_versions,
    tiled_versions,
)


def run_passes(passes: Sequence[Pass], original: Version, goal: Goal) -> list[Version]:
    """Return the original, and each version that improves on the best from the earlier passes.

    The passes go from the least change to the most, and stop once a version fits the budget.
    """
    versions = [original]
    for each_pass in passes:
        best = goal.best(versions)
        # The order of the ops with the lower peak is not always the one that tiles better.
        in_users_order = goal.best(each for each in versions if each.order is None)
        for base in dict.fromkeys((in_users_order, best)):
            versions += [each for each in each_pass(base, goal) if goal.improves(each, best)]
        if goal.fits(goal.best(versions)):
            break
    return versions
