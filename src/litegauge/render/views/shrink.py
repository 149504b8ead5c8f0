"""The view of `shrink`: what the new version saves on each target, and what it costs."""

from collections.abc import Iterator, Mapping, Sequence

from litegauge.backends import REFERENCE
from litegauge.micro.shrink.result import Saving, ShrinkResult, TiledRegion, TradeOff
from litegauge.render.blocks import Block, Cut, Details, Fact, Facts, Part, Table, Text
from litegauge.render.views.blockers import blocker_blocks
from litegauge.units import counted, listed

_TOP_TRADE_OFFS = 6


def view(result: ShrinkResult) -> Iterator[Part]:
    """Yield what was written, then the blockers, the savings and their cost."""
    yield _verdict(result)
    yield from blocker_blocks(result.blockers, result.searched_targets)
    if not result.targets:
        return
    yield from _tiled_savings(result) if result.regions else _savings(result.targets)
    if not all(each.exact for each in result.targets.values()):
        yield Text("Not every figure is exact: 'litegauge fit' says why.", "quiet")
    if result.written and result.changed:
        yield Facts(list(_facts(result)))
    if len(result.trade_offs) > 1:
        yield _trade_offs(result.trade_offs)


def _verdict(result: ShrinkResult) -> Text:
    if not result.targets:
        blockers = counted(len(result.blockers), "blocker")
        return Text(f"Nothing was written: the model has {blockers}.", "bad")
    if any(each.shortfall_bytes for each in result.targets.values()):
        return Text(f"Nothing was written: {_shortfall(result)}", "bad")
    if result.written is None:
        difference = result.difference or "the outputs change with the plan"
        return Text(f"Nothing was written: {difference}.", "bad")
    if not result.changed:
        return Text(f"{_why_no_gain(result)}, so {result.written.name} is a plain copy.", "lead")
    # Of the targets that gain, the one that still needs the most.
    target, saving = max(
        result.targets.items(),
        key=lambda item: (
            item[1].arena_after_bytes < item[1].arena_before_bytes,
            item[1].arena_after_bytes,
        ),
    )
    arena = f"{saving.arena_after_bytes:,} bytes on {target}"
    change = f"{arena} instead of {saving.arena_before_bytes:,}{_fit(result)}{_slowdown(result)}"
    return Text(f"Wrote {result.written.name}, whose arena is {change}.", "good")


def _slowdown(result: ShrinkResult) -> str:
    chosen = next((each for each in result.trade_offs if each.chosen and each.regions), None)
    return f", for an estimated {chosen.slowdown:.1%} more time" if chosen else ""


def _savings(savings: Mapping[str, Saving]) -> Iterator[Part]:
    """Yield a table for the whole arena, and one for its head alone."""
    arena_rows = [
        _row(target, each.arena_before_bytes, each.arena_after_bytes, each.arena_bound_bytes)
        for target, each in savings.items()
    ]
    head_rows = [
        _row(target, each.head_before_bytes, each.head_after_bytes, each.head_bound_bytes)
        for target, each in savings.items()
    ]
    columns = ("before", "after", "lower bound", "saved")
    yield Table(("arena bytes", *columns), "lrrrr", arena_rows)
    yield Text("No memory plan can go below the lower bound; --tile may.", "quiet")
    head = Table(("activations and scratch", *columns), "lrrrr", head_rows)
    yield Details("the same for activations and scratch alone", [head])


def _row(target: str, before: int, after: int, bound: int) -> tuple[str, ...]:
    return target, f"{before:,}", f"{after:,}", f"{bound:,}", _saved(before, after)


def _saved(before: int, after: int) -> str:
    share = f" ({1 - after / before:.1%})" if after < before else ""
    return f"{before - after:,}{share}"


def _tiled_savings(result: ShrinkResult) -> Iterator[Block]:
    rows = []
    for target, each in result.targets.items():
        before, after = each.arena_before_bytes, each.arena_after_bytes
        cycles = "unknown"
        if each.cycles_before and each.cycles_after:
            cycles = f"{each.cycles_after / each.cycles_before - 1:+.1%}"
        rows.append((target, f"{before:,}", f"{after:,}", _saved(before, after), cycles))
    yield Table(("arena bytes", "before", "after", "saved", "estimated cycles"), "lrrrr", rows)


def _trade_offs(trade_offs: Sequence[TradeOff]) -> Table:
    """With several targets, each figure is the worst one's."""
    rows = [
        (
            "chosen" if each.chosen else "",
            f"{max(each.arena_bytes.values()):,}",
            f"{each.slowdown:.1%}",
            "; ".join(map(_region, each.regions)) or "none",
        )
        for each in trade_offs
    ]
    # The rows nearest to the chosen one are the alternatives that matter.
    chosen = next((row for row, each in enumerate(trade_offs) if each.chosen), len(rows) - 1)
    cut = Cut("trade-off", _TOP_TRADE_OFFS, [-abs(row - chosen) for row in range(len(rows))])
    return Table(("trade-off", "arena", "slower by", "tiled ops"), "lrrw", rows, cut)


def _region(region: TiledRegion) -> str:
    first, *_, last = region.operators
    is_run = region.operators == list(range(first, last + 1))
    ops = f"{first}-{last}" if is_run else listed(region.operators)
    return f"{ops} in {region.bands} bands of {region.axis}"


def _facts(result: ShrinkResult) -> Iterator[Fact]:
    assert result.model
    assert result.written
    growth = result.written.size_bytes - result.model.size_bytes
    cause = "" if result.regions or result.reordered else " for the plan"
    yield "flash", f"{result.written.size_bytes:,} bytes ({growth:+,}{cause})"
    if result.added_registrations:
        yield "code", f"{_code_growth(result)} more, for the new ops"
        yield "ops to register", f"now also {listed(result.added_registrations)}"
    elif result.regions:
        yield "ops to register", "the same ops as before"
    if result.reordered:
        yield "order", "the branches run in another order"
    yield "outputs", _outputs(result)


def _code_growth(result: ShrinkResult) -> str:
    """The growth of the code, on the target where it is known to be largest."""
    growths = [
        each.code_after_bytes - each.code_before_bytes
        for each in result.targets.values()
        if each.code_after_bytes and each.code_before_bytes
    ]
    return f"about {max(growths):,} bytes" if growths else "an unmeasured amount"


def _outputs(result: ShrinkResult) -> str:
    if not result.identical:
        return "not compared"
    is_litert = result.compared_on == REFERENCE.name
    runtime = "LiteRT's reference kernels" if is_litert else "TFLite Micro"
    ends = ", as is each region's end" if result.regions else ""
    return f"bit-identical on {runtime} in {counted(result.cases, 'case')}{ends}"


def _fit(result: ShrinkResult) -> str:
    budget = result.settings.get("max_arena_bytes")
    return "" if budget is None else f", within the budget of {budget:,}"


def _shortfall(result: ShrinkResult) -> str:
    budget = result.settings["max_arena_bytes"]
    arena = max(each.arena_after_bytes for each in result.targets.values())
    text = f"the smallest arena found is {arena:,} bytes, {arena - budget:,} over {budget:,}."
    if not result.settings["tile"]:
        return f"{text} Try --tile."
    for each in result.trade_offs:
        if max(each.arena_bytes.values()) <= budget:
            percent = int(each.slowdown * 100) + 1
            return f"{text} It fits with --max-slowdown {percent}%."
    return text


def _why_no_gain(result: ShrinkResult) -> str:
    savings = result.targets.values()
    if result.settings.get("max_arena_bytes") is not None:
        return f"The arena already fits in {result.settings['max_arena_bytes']:,} bytes"
    if result.settings.get("tile"):
        limit = f"{result.settings['max_slowdown'] * 100:g}%"
        return f"Nothing to gain: no tiling was found that saves memory within {limit} more time"
    if all(each.arena_after_bytes == each.arena_bound_bytes for each in savings):
        return "Nothing to gain: the arena is at its lower bound"
    if len(savings) > 1:
        return "Nothing to gain: no better plan was found for all targets at once (try --target)"
    return "Nothing to gain: no better plan was found"
