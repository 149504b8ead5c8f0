"""Choose the best version that the verifier can judge, and have it judged."""

from dataclasses import dataclass, replace

from litegauge.backends import REFERENCE
from litegauge.micro.shrink.verification import FlatRegion, find_difference
from litegauge.micro.shrink.version import Goal, Version
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed


@dataclass(frozen=True)
class Selection:
    """The best of some versions. It is not compared if it is the user's own, or over the budget."""

    versions: list[Version]
    best: Version
    meets_budget: bool
    compared_on: str | None = None
    difference: str | None = None
    warnings: tuple[Notice, ...] = ()


def select_version(
    versions: list[Version], goal: Goal, feed: Feed, micro: RuntimeConfig, *, has_micro: bool
) -> Selection:
    """Choose among the versions, of which the first is the user's own."""
    best = goal.best(versions)
    selection = Selection(versions, best, meets_budget=goal.budget is None or goal.fits(best))
    # LiteRT ignores a memory plan, so it can check only changed ops.
    can_compare = has_micro or best.rewrites or best.order
    if best is versions[0] or not selection.meets_budget or not can_compare:
        return selection
    config = micro if has_micro else RuntimeConfig(REFERENCE.name, timeout=micro.timeout)
    try:
        difference = find_difference(best, feed, config)
    except FlatRegion as flat:
        others = [each for each in versions if flat.end not in (r.output for r in each.rewrites)]
        selection = select_version(others, goal, feed, micro, has_micro=has_micro)
        warning = Notice("flat-region", f"A tiling was left out: {flat}.")
        return replace(selection, warnings=(warning, *selection.warnings))
    return replace(selection, compared_on=config.backend, difference=difference)
