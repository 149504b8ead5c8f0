"""The view of `fit`: the verdict, the blockers, each target's figures, and what fills an arena."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from litegauge.micro.fit.result import Blocker, FitResult, TargetFit
from litegauge.render.blocks import Block, Details, Facts, Part, Section, Table, Text, concatenate
from litegauge.render.views.blockers import blocker_blocks
from litegauge.render.views.fit_answer import answer, costs_table, estimate_basis
from litegauge.render.views.fit_layout import (
    buffer_table,
    peak_line,
    usage_chart,
    use_table,
)
from litegauge.render.views.fit_on_board import board_facts
from litegauge.render.views.fit_verdict import blocker_count, sentence
from litegauge.render.words import file_name
from litegauge.units import listed


class Sections(NamedTuple):
    """The sections of the view, in their order."""

    verdict: Section
    answer: Section  # RAM, flash and time on the board or the target that is named.
    blockers: Section
    arenas: Section  # Each target's arena.
    costs: Section  # Each target's flash and time, unless one is named.
    uses: Section  # What fills the largest of the arenas that are judged.
    peak: Section  # The ops at which most of that arena is in use.
    needs: Section  # What the firmware needs besides an arena, and the notes.
    buffers: Section  # What is alive at the peak.
    usage_chart: Section  # How much of the arena each op uses.
    basis: Section  # The builds that the figures hold for.


def view(result: FitResult) -> Iterator[Part]:
    """Yield the sections, with only a short breakdown unless --details asks for the rest."""
    parts = sections(result)
    is_blocked = all(blocker_count(result, name) for name in result.judged)
    opening = parts.blockers + parts.answer if is_blocked else parts.answer + parts.blockers
    yield from concatenate([parts.verdict, opening, parts.arenas])
    by_op = parts.buffers + parts.usage_chart
    if is_blocked:
        rest = concatenate([parts.costs, parts.uses, parts.peak, parts.needs, by_op])
        yield Details("the model's other needs", rest)
    elif result.settings.get("target"):
        yield from concatenate([parts.uses, parts.peak, parts.needs])
        yield Details("the memory by op", by_op)
    else:
        yield from concatenate([parts.costs, parts.peak, parts.needs])
        yield Details("what fills the arena", parts.uses + by_op)
    yield Details("what the figures rest on", parts.basis)


def sections(result: FitResult) -> Sections:
    """Make each section of the view."""
    assert result.model
    largest = largest_target(result)
    layout = result.targets[largest].layout
    return Sections(
        verdict=[Text(sentence(result), "bad" if result.exit_code else "good")],
        answer=[*board_facts(result), *answer(result), *_tiling_advice(result)],
        blockers=list(blocker_blocks(_shown_blockers(result), result.targets)),
        arenas=list(_arenas(result)),
        costs=list(costs_table(result)),
        uses=[use_table(largest, layout)] if layout else [],
        peak=list(peak_line(largest, layout, result.operators)) if layout else [],
        needs=[_needs(result)],
        buffers=list(buffer_table(layout, result.operators)) if layout else [],
        usage_chart=list(usage_chart(layout, result.operators)) if layout else [],
        basis=[Text(result.basis, "quiet"), *estimate_basis(result)] if layout else [],
    )


def largest_target(result: FitResult) -> str:
    """The judged target that needs the largest arena. It is the one that is explained."""
    return max(result.judged, key=lambda name: result.targets[name].min_arena_bytes or 0)


def _shown_targets(result: FitResult) -> dict[str, TargetFit]:
    """With a board, only its own target matters."""
    names = result.judged if result.board else result.targets
    return {name: result.targets[name] for name in names}


def _shown_blockers(result: FitResult) -> list[Blocker]:
    shown = _shown_targets(result).keys()
    return [blocker for blocker in result.blockers if not shown.isdisjoint(blocker.targets)]


def _tiling_advice(result: FitResult) -> Iterator[Block]:
    if not any(fit.tiling_may_fit for fit in result.targets.values()):
        return
    settings = result.settings
    board = result.board
    flags = ["--tile"]
    if board:
        flags.append(f"--board {board.name}")
    if settings["target"] != (board.target if board else None):
        flags.append(f"--target {settings['target']}")
    if settings["max_arena_bytes"] != (board.ram_bytes if board else None):
        flags.append(f"--max-arena {settings['max_arena_bytes']}")
    command = f"litegauge shrink MODEL -o FILE {' '.join(flags)}"
    yield Text(f"Tiling may make the arena fit, with the same outputs: {command}")


def _needs(result: FitResult) -> Facts:
    assert result.model
    rows = [
        ("model", f"{file_name(result)}, {result.model.size_bytes:,} bytes"),
        ("ops to register", ", ".join(result.registrations) or "nothing"),
        ("resource variables", f"{result.resource_variables:,}"),
    ]
    smallest = result.host_min_arena_bytes
    if smallest:
        rows.append(("on this computer", f"the smallest arena that ran is {smallest:,} bytes"))
    rows += [("note", note.message) for note in result.notes]
    return Facts(rows)


def _arenas(result: FitResult) -> Iterator[Block]:
    """Yield the table of arenas, and then each caveat with the targets that it applies to."""
    rows = list(_arena_rows(result))
    if rows:
        headers = ("arena bytes", "minimum", "recommended", "head", "tail", "minimum is")
        yield Table(headers, "lrrrrw", rows)
        legend = (
            f"Recommended is the minimum plus {result.margin_percent}%, rounded up. The head is "
            "the part of the arena that ops reuse; the tail is taken for good."
        )
        yield Text(legend, "quiet")

    shown = _shown_targets(result)
    targets_by_caveat = defaultdict(list)
    for name, arena in shown.items():
        for caveat in arena.reasons:
            targets_by_caveat[caveat].append(name)
    consequence = "Not exact" if rows else "No arena figure"
    for caveat, names in targets_by_caveat.items():
        where = "" if len(names) == len(shown) else f" on {listed(names)}"
        yield Text(f"{consequence}{where}: {caveat}")


def _arena_rows(result: FitResult) -> Iterator[tuple[str, ...]]:
    for name, arena in _shown_targets(result).items():
        if not arena.layout:
            continue
        status = "exact" if arena.exact else "not exact"
        if blocker_count(result, name):
            status = "only if it ran"
        yield (
            name,
            f"{arena.min_arena_bytes:,}",
            f"{arena.recommended_arena_bytes:,}",
            f"{arena.layout.head_bytes:,}",
            f"{arena.layout.tail_bytes:,}",
            status,
        )
