"""The view of `shrink`: what an offline plan saves on each target, and the most that any could."""

from collections.abc import Iterator, Mapping

from litegauge.micro.shrink.result import Saving, ShrinkResult
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.views.blockers import UNLISTED_TARGETS, blocker_blocks
from litegauge.units import counted


def view(result: ShrinkResult) -> Iterator[Block]:
    """Yield the blockers, then the savings, then what was written."""
    assert result.model
    yield Text(result.model.name, "heading")
    yield from blocker_blocks(result.blockers, UNLISTED_TARGETS)
    if not result.targets:
        yield Text("Nothing was written: the model is blocked.", "bad")
        return
    yield from _savings(result.targets)
    if result.written is None:
        yield Text(
            "Nothing was written: the outputs change with the plan, so some op reads memory that "
            "nothing wrote for it, or leaves a part of its output unwritten.",
            "bad",
        )
    elif result.changed:
        growth = result.written.size_bytes - result.model.size_bytes
        flash = f"{result.written.size_bytes:,} bytes ({growth:+,} for the plan)"
        yield Facts([("flash", flash), ("outputs", _outputs(result))])
        yield Text(f"Wrote {result.written.name}.", "good")
    else:
        reason = _why_no_gain(result.targets)
        yield Text(f"Nothing to gain: {reason}. {result.written.name} is an unchanged copy.")


def _savings(savings: Mapping[str, Saving]) -> Iterator[Block]:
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
    yield Table(("activations and scratch", *columns), "lrrrr", head_rows)
    if not all(each.exact for each in savings.values()):
        yield Text("Not every figure is exact: 'litegauge fit' says why.", "quiet")


def _row(target: str, before: int, after: int, bound: int) -> tuple[str, ...]:
    saved = f"{before - after:,}"
    if after < before:
        saved += f" ({1 - after / before:.1%})"
    return target, f"{before:,}", f"{after:,}", f"{bound:,}", saved


def _outputs(result: ShrinkResult) -> str:
    if not result.identical:
        return "not compared"
    return f"bit-identical on TFLite Micro in {counted(result.cases, 'case')}"


def _why_no_gain(savings: Mapping[str, Saving]) -> str:
    if all(each.arena_after_bytes == each.arena_bound_bytes for each in savings.values()):
        return "the arena is at its lower bound"
    if len(savings) > 1:
        return "no better plan was found for all targets at once (try --target)"
    return "no better plan was found"
