"""The view of `fit`: the blockers, each target's arena, what fills one of them, and the verdict."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from litegauge.micro.fit.result import FitResult
from litegauge.render.blocks import Block, Facts, Section, Table, Text, concatenate
from litegauge.render.views.blockers import blocker_blocks
from litegauge.render.views.fit_layout import breakdown, usage_chart
from litegauge.units import counted, listed

_SEARCH_STEP_BYTES = 16  # The smallest arena on this machine is found to within this.


class Sections(NamedTuple):
    """The sections of the view, in their order."""

    title: Section
    needs: Section  # What the firmware needs besides an arena, and the notes.
    blockers: Section
    arenas: Section  # Each target's figures.
    breakdown: Section  # What fills the largest of the arenas that are judged.
    usage_chart: Section  # How much of that arena each op uses.
    basis: Section  # The builds that the figures hold for.
    verdict: Section


def view(result: FitResult) -> list[Block]:
    """Make the blocks of all sections."""
    return concatenate(sections(result))


def sections(result: FitResult) -> Sections:
    """Make each section of the view."""
    assert result.model
    # Without --target, explain the one that needs the most.
    largest = max(result.judged, key=lambda name: result.targets[name].min_arena_bytes or 0)
    layout = result.targets[largest].layout
    return Sections(
        title=[Text(result.model.name, "heading")],
        needs=[_needs(result)],
        blockers=list(blocker_blocks(result.blockers, result.targets)),
        arenas=list(_arenas(result)),
        breakdown=list(breakdown(largest, layout, result.operators)) if layout else [],
        usage_chart=list(usage_chart(layout, result.operators)) if layout else [],
        basis=[Text(result.basis, "quiet")] if layout else [],
        verdict=[Text(sentence(result), "bad" if result.exit_code else "good")],
    )


def _needs(result: FitResult) -> Facts:
    assert result.model
    rows = [
        ("flash", f"{result.model.size_bytes:,} bytes, plus the runtime's code"),
        ("register", ", ".join(result.registrations) or "nothing"),
        ("resource variables", f"{result.resource_variables:,}"),
    ]
    smallest = result.host_min_arena_bytes
    if smallest:
        too_small = smallest - _SEARCH_STEP_BYTES
        proof = f"runs in an arena of {smallest:,} bytes, not in {too_small:,}"
        rows.append(("this machine", proof))
    rows += [("note", note.message) for note in result.notes]
    return Facts(rows)


def _arenas(result: FitResult) -> Iterator[Block]:
    """Yield the table of arenas, and then each caveat with the targets that it applies to."""
    rows = list(_arena_rows(result))
    if rows:
        headers = ("arena bytes", "minimum", "recommended", "head", "tail", "figure")
        yield Table(headers, "lrrrrw", rows)
        margin = f"The recommended size is the minimum plus {result.margin_percent}%, rounded up."
        yield Text(margin, "quiet")

    targets_by_caveat = defaultdict(list)
    for name, arena in result.targets.items():
        for caveat in arena.reasons:
            targets_by_caveat[caveat].append(name)
    consequence = "Not exact" if rows else "No arena figure"
    for caveat, names in targets_by_caveat.items():
        where = "" if len(names) == len(result.targets) else f" on {listed(names)}"
        yield Text(f"{consequence}{where}: {caveat}")


def _arena_rows(result: FitResult) -> Iterator[tuple[str, ...]]:
    for name, arena in result.targets.items():
        if not arena.layout:
            continue
        status = "exact" if arena.exact else "not exact"
        if _blocker_count(result, name):
            status += ", blocked"
        yield (
            name,
            f"{arena.min_arena_bytes:,}",
            f"{arena.recommended_arena_bytes:,}",
            f"{arena.layout.head_bytes:,}",
            f"{arena.layout.tail_bytes:,}",
            status,
        )


def _blocker_count(result: FitResult, target: str) -> int:
    return sum(target in blocker.targets for blocker in result.blockers)


def sentence(result: FitResult) -> str:
    """Answer "will it fit?" for the targets that decide the exit code.

    Targets that fare alike share a clause.
    """
    # Bad news comes first: a reader who stops early must not take a failure for a pass.
    clauses = [
        *_blocked_clauses(result),
        *_over_budget_clause(result),
        *_unknown_size_clause(result),
        *_fitting_clause(result),
    ]
    return f"The model {'; it '.join(clauses)}."


def _blocked_clauses(result: FitResult) -> Iterator[str]:
    targets_by_count = defaultdict(list)
    for name in result.judged:
        count = _blocker_count(result, name)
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
    return [name for name in result.judged if not _blocker_count(result, name)]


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
