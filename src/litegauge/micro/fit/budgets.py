"""Add flash and time to a target's arena, and judge all three against their budgets."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec

from litegauge.errors import UsageError
from litegauge.hardware.choice import TargetChoice
from litegauge.hardware.code_size import ample_code_bytes, code_size
from litegauge.hardware.estimate import (
    HIGH_FACTOR,
    LOW_FACTOR,
    SMALL_MODEL_CYCLES,
    SMALL_MODEL_HIGH_FACTOR,
    Estimate,
    estimate,
)
from litegauge.hardware.targets import Target
from litegauge.micro.fit.analysis import Analysis
from litegauge.micro.fit.result import TargetFit
from litegauge.micro.regions.finding import tiling_could_help
from litegauge.model.file import Model
from litegauge.results.records import Gate
from litegauge.units import parse_bytes, parse_seconds


@dataclass(frozen=True, kw_only=True)
class Budgets:
    """The limits that a model must stay within. None is no limit."""

    arena_bytes: int | None
    flash_bytes: int | None
    latency_ns: float | None
    is_flash_the_boards: bool

    @property
    def settings(self) -> dict[str, Any]:
        """The limits as a result's settings record them."""
        return {
            "max_arena_bytes": self.arena_bytes,
            "max_flash_bytes": self.flash_bytes,
            "max_latency_ns": self.latency_ns,
        }


def choose_budgets(
    choice: TargetChoice,
    max_arena: int | str | None = None,
    max_flash: int | str | None = None,
    max_latency: float | str | None = None,
) -> Budgets:
    """Read the three options. A board's RAM and flash stand in for those that are left out."""
    board_flash = choice.board.flash_bytes if choice.board else None
    latency_ns = None
    if max_latency is not None:
        latency_ns = parse_seconds(max_latency, need_unit=True) * 1e9
        if choice.clock_hz is None:
            raise UsageError("--max-latency needs a clock", "Give --board, or --clock 64MHz.")
    return Budgets(
        arena_bytes=choice.arena_budget(max_arena),
        flash_bytes=board_flash if max_flash is None else parse_bytes(max_flash),
        latency_ns=latency_ns,
        is_flash_the_boards=max_flash is None,
    )


def judged_fit(
    model: Model, analysis: Analysis, target: Target, choice: TargetChoice, budgets: Budgets
) -> TargetFit:
    """Compute all of a target's figures, and the outcome of each budget that is set."""
    if target not in choice.judged:
        choice = replace(choice, core=None)  # The named core need not run this target.
    fit = analysis.target_fit(target, budgets.arena_bytes)
    time = estimate(analysis.allocator.graph.subgraphs[0], target, choice).total
    code = code_size(model.graph, target, choice.build)
    code_bytes = code.total_bytes if code else None
    fit = msgspec.structs.replace(
        fit,
        library=target.library,
        code_bytes=code_bytes,
        flash_bytes=None if code_bytes is None else model.size_bytes + code_bytes,
        known_flash_bytes=model.size_bytes + (code.known_bytes if code else 0),
        unmeasured_code=code.unmeasured_ops if code else (),
        cycles=time.cycles,
        latency_ns=time.latency_ns,
        latency_low_ns=time.latency_low_ns,
        latency_high_ns=time.latency_high_ns,
        estimate=time,
    )
    gates: dict[str, Gate] = {}
    if budgets.arena_bytes is not None:
        gates["arena"] = _arena_gate(fit)
    if budgets.flash_bytes is not None:
        gates["flash"] = _flash_gate(model, fit, budgets.flash_bytes, budgets.is_flash_the_boards)
    if budgets.latency_ns is not None:
        gates["latency"] = _latency_gate(time, budgets.latency_ns)
    is_over = bool(fit.shortfall_bytes) and target in analysis.unblocked(choice.judged)
    may_tile = is_over and tiling_could_help(analysis.allocator, target, budgets.arena_bytes)
    return msgspec.structs.replace(fit, gates=gates, tiling_may_fit=may_tile)


def _arena_gate(fit: TargetFit) -> Gate:
    if fit.shortfall_bytes is None:
        return "undecided"
    return "failed" if fit.shortfall_bytes else "passed"


def _flash_gate(model: Model, fit: TargetFit, budget: int, is_the_boards: bool) -> Gate:
    """Without a figure for the code, only a board's own flash can pass, and only with much room.

    Otherwise no model would ever fit a board whose code size is unmeasured, however large it is.
    """
    if (fit.known_flash_bytes or 0) > budget:
        return "failed"
    if fit.flash_bytes is not None:
        return "passed"
    if is_the_boards and model.size_bytes + ample_code_bytes(model.graph) <= budget:
        return "passed"
    return "undecided"


def _latency_gate(time: Estimate, budget_ns: float) -> Gate:
    """A limit inside the estimate's range is undecided."""
    if time.latency_ns is None or time.cycles is None:
        return "undecided"
    if time.latency_ns * LOW_FACTOR > budget_ns and not time.extrapolated_operators:
        return "failed"
    high_factor = SMALL_MODEL_HIGH_FACTOR if time.cycles < SMALL_MODEL_CYCLES else HIGH_FACTOR
    if time.latency_ns * high_factor <= budget_ns and not time.gaps:
        return "passed"
    return "undecided"
