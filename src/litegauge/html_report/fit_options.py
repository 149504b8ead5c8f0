"""The options with which a report runs `fit`, and estimates the time of each op."""

import contextlib
from collections.abc import Mapping
from typing import Any

from litegauge.errors import UsageError
from litegauge.hardware.choice import choose_targets
from litegauge.micro.fit.result import FitResult


def overriding(saved: FitResult, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that made a saved fit, with the given ones in their place."""
    given = {name: value for name, value in given.items() if value is not None}
    hardware = hardware_of(saved)
    if "board" in given or ("target" in given and saved.board):
        hardware = {}  # A board's target, clock and build are its own.
    switches = {name: bool(saved.settings.get(name)) for name in ("external_variables", "no_run")}
    return {**hardware, **_own_budgets(saved), **switches, **given}


def hardware_of(result: FitResult) -> dict[str, Any]:
    """The options that choose the same microcontroller as a fit did."""
    settings = result.settings
    target = settings.get("target")
    estimate = result.targets[result.judged[0]].estimate
    # A fit records the target that a chip or a core stood for, but the time depends on the core.
    if estimate and estimate.core and not result.board:
        with contextlib.suppress(UsageError):
            if choose_targets(estimate.core).name == target:
                target = estimate.core
    return {
        "target": target,
        "board": settings.get("board"),
        "clock": settings.get("clock_hz"),
        "build": settings.get("build"),
    }


def _own_budgets(result: FitResult) -> dict[str, Any]:
    """The budgets that the user set, as opposed to the board."""
    settings = result.settings
    board = result.board
    budgets = {}
    if settings.get("max_arena_bytes") != (board.ram_bytes if board else None):
        budgets["max_arena"] = settings.get("max_arena_bytes")
    if settings.get("max_flash_bytes") != (board.flash_bytes if board else None):
        budgets["max_flash"] = settings.get("max_flash_bytes")
    if settings.get("max_latency_ns") is not None:
        budgets["max_latency"] = settings["max_latency_ns"] / 1e9
    return budgets
