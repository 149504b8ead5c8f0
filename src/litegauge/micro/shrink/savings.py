"""What a plan saves on each target, and what it costs on the targets that it is not for."""

from collections.abc import Sequence

from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.fit.caveats import find_caveats
from litegauge.micro.shrink.packing import lower_bound
from litegauge.micro.shrink.result import Saving
from litegauge.results.records import Notice
from litegauge.units import listed


def savings(targets: Sequence[Target], before: Allocator, after: Allocator) -> dict[str, Saving]:
    """Compare each target's arena before and after a plan, and with the least that is possible."""
    return {target.name: _saving(target, before, after) for target in targets}


def _saving(target: Target, before: Allocator, after: Allocator) -> Saving:
    old = before.arena(target)
    new = after.arena(target)
    unplanned = before.arena(target, {})
    head_bound = lower_bound(unplanned.buffers)
    running_bound = align_up(head_bound + sum(unplanned.tail_bytes.values()))
    arena_bound = max(running_bound, unplanned.peaks["planning"], unplanned.peaks["preparing"])
    return Saving(
        arena_before_bytes=old.minimum,
        arena_after_bytes=new.minimum,
        # A plan that came with the model may beat the bound, by letting live tensors overlap.
        arena_bound_bytes=min(arena_bound, new.minimum),
        head_before_bytes=old.head_bytes,
        head_after_bytes=new.head_bytes,
        head_bound_bytes=min(head_bound, new.head_bytes),
        exact=not find_caveats(after, target, new),
    )


def harm_to_others(
    planned_for: Sequence[Target], runnable: Sequence[Target], before: Allocator, after: Allocator
) -> list[Notice]:
    """Warn if a plan for some targets makes the arena larger on others that run the model."""
    worse = [
        target.name
        for target in runnable
        if target not in planned_for and after.arena(target).minimum > before.arena(target).minimum
    ]
    if not worse:
        return []
    names = listed(target.name for target in planned_for)
    message = (
        f"This plan is for {names}, and makes the arena of {listed(worse)} larger. "
        "Leave out --target to suit all."
    )
    return [Notice("other-targets", message)]
