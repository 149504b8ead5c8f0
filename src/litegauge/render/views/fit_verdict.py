"""The verdict of `fit`, in a few words and in one sentence."""

from collections import defaultdict
from collections.abc import Iterator

from litegauge.micro.fit.result import FitResult
from litegauge.render.views.fit_on_board import board_sentence
from litegauge.results.records import Gate
from litegauge.units import counted, duration, listed


def blocker_count(result: FitResult, target: str) -> int:
    return sum(target in blocker.targets for blocker in result.blockers)


def failure(result: FitResult) -> str:
    """Name in a few words why the exit code is 1."""
    if result.on_board and result.fails_on_board:
        return "Does not run" if result.on_board.error else "Over budget"
    if any(blocker_count(result, name) for name in result.judged):
        return "Partly blocked" if any(map(result.fits, result.judged)) else "Blocked"
    fits = [result.targets[name] for name in result.judged]
    failed = {budget for fit in fits for budget, gate in fit.gates.items() if gate == "failed"}
    if any(fit.shortfall_bytes for fit in fits) or "flash" in failed:
        return "Does not fit" if result.board else "Over budget"
    return "Too slow" if failed else "Undecided"


def sentence(result: FitResult) -> str:
    """Answer "will it fit?" for whatever decides the exit code."""
    if result.on_board is None:
        return _computed_sentence(result)
    if result.fails_on_board or not result.exit_code:
        return board_sentence(result)
    return f"{_computed_sentence(result)} {board_sentence(result)}"


def _computed_sentence(result: FitResult) -> str:
    """Targets that fare alike share a clause."""
    if result.board:
        return _named_board_sentence(result)
    # Bad news comes first: a reader who stops early must not take a failure for a pass.
    clauses = [
        *_blocked_clauses(result),
        *_over_budget_clause(result),
        *_gate_clauses(result, "failed"),
        *_gate_clauses(result, "undecided"),
        *_unknown_size_clause(result),
        *_fitting_clause(result),
    ]
    return f"The model {'; it '.join(clauses)}."


def _named_board_sentence(result: FitResult) -> str:
    assert result.board
    name = result.judged[0]
    fit = result.targets[name]
    if result.exit_code:
        blockers = blocker_count(result, name)
        clauses = [f"has {counted(blockers, 'blocker')}"] if blockers else []
        clauses += _board_arena_clause(result)
        clauses += _gate_clauses(result, "failed")
        clauses += _gate_clauses(result, "undecided")
        return f"{failure(result)}: on {result.board.name}, the model {'; it '.join(clauses)}."
    ram = "RAM"
    if (fit.min_arena_bytes or 0) > result.board.ram_bytes:
        ram = "--max-arena, though not within the internal RAM,"
    memories = f"{ram} and flash" if "flash" in fit.gates else f"{ram} (its flash is unknown)"
    words = f"Fits: on {result.board.name}, the model is within {memories}"
    if fit.latency_ns is not None and fit.estimate and not fit.estimate.unestimated_operators:
        words += f", and takes an estimated {duration(fit.latency_ns)}"
    return f"{words}."


def _board_arena_clause(result: FitResult) -> Iterator[str]:
    assert result.board
    fit = result.targets[result.judged[0]]
    if fit.min_arena_bytes is None:
        yield "needs an arena of unknown size"
    elif fit.shortfall_bytes:
        clause = f"needs {counted(fit.shortfall_bytes, 'byte')} more RAM"
        if result.board.ram_bytes < fit.min_arena_bytes <= (result.board.psram_bytes or 0):
            clause += ", and only PSRAM would hold its arena"
        yield clause


def _gate_clauses(result: FitResult, outcome: Gate) -> Iterator[str]:
    """Word the budgets for flash and for latency that came out like this."""
    for budget in ("flash", "latency"):
        names = [
            name for name in result.judged if result.targets[name].gates.get(budget) == outcome
        ]
        if not names:
            continue
        if budget == "flash":
            limit = f"{result.settings['max_flash_bytes']:,} bytes of flash"
            over = "is over"
        else:
            limit = duration(result.settings["max_latency_ns"])
            over = "is estimated to be over"
        relation = over if outcome == "failed" else "is not known to be within"
        where = "" if result.board else f" on {listed(names)}"
        yield f"{relation} the budget of {limit}{where}"


def _blocked_clauses(result: FitResult) -> Iterator[str]:
    targets_by_count = defaultdict(list)
    for name in result.judged:
        count = blocker_count(result, name)
        if count:
            targets_by_count[count].append(name)
    for count, names in targets_by_count.items():
        where = "any target" if len(names) == len(result.targets) else " or ".join(names)
        yield f"does not run on {where} ({counted(count, 'blocker')})"


def _over_budget_clause(result: FitResult) -> Iterator[str]:
    shortfalls = {}
    for name in result.judged:
        shortfall = result.targets[name].shortfall_bytes
        if shortfall:
            shortfalls[name] = shortfall
    if shortfalls:
        budget = result.settings["max_arena_bytes"]
        yield f"is over the budget of {budget:,} bytes by {_bytes_on_each(shortfalls, result)}"


def _unknown_size_clause(result: FitResult) -> Iterator[str]:
    names = [name for name in _unblocked(result) if result.targets[name].min_arena_bytes is None]
    if names:
        yield f"needs an arena of unknown size on {listed(names)}"


def _fitting_clause(result: FitResult) -> Iterator[str]:
    sizes = {}
    for name in _unblocked(result):
        arena = result.targets[name]
        if arena.min_arena_bytes and not arena.shortfall_bytes:
            sizes[name] = arena.min_arena_bytes
    if not sizes:
        return
    budget = result.settings.get("max_arena_bytes")
    if budget is None:
        bound = "" if all(result.targets[name].exact for name in sizes) else "at most "
        yield f"needs an arena of {bound}{_bytes_on_each(sizes, result)}"
    else:
        left_over = {name: budget - needed for name, needed in sizes.items()}
        yield f"fits in {budget:,} bytes, leaving {_bytes_on_each(left_over, result)}"


def _unblocked(result: FitResult) -> list[str]:
    return [name for name in result.judged if not blocker_count(result, name)]


def _bytes_on_each(bytes_by_target: dict[str, int], result: FitResult) -> str:
    """Word a figure for each of some targets, such as '96 bytes on a, 80 on b and 64 on c'."""
    first_target, *other_targets = bytes_by_target
    first_figure = counted(bytes_by_target[first_target], "byte")
    if not other_targets:
        return f"{first_figure} on {first_target}"
    are_all_targets = len(bytes_by_target) == len(result.targets)
    if are_all_targets and len(set(bytes_by_target.values())) == 1:
        return f"{first_figure} on every target"
    phrases = [f"{first_figure} on {first_target}"]
    phrases += [f"{bytes_by_target[name]:,} on {name}" for name in other_targets]
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"
