"""The answer to "will it fit?": the blockers, and RAM and flash against what there is."""

from collections.abc import Iterator

from litegauge.catalog.report import Detail, Tone
from litegauge.html_report.cards.reply import Reply, device_name, ended
from litegauge.micro.fit.result import FitResult, TargetFit
from litegauge.render.views import fit_verdict
from litegauge.units import counted, duration, size

_MAX_BLOCKERS = 3


def room(result: FitResult) -> Reply:
    """Give the verdict of `fit`, with the reason and the figures behind it."""
    sentence = fit_verdict.sentence(result)
    scope = f"on {device_name(result)}"
    run = result.on_board
    if run and (result.fails_on_board or not result.settings.get("target")):
        scope = f"on the board ({run.board.name})"
    details = [*_blockers(result), *_figures(result)]
    if result.exit_code:
        return Reply(fit_verdict.failure(result), sentence, "bad", scope, details)
    if result.board:
        return Reply("Fits", sentence, "good", scope, details)
    arenas = {result.targets[name].min_arena_bytes or 0 for name in result.judged}
    if run:
        arenas = {run.min_arena_bytes or 0}
        scope = f"measured on the board ({run.board.name})"
    bound = "Up to " if len(arenas) > 1 else ""
    has_budget = result.settings.get("max_arena_bytes") is not None
    tone: Tone = "good" if has_budget else "plain"
    return Reply(f"{bound}{size(max(arenas))} arena", sentence, tone, scope, details)


def _blockers(result: FitResult) -> Iterator[Detail]:
    blockers = [each for each in result.blockers if set(each.targets) & set(result.judged)]
    for blocker in blockers[:_MAX_BLOCKERS]:
        yield Detail("Blocker", f"{ended(blocker.message)} {blocker.fix}")
    if len(blockers) > _MAX_BLOCKERS:
        yield Detail("Also", counted(len(blockers) - _MAX_BLOCKERS, "more blocker"))


def _figures(result: FitResult) -> Iterator[Detail]:
    """Yield the RAM and flash of a named target. Of several targets, only what has a budget."""
    is_named = len(result.judged) == 1
    arena_budget = result.settings.get("max_arena_bytes")
    flash_budget = result.settings.get("max_flash_bytes")
    measured = result.on_board.min_arena_bytes if result.on_board else None
    if measured:
        words = f"{_against(measured, arena_budget)} for the arena"
        yield Detail("RAM, measured", words, _share(measured, arena_budget))
    for name in result.judged:
        fit = result.targets[name]
        where = "" if is_named and not result.on_board else f" on {name}"
        if is_named or arena_budget is not None:
            yield _ram(f"RAM{where}", fit, arena_budget)
        if is_named or flash_budget is not None:
            yield from _flash(f"Flash{where}", fit, flash_budget)
        if fit.gates.get("latency", "passed") != "passed":
            time = f"an estimated {duration(fit.latency_ns)}" if fit.latency_ns else "no estimate"
            budget = duration(result.settings["max_latency_ns"])
            yield Detail(f"Time{where}", f"{time}, against a budget of {budget}")


def _ram(label: str, fit: TargetFit, budget: int | None) -> Detail:
    if fit.min_arena_bytes is None:
        return Detail(label, "unknown")
    words = f"{_against(fit.min_arena_bytes, budget)} for the arena"
    if not fit.exact:
        words += " (not exact)"
    return Detail(label, words, _share(fit.min_arena_bytes, budget))


def _flash(label: str, fit: TargetFit, budget: int | None) -> Iterator[Detail]:
    needed = fit.known_flash_bytes
    if needed is None:  # A saved result may lack it.
        return
    words = f"an estimated {_against(needed, budget)} for the model and the runtime's code"
    if fit.flash_bytes is None:
        words = f"{_against(needed, budget)}, plus code of unmeasured size"
    yield Detail(label, words, _share(needed, budget))


def _against(needed: int, budget: int | None) -> str:
    if budget is None:
        return f"{needed:,} bytes"
    if needed > budget:
        return f"{needed:,} bytes ({needed - budget:,} more than {budget:,})"
    return f"{needed:,} of {budget:,} bytes"


def _share(needed: int, budget: int | None) -> float | None:
    return needed / budget if budget else None
