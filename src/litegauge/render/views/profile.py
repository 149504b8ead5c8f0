"""Time by op, then by type."""

from collections.abc import Iterator

from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.words import machine
from litegauge.timing.profile.result import OperatorTime, ProfileResult
from litegauge.units import counted, duration, listed, magnitude, size


def view(result: ProfileResult) -> Iterator[Block]:
    yield Text(f"{result.model.name if result.model else ''} on {result.label}", "heading")
    shown = result.operators[: result.settings.get("top")]
    has_times, has_delegate = (
        result.total_ns is not None,
        any(r.delegated for r in result.operators),
    )
    headers = [
        "#",
        "op",
        "time" if has_times else "ticks",
        "share",
        "cum.",
        "MACs",
        "MAC/s",
        "moved",
    ]
    rows = [_row(row) for row in shown]
    if has_delegate:
        marks = ["yes" if row.delegated else "no" for row in shown]
        rows = [[*cells, mark] for cells, mark in zip(rows, marks, strict=True)]
        headers.append("deleg.")
    yield Table(headers, "rwrrrrrrl"[: len(headers)], rows)
    if rest := result.operators[len(shown) :]:
        share = sum(row.share for row in rest)
        yield Text(f"{counted(len(rest), 'more op')}: {share:.1%} of the time.", "quiet")
    yield from totals(result)


def totals(result: ProfileResult) -> Iterator[Block]:
    if notes := list(_notes(result.operators[: result.settings.get("top")])):
        yield Facts(notes)
    yield Table(
        ("op type", "count", "time", "share", "MACs"),
        "wrrrr",
        [
            (t.name, f"{t.count:,}", _time(t.sum_ns), f"{t.share:.1%}", _macs(t.macs))
            for t in result.types
        ],
    )
    yield Facts(list(_sums(result)))
    if result.runtime_host and result.settings["backend"] == "micro":
        yield Text(
            "These are host times: a microcontroller's kernels split it differently.", "quiet"
        )


def _time(ns: float | None) -> str:
    return "-" if ns is None else duration(ns)


def _macs(count: int | None) -> str:
    return "?" if count is None else magnitude(count) if count else "-"


def _row(row: OperatorTime) -> list[str]:
    is_ticks = row.median_ns is None and row.ticks is not None
    return [
        str(row.index),
        row.name,
        f"{row.ticks:,.0f}" if is_ticks else _time(row.median_ns),
        f"{row.share:.1%}" if is_ticks or row.median_ns is not None else "-",
        f"{row.cumulative_share:.0%}",
        _macs(row.macs),
        magnitude(row.macs_per_s) if row.macs_per_s else "-",
        size(row.moved_bytes),
    ]


def _notes(rows: list[OperatorTime]) -> Iterator[tuple[str, str]]:
    for row in rows:
        if row.timed_with and row.index < row.timed_with[0]:
            yield f"op {row.index}", f"includes op {listed(row.timed_with, 12)}, timed with it"
        elif row.note and not row.timed_with:
            yield f"op {row.index}", row.note


def _sums(result: ProfileResult) -> Iterator[tuple[str, str]]:
    total, summed = result.total_ns, result.sum_ns
    whole = [] if total is None else [duration(total)]
    whole += [] if result.total_ticks is None else [f"{result.total_ticks:,.0f} ticks"]
    yield "whole model", f"{', '.join(whole)} (median of {counted(result.runs, 'run')})"
    if total and summed is not None:
        yield "sum of rows", f"{duration(summed)} ({summed / total:.1%} of the whole)"
    if result.runtime_host:
        yield "machine", machine(result.runtime_host, result.settings["backend"])
