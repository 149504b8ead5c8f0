"""The verdict, the blockers, each target's arena, and where one of them goes."""

from collections import defaultdict
from collections.abc import Iterator

from litegauge.micro.fit.result import Blocker, FitResult, Layout, Step
from litegauge.micro.targets import TARGETS
from litegauge.render.blocks import Bars, Block, Facts, Table, Text
from litegauge.units import counted, listed

_MOST_BARS = 40
_MOST_TENSORS = 8
_PERSISTENT = {
    "kernels": "kernel data",
    "operators": "op records and options",
    "tensors": "tensor records",
    "variables": "variables",
    "interpreter": "interpreter",
}


def view(result: FitResult) -> Iterator[Block]:
    assert result.model
    yield Text(result.model.name, "heading")
    facts = [
        ("flash", f"{result.model.size_bytes:,} bytes, plus the runtime's code"),
        ("register", ", ".join(result.registrations) or "nothing"),
        ("resource variables", f"{result.resource_variables:,}"),
    ]
    if least := result.host_min_arena_bytes:
        facts.append(
            ("this machine", f"runs in an arena of {least:,} bytes, not in {least - 16:,}")
        )
    yield Facts(facts)
    yield from blockers(result.blockers)
    yield from _arenas(result)
    # Without --target, explain the one that needs the most.
    name = max(result.judged, key=lambda name: result.targets[name].min_arena_bytes or 0)
    if layout := result.targets[name].layout:
        yield from _why(name, layout, result.operators)
        yield Text(result.basis, "quiet")
    yield Text(sentence(result), "bad" if result.exit_code else "good")


def blockers(found: list[Blocker]) -> Iterator[Block]:
    for number, blocker in enumerate(found, start=1):
        stops = "every target" if len(blocker.targets) == len(TARGETS) else listed(blocker.targets)
        yield Text(f"Blocker {number} of {len(found)}: {blocker.code}", "heading")
        yield Facts(
            [
                ("what", blocker.message),
                ("stops", stops + (" (confirmed on this machine)" if blocker.confirmed else "")),
                ("fix", blocker.fix),
            ]
        )


def _arenas(result: FitResult) -> Iterator[Block]:
    rows, reasons = [], defaultdict(list)
    for name, fit in result.targets.items():
        for reason in fit.reasons:
            reasons[reason].append(name)
        if fit.layout:
            figures = fit.min_arena_bytes, fit.recommended_arena_bytes
            parts = fit.layout.head_bytes, fit.layout.tail_bytes
            notes = ["exact" if fit.exact else "not exact"]
            notes += ["blocked"] * any(name in blocker.targets for blocker in result.blockers)
            rows.append((name, *(f"{n:,}" for n in (*figures, *parts)), ", ".join(notes)))
    if rows:
        headers = ("arena bytes", "minimum", "recommended", "head", "tail", "figure")
        yield Table(headers, "lrrrrw", rows)
        margin = f"The recommended size is the minimum plus {result.margin_percent}%, rounded up."
        yield Text(margin, "quiet")
    for reason, names in reasons.items():
        where = "" if len(names) == len(result.targets) else f" on {listed(names)}"
        yield Text(f"{'Not exact' if rows else 'No arena figure'}{where}: {reason}")


def _why(target: str, layout: Layout, steps: list[Step]) -> Iterator[Block]:
    gaps = layout.head_bytes - layout.activation_bytes - layout.scratch_bytes
    spare = "alignment" if layout.limited_by == "running" else f"only while {layout.limited_by}"
    parts = [
        ("head: activations at the peak", layout.activation_bytes),
        ("head: scratch at the peak", layout.scratch_bytes),
        ("head: gaps (see litegauge shrink)", gaps),
        *(
            (f"tail: {words}", layout.persistent_bytes.get(k, 0))
            for k, words in _PERSISTENT.items()
        ),
        (spare, layout.spare_bytes),
    ]
    if gaps < 0:  # An offline plan makes tensors share bytes.
        parts[2] = ("head: shared by the offline plan", gaps)
    yield Table((f"on {target}", "bytes"), "wr", [(what, f"{n:,}") for what, n in parts if n])
    if (peak := layout.peak_op) is None:
        return
    alive = [
        each
        for each in sorted(layout.buffers, key=lambda each: -each.size_bytes)
        if each.first_op is not None and each.first_op <= peak <= (each.last_op or 0)
    ]
    rows = [(_short(b.name), b.kind, f"{b.size_bytes:,}") for b in alive[:_MOST_TENSORS]]
    if rest := alive[_MOST_TENSORS:]:
        rows.append((f"{len(rest):,} more", "", f"{sum(b.size_bytes for b in rest):,}"))
    yield Table((f"alive at the peak, op {_label(steps[peak])}", "kind", "bytes"), "wlr", rows)
    if len(steps) > 1:
        span = -(-len(steps) // _MOST_BARS)
        each = f" (the largest of every {span:,})" if span > 1 else ""
        yield Text(f"Bytes in use in the head, by op{each}", "heading")
        live = layout.live_bytes
        groups = (range(len(steps))[start : start + span] for start in range(0, len(steps), span))
        tallest = (max(group, key=live.__getitem__) for group in groups)
        yield Bars([(_label(steps[i]), live[i], f"{live[i]:,}") for i in tallest])


def _label(step: Step) -> str:
    return f"{step.index} {step.name}" + (f" in subgraph {step.subgraph}" if step.subgraph else "")


def _short(name: str) -> str:
    """The converter joins the names of all that it fused, which can fill a page."""
    return name if len(name) <= 56 else f"{name[:26]}...{name[-27:]}"


def sentence(result: FitResult) -> str:
    """The answer to "will it fit", for the targets that decide the exit code."""
    verdicts = _verdicts(result)
    # Bad news first: a reader who stops early must not take a failure for a pass.
    clauses = [clause for clause, _ in sorted(verdicts, key=lambda verdict: verdict[1])]
    return f"The model {'; it '.join(clauses)}."


def _verdicts(result: FitResult) -> Iterator[tuple[str, bool]]:
    """A clause for each group of targets that fare alike, and whether it is good news."""
    budget = result.settings.get("max_arena_bytes")
    fits = {name: result.targets[name] for name in result.judged}
    blocked = defaultdict(list)
    for name in fits:
        if count := sum(name in blocker.targets for blocker in result.blockers):
            blocked[count].append(name)
    for count, names in blocked.items():
        where = "any target" if len(names) == len(result.targets) else " or ".join(names)
        yield f"does not run on {where} ({counted(count, 'blocker')})", False
    if over := {name: fit.shortfall_bytes for name, fit in fits.items() if fit.shortfall_bytes}:
        yield f"is over the budget of {budget:,} bytes by {_each(over)}", False
    runs = [name for name in fits if not any(name in names for names in blocked.values())]
    if unknown := [name for name in runs if fits[name].min_arena_bytes is None]:
        yield f"needs an arena of unknown size on {listed(unknown)}", False
    sizes = {name: n for name in runs if (n := fits[name].min_arena_bytes) and name not in over}
    if sizes and budget is None:
        bound = "" if all(fits[name].exact for name in sizes) else "at most "
        yield f"needs an arena of {bound}{_each(sizes)}", True
    elif sizes and budget is not None:
        left = {name: budget - needed for name, needed in sizes.items()}
        yield f"fits in {budget:,} bytes, leaving {_each(left)}", True


def _each(figures: dict[str, int]) -> str:
    """Such as '96 bytes on a, 80 on b and 64 on c'."""
    first, *others = figures.values()
    if len(figures) == len(TARGETS) and set(others) == {first}:
        return f"{counted(first, 'byte')} on every target"
    amounts = [counted(first, "byte"), *(f"{n:,}" for n in others)]
    *most, last = (f"{amount} on {name}" for amount, name in zip(amounts, figures, strict=True))
    return f"{', '.join(most)} and {last}" if most else last
