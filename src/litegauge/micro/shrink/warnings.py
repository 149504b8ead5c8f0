"""What a user should know about the version that `shrink` chose."""

from collections.abc import Iterator, Sequence

from litegauge.hardware.boards import Board
from litegauge.hardware.code_size import code_size
from litegauge.hardware.cycles import subgraph_cycles
from litegauge.hardware.targets import Target
from litegauge.micro.regions.finding import obstacle
from litegauge.micro.shrink.timing import Timing
from litegauge.micro.shrink.version import Goal, Version
from litegauge.results.records import Notice
from litegauge.units import listed


def harm_to_others(
    before: Version, after: Version, goal: Goal, runnable: Sequence[Target]
) -> Iterator[Notice]:
    """Warn if a version for some targets makes the arena larger on others that run the model."""
    others = [target for target in runnable if target not in goal.targets]
    worse = [target.name for target in others if after.arenas[target] > before.arenas[target]]
    if worse:
        names = listed(target.name for target in goal.targets)
        yield Notice(
            "other-targets",
            f"This plan is for {names}, and makes the arena of {listed(worse)} larger. "
            "Leave out --target to suit all.",
        )


def over_flash(version: Version, goal: Goal, board: Board | None) -> Iterator[Notice]:
    """Warn if the model and the code that is known are more than the board's flash holds."""
    if board is None or board.flash_bytes is None:
        return
    code = code_size(version.model.graph, goal.targets[0], goal.build)
    needed = version.model.size_bytes + (code.known_bytes if code else 0)
    if needed > board.flash_bytes:
        yield Notice(
            "over-flash",
            f"This needs at least {needed:,} bytes of flash, and {board.name} has "
            f"{board.flash_bytes:,}. shrink saves only RAM: use fewer weights, or quantize them.",
        )


def of_tiling(before: Version, after: Version, goal: Goal) -> Iterator[Notice]:
    """Say what kept the ops from being tiled, or what the estimate of the slowdown rests on."""
    reason = obstacle(before.allocator)
    if reason:
        yield Notice("not-tiled", f"The model cannot be tiled: {reason}.")
        return
    main = after.model.graph.subgraphs[0]
    untimed: dict[str, None] = {}  # A set that keeps its order.
    for target in goal.targets:
        timing = Timing.of(target, goal.build)
        if timing != Timing(target, goal.build):
            yield Notice(
                "borrowed-cycles",
                f"There is no cycle table for the {goal.build} build of {target.name}, so the "
                f"slowdown is estimated for the {timing.build} build of {timing.target.name}.",
            )
        cycles = subgraph_cycles(main, timing.target, timing.build)
        pairs = zip(main.operators, cycles, strict=True)
        untimed |= {op.name: None for op, each in pairs if each is None}
    if untimed and after.rewrites:
        yield Notice(
            "untimed-ops",
            f"The cycles leave out {listed(untimed)}, which the cycle table lacks for these types. "
            "The slowdown has an allowance for them, which errs on the slow side.",
        )
