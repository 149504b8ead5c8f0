"""What a plan saves on each target, beside the most that any plan could."""

from collections.abc import Iterator

from litegauge.micro.shrink.result import ShrinkResult
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.views.fit import blockers
from litegauge.units import counted


def view(result: ShrinkResult) -> Iterator[Block]:
    assert result.model
    yield Text(result.model.name, "heading")
    yield from blockers(result.blockers)
    if not result.targets:
        yield Text("Nothing was written: the model is blocked.", "bad")
        return
    arenas, heads = [], []
    for name, s in result.targets.items():
        arenas.append(_row(name, s.arena_before_bytes, s.arena_after_bytes, s.arena_bound_bytes))
        heads.append(_row(name, s.head_before_bytes, s.head_after_bytes, s.head_bound_bytes))
    columns = ("before", "after", "lower bound", "saved")
    yield Table(("arena bytes", *columns), "lrrrr", arenas)
    yield Table(("activations and scratch", *columns), "lrrrr", heads)
    if not all(saving.exact for saving in result.targets.values()):
        yield Text("Not every figure is exact: 'litegauge fit' says why.", "quiet")
    if result.written is None:
        yield Text(
            "Nothing was written: the outputs change with the plan, so some op reads memory that "
            "nothing wrote for it, or leaves a part of its output unwritten.",
            "bad",
        )
    elif result.changed:
        growth = result.written.size_bytes - result.model.size_bytes
        same = f"bit-identical on TFLite Micro in {counted(result.cases, 'case')}"
        yield Facts(
            [
                ("flash", f"{result.written.size_bytes:,} bytes ({growth:+,} for the plan)"),
                ("outputs", same if result.identical else "not compared"),
            ]
        )
        yield Text(f"Wrote {result.written.name}.", "good")
    else:
        is_best = all(s.arena_after_bytes == s.arena_bound_bytes for s in result.targets.values())
        why = "the arena is at its lower bound" if is_best else "no better plan was found"
        if not is_best and len(result.targets) > 1:
            why += " for all targets at once (try --target)"
        yield Text(f"Nothing to gain: {why}. {result.written.name} is an unchanged copy.")


def _row(target: str, before: int, after: int, bound: int) -> tuple[str, ...]:
    saved = (
        f"{before - after:,} ({1 - after / before:.1%})"
        if before > after
        else f"{before - after:,}"
    )
    return target, f"{before:,}", f"{after:,}", f"{bound:,}", saved
