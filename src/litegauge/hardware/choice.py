"""What the options --target, --board, --clock and --build stand for."""

from dataclasses import dataclass
from typing import Any

from litegauge.errors import UsageError, choices, near_miss
from litegauge.hardware.boards import (
    Board,
    all_boards,
    boards_like,
    boards_with_chip_or_core,
    spelling,
)
from litegauge.hardware.targets import BUILDS, DEFAULT_TARGETS, TARGETS, Target
from litegauge.units import listed, parse_bytes, parse_hertz

# By a board's own target or chip: the targets that stand for its other kernels or cores.
_OTHER_TARGETS = {
    "cortex-m0plus-cmsis": ("cortex-m4",),
    "cortex-m4-cmsis": ("cortex-m4",),
    "cortex-m55-cmsis": ("cortex-m4",),
    "esp32": ("rv32",),
    "esp32-p4": ("esp32", "rv32"),
    "esp32-s3": ("esp32-s3-nn112", "esp32", "rv32"),
    "RP2350": ("rv32",),
}


@dataclass(frozen=True, kw_only=True)
class TargetChoice:
    """The microcontroller that a command answers for."""

    named: Target | None  # By --target or --board.
    board: Board | None
    core: str | None  # Such as "Cortex-M7", if a board, a chip or a core was named.
    clock_hz: float | None
    build: str

    @property
    def name(self) -> str | None:
        """The named target's name."""
        return self.named.name if self.named else None

    @property
    def judged(self) -> tuple[Target, ...]:
        """The named target, or else the default ones."""
        return (self.named,) if self.named else DEFAULT_TARGETS

    @property
    def computed(self) -> tuple[Target, ...]:
        """The default targets, and the named one if it is another."""
        return tuple(dict.fromkeys((*DEFAULT_TARGETS, *self.judged)))

    @property
    def settings(self) -> dict[str, Any]:
        """The choice as a result's settings record it."""
        return {
            "target": self.name,
            "board": self.board.name if self.board else None,
            "clock_hz": self.clock_hz,
            "build": self.build,
        }

    def arena_budget(self, max_arena: int | str | None) -> int | None:
        """The bytes of a --max-arena option, or else of the board's internal RAM."""
        if max_arena is not None:
            return parse_bytes(max_arena)
        return self.board.ram_bytes if self.board else None


def choose_targets(
    target: str | None = None,
    *,
    board: str | None = None,
    clock: float | str | None = None,
    build: str | None = None,
) -> TargetChoice:
    """Read the four options. A board supplies those that are left out.

    Raises:
        UsageError: A name is unknown, or the board cannot run the target.
    """
    named, core = (None, None) if target is None else _find_target(str(target))
    clock_hz = None if clock is None else parse_hertz(clock)
    build = None if build is None else _find_build(str(build))
    if board is None:
        build = build or "default"
        return TargetChoice(named=named, board=None, core=core, clock_hz=clock_hz, build=build)
    found = _find_board(str(board))
    if named:
        _check_board_runs(found, named)
    return TargetChoice(
        named=named or TARGETS[found.target],
        board=found,
        core=found.core,
        clock_hz=clock_hz or found.clock_hz,
        build=build or found.build,
    )


def _find_target(name: str) -> tuple[Target, str | None]:
    """Look up a target's name, or else a chip's or a core's, which also tells the core."""
    for target in TARGETS.values():
        if spelling(target.name) == spelling(name):
            return target, None
    kinds = {(board.target, board.core) for board in boards_with_chip_or_core(name)}
    if len(kinds) == 1:
        target_name, core = kinds.pop()
        return TARGETS[target_name], core
    # No near miss is offered: cortex-m23 is another core, not a typing error.
    hint = choices("", TARGETS)
    similar = [board.name for board in boards_like(name)]
    if similar:
        hint = f"{hint} Or give --board with one of: {listed(similar)}."
    raise UsageError(f"there are no figures for target '{name}'", hint)


def _find_board(name: str) -> Board:
    boards = all_boards()
    for board in boards.values():
        if spelling(name) in (spelling(board.name), spelling(board.title)):
            return board
    # Boards with one chip differ in flash and clock, so even a lone match is only suggested.
    similar = boards_like(name)
    if similar:
        hint = f"Choose from: {listed(board.name for board in similar)}."
        targets = {board.target for board in similar}
        if len(targets) == 1:
            hint += f" For another board with that chip, give --target {targets.pop()}."
    else:
        hint = near_miss(name, boards) or "'litegauge boards' lists them. Or give --target."
    raise UsageError(f"there is no board '{name}'", hint)


def _find_build(name: str) -> str:
    build = name.strip().lower()
    if build not in BUILDS:
        raise UsageError(f"there is no build '{name}'", choices(name, BUILDS))
    return build


def _check_board_runs(board: Board, target: Target) -> None:
    others = (*_OTHER_TARGETS.get(board.target, ()), *_OTHER_TARGETS.get(board.chip, ()))
    if target.name not in (board.target, *others):
        raise UsageError(
            f"board {board.name} cannot run target {target.name}",
            f"Leave out --target, or choose from: {listed([board.target, *others])}.",
        )
