"""The part of the view of `fit` that sets RAM, flash and time against what there is."""

from collections.abc import Iterator

from litegauge.hardware.boards import Board
from litegauge.hardware.code_size import AMPLE_FACTOR
from litegauge.micro.fit.result import FitResult, TargetFit
from litegauge.render.blocks import Block, Fact, Facts, Table, Text
from litegauge.render.views.estimates import estimated_time, evidence, processor
from litegauge.render.words import duration_range
from litegauge.units import duration, listed, magnitude, size

_GATE_WORDS = {"passed": "Within", "failed": "Over", "undecided": "Not known to be within"}


def answer(result: FitResult) -> Iterator[Block]:
    """Yield the figures of the board or the target that is named, if one is."""
    fit = result.targets[result.judged[0]]
    if not result.settings.get("target") or not fit.estimate:
        return
    rows = [("RAM", _ram(result, fit)), ("flash", _flash(result, fit))]
    rows += _time(result, fit)
    rows.append(("for", processor(fit.estimate)))
    rows.append(("library", _library(fit)))
    if result.board:
        rows.append(("board", "; ".join(filter(None, (result.board.title, result.board.note)))))
    yield Facts(rows)


def costs_table(result: FitResult) -> Iterator[Block]:
    """Yield each default target's flash and time, unless `answer` gives those of a named one."""
    fits = {name: fit for name, fit in result.targets.items() if fit.estimate}
    if result.settings.get("target") or not fits:
        return
    headers = ["estimates", "code bytes", "flash bytes", "cycles"]
    rows = [_costs_row(name, fit) for name, fit in fits.items()]
    if result.settings.get("clock_hz"):
        headers += ["time", "range"]
        for row, fit in zip(rows, fits.values(), strict=True):
            row += _time_cells(fit)
    yield Table(headers, "l" + "r" * (len(headers) - 1), rows)

    targets_by_note: dict[str, list[str]] = {}
    for name, fit in fits.items():
        for note in _notes(fit):
            targets_by_note.setdefault(note, []).append(name)
    for note, names in targets_by_note.items():
        yield Text(note if len(names) == len(fits) else f"{listed(names)}: {note}", "quiet")


def estimate_basis(result: FitResult) -> Iterator[Block]:
    """Yield what the judged targets' estimates rest on."""
    fits = [result.targets[name] for name in result.judged]
    texts = [evidence(fit.estimate for fit in fits)]
    if any(fit.code_bytes for fit in fits):
        texts.append(
            "The code is estimated from Cortex-M4 images with kernels at -O2, and is usually a few "
            "percent high. It leaves out start-up code, drivers and the application."
        )
    for text in filter(None, texts):
        yield Text(text, "quiet")


def _library(fit: TargetFit) -> str:
    has_esp_nn = "ESP-NN" in (fit.library or "")
    caution = ". A later ESP-NN may need more RAM" if has_esp_nn else ""
    return f"{fit.library}{caution}"


def _ram(result: FitResult, fit: TargetFit) -> str:
    needed = fit.min_arena_bytes
    if needed is None:
        return "unknown"
    words = f"{needed:,} bytes" if fit.exact else f"{needed:,} bytes (not exact)"
    board = result.board
    if board:
        words += _against(needed, board.ram_bytes) + _psram(needed, board)
    return words + _own_budget(result, fit, "arena", board.ram_bytes if board else None)


def _psram(needed: int, board: Board) -> str:
    if not board.ram_bytes < needed <= (board.psram_bytes or 0):
        return ""
    return (
        f". Only the {size(board.psram_bytes or 0)} of PSRAM would hold it, which is slower; "
        f"--max-arena {board.psram_bytes} allows that"
    )


def _flash(result: FitResult, fit: TargetFit) -> str:
    assert result.model and fit.known_flash_bytes is not None
    capacity = result.board.flash_bytes if result.board else None
    parts = f"The model is {result.model.size_bytes:,}"
    if fit.flash_bytes is not None:
        words = f"about {fit.flash_bytes:,} bytes{_against(fit.flash_bytes, capacity)}"
        words += f". {parts}, and the code an estimated {fit.code_bytes:,}"
    else:
        words = f"more than {fit.known_flash_bytes:,} bytes"
        if capacity:
            words += f" of {capacity:,}"
        words += f". {parts}, and {_unmeasured_code(fit)}"
        if fit.gates.get("flash") == "passed":
            words += f". What is left would hold a Cortex-M4's code {AMPLE_FACTOR} times over"
    if result.board and capacity is None:
        words += ". The board's flash is unknown: give it with --max-flash"
    return words + _own_budget(result, fit, "flash", capacity)


def _unmeasured_code(fit: TargetFit) -> str:
    if fit.unmeasured_code:
        return f"the code of {listed(fit.unmeasured_code)} is unmeasured"
    return "the code is unmeasured on this target"


def _against(needed: int, capacity: int | None) -> str:
    """What a board has beside what is needed."""
    if capacity is None:
        return ""
    if needed > capacity:
        return f", but the board has {capacity:,}"
    return f" of {capacity:,}, leaving at most {capacity - needed:,} for the application"


def _own_budget(result: FitResult, fit: TargetFit, budget: str, capacity: int | None) -> str:
    """How a budget came out that the user set, as opposed to the board."""
    limit = result.settings.get(f"max_{budget}_bytes")
    if limit is None or limit == capacity:
        return ""
    return f". {_GATE_WORDS[fit.gates[budget]]} the budget of {limit:,}"


def _time(result: FitResult, fit: TargetFit) -> Iterator[Fact]:
    assert fit.estimate
    words = estimated_time(fit.estimate)
    limit = result.settings.get("max_latency_ns")
    if limit is not None:
        words += f". {_GATE_WORDS[fit.gates['latency']]} the budget of {duration(limit)}"
    yield "time", words
    for note in (*fit.estimate.gaps, *fit.estimate.notes):
        yield "", note


def _costs_row(name: str, fit: TargetFit) -> list[str]:
    code = "unmeasured" if fit.code_bytes is None else f"{fit.code_bytes:,}"
    flash = f"over {fit.known_flash_bytes:,}" if fit.flash_bytes is None else f"{fit.flash_bytes:,}"
    cycles = "none" if fit.cycles is None else _bound(fit) + magnitude(fit.cycles)
    return [name, code, flash, cycles]


def _time_cells(fit: TargetFit) -> list[str]:
    if not (fit.latency_ns and fit.latency_low_ns and fit.latency_high_ns):
        return ["none", ""]
    span = "" if _bound(fit) else duration_range(fit.latency_low_ns, fit.latency_high_ns)
    return [_bound(fit) + duration(fit.latency_ns), span]


def _bound(fit: TargetFit) -> str:
    return "over " if fit.estimate and fit.estimate.unestimated_operators else ""


def _notes(fit: TargetFit) -> Iterator[str]:
    if fit.unmeasured_code:
        yield f"The code of {listed(fit.unmeasured_code)} is unmeasured."
    if fit.estimate:
        yield from fit.estimate.gaps
        yield from fit.estimate.notes
