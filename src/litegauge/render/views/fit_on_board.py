"""The part of the view of `fit` that sets a board's measured arena beside the computed ones."""

from collections.abc import Iterator

from litegauge.micro.fit.result import FitResult
from litegauge.render.blocks import Block, Fact, Facts
from litegauge.render.words import describe_board, model_place
from litegauge.units import counted


def board_sentence(result: FitResult) -> str:
    """Answer "does it fit?" for the board at the port."""
    run = result.on_board
    assert run
    needed = run.min_arena_bytes
    if needed is None:
        return f"Does not run: {str(run.error).rstrip('.')}."
    budget = result.settings.get("max_arena_bytes")
    words = f"on {run.label}, the model needs an arena of {needed:,} bytes"
    if result.fails_on_board:
        return f"Over budget: {words}, which is {needed - (budget or 0):,} more than {budget:,}."
    return f"Measured {words}."


def board_facts(result: FitResult) -> Iterator[Block]:
    """Yield the measured arena and each judged target's, if a board was at a port."""
    run = result.on_board
    if run is None:
        return
    assert result.model
    rows: list[Fact] = []
    if run.min_arena_bytes is not None:
        place = model_place(run.board, result.model)
        in_use = f"{run.used_bytes:,} in use once loaded, with the model in {place}"
        rows.append(("measured", f"{run.min_arena_bytes:,} bytes; {in_use}"))
        rows += _computed(result, run.min_arena_bytes)
    elif run.hint:
        rows.append(("fix", run.hint))
    yield Facts([*rows, ("at the port", describe_board(run.board))])


def _computed(result: FitResult, measured: int) -> Iterator[Fact]:
    label = "computed"
    for name in result.judged:
        computed = result.targets[name].min_arena_bytes
        if computed is None:
            continue
        way = "more" if computed > measured else "less"
        gap = f"{counted(abs(computed - measured), 'byte')} {way}"
        yield label, f"{computed:,} for {name}: {'the same' if computed == measured else gap}"
        label = ""
