"""What a version saves and costs on each target, as the result lists it."""

from collections.abc import Iterable

from litegauge.hardware.code_size import code_size
from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import Target
from litegauge.micro.fit.caveats import find_caveats
from litegauge.micro.shrink.planning.packing import lower_bound
from litegauge.micro.shrink.result import Saving, TradeOff
from litegauge.micro.shrink.timing import Timing
from litegauge.micro.shrink.version import Goal, Version


def savings(before: Version, after: Version, goal: Goal) -> dict[str, Saving]:
    """Compare each target's arena before and after, and with the least that a plan can reach."""
    return {target.name: _saving(target, before, after, goal) for target in goal.targets}


def trade_offs(versions: Iterable[Version], chosen: Version, goal: Goal) -> tuple[TradeOff, ...]:
    """List the chosen version and those that are smaller than all faster ones, by their speed."""

    def rank(version: Version) -> tuple[bool, float, int]:
        # The estimates cannot tell versions apart that are within 0.1% of each other.
        return bool(version.rewrites), round(version.slowdown, 3), goal.total(version)

    kept: list[Version] = []
    for each in sorted(versions, key=rank):
        if not kept or each is chosen or goal.total(each) < goal.total(kept[-1]):
            kept.append(each)
    return tuple(
        TradeOff(
            arena_bytes={target.name: each.arenas[target] for target in goal.targets},
            slowdown=each.slowdown,
            regions=[rewrite.region for rewrite in each.rewrites],
            chosen=each is chosen,
        )
        for each in kept
    )


def _saving(target: Target, before: Version, after: Version, goal: Goal) -> Saving:
    old = before.allocator.arena(target)
    new = after.allocator.arena(target)
    unplanned = after.allocator.arena(target, {})
    head_bound = lower_bound(unplanned.buffers)
    running_bound = align_up(head_bound + sum(unplanned.tail_bytes.values()))
    arena_bound = max(running_bound, unplanned.peaks["planning"], unplanned.peaks["preparing"])
    timing = Timing.of(target, goal.build)
    return Saving(
        arena_before_bytes=old.minimum,
        arena_after_bytes=new.minimum,
        # A plan may beat the bound, by letting live tensors overlap.
        arena_bound_bytes=min(arena_bound, new.minimum),
        head_before_bytes=old.head_bytes,
        head_after_bytes=new.head_bytes,
        head_bound_bytes=min(head_bound, new.head_bytes),
        exact=not find_caveats(after.allocator, target, new),
        shortfall_bytes=None if goal.budget is None else max(0, new.minimum - goal.budget),
        cycles_before=timing.total(before.model.graph),
        cycles_after=timing.total(after.model.graph),
        cycles_of=timing.target.name,
        code_before_bytes=_code_bytes(before, target, goal.build),
        code_after_bytes=_code_bytes(after, target, goal.build),
    )


def _code_bytes(version: Version, target: Target, build: str) -> int | None:
    code = code_size(version.model.graph, target, build)
    return code.total_bytes if code else None
