"""The view of `profile`: the time of each op, then of each type of op, then of the whole model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litegauge.backends import recorded_backend
from litegauge.hardware.estimate import Estimate
from litegauge.render.blocks import (
    Block,
    Cut,
    Fact,
    Facts,
    Section,
    Table,
    Text,
    concatenate,
    facts_if_any,
)
from litegauge.render.views.estimates import estimated_time, evidence, processor
from litegauge.render.words import describe_machine, file_name, machine_noun
from litegauge.timing.profile.result import RUNS_ONCE, OperatorTime, ProfileResult, TypeTime
from litegauge.units import counted, duration, listed, magnitude, size

_MAX_OPS_TIMED_TOGETHER = 12
_TOP_NOTES = 8


class Sections(NamedTuple):
    """The sections of the view, in their order."""

    verdict: Section
    ops: Section  # A row for each op.
    notes: Section  # Which ops were not timed by themselves, and which cost nothing.
    types: Section  # A row for each type of op.
    totals: Section


def view(result: ProfileResult) -> list[Block]:
    """Make the blocks of all sections."""
    return concatenate(sections(result))


def sections(result: ProfileResult) -> Sections:
    """Make each section of the view."""
    run_once = [op for op in result.operators if op.note == RUNS_ONCE]
    ops = [op for op in result.operators if op.note != RUNS_ONCE]
    return Sections(
        verdict=[Text(_sentence(result), "lead")],
        ops=[_op_table(result, ops), _legend(result)],
        notes=facts_if_any([*_run_once_note(run_once), *_notes(ops)], Cut("note", _TOP_NOTES)),
        types=[_type_table(result.types)],
        totals=list(_estimated_totals(result.estimate) if result.estimate else _totals(result)),
    )


def _sentence(result: ProfileResult) -> str:
    slowest = max(result.operators, key=lambda op: op.share, default=None)
    if slowest is None or not slowest.share:
        return f"No op of {file_name(result)} takes a measurable time on {result.label}."
    # A share is of the sum of the ops, which need not be the whole model's time.
    share = f"{slowest.share:.0%} of the ops' time"
    finding = f"op {slowest.index} ({slowest.name}) is the slowest, with {share}"
    if result.total_ns is None:
        return f"In {file_name(result)} on {result.label}, {finding}."
    bound = "at least " if result.estimate and result.estimate.unestimated_operators else ""
    whole = f"{bound}{duration(result.total_ns)} on {result.label}"
    return f"A run of {file_name(result)} takes {whole}; {finding}."


def _op_table(result: ProfileResult, ops: Sequence[OperatorTime]) -> Table:
    time_header = "time"
    if result.total_ns is None:
        time_header = "cycles" if result.estimate else "ticks"
    headers = ["#", "op", time_header, "share", "cum.", "MACs", "MAC/s", "moved"]
    align = "rwrrrrrr"
    rows = [_op_row(op) for op in ops]
    if any(op.delegated for op in result.operators):
        headers.append("deleg.")
        align += "l"
        for row, op in zip(rows, ops, strict=True):
            row.append("yes" if op.delegated else "no")

    def share(left_out: Sequence[int]) -> str:
        return f"{sum(ops[row].share for row in left_out):.1%} of the time"

    # An order that was asked for also says which rows come first.
    is_ordered = result.settings.get("top") or result.settings.get("sort", "index") != "index"
    weights = [] if is_ordered else [op.share for op in ops]
    cut = Cut("op", weights=weights, names=[op.index for op in ops], summary=share)
    return Table(headers, align, rows, cut)


def _legend(result: ProfileResult) -> Text:
    words = "cum. is the running share, and moved the bytes that an op reads and writes"
    if any(op.delegated for op in result.operators):
        words += "; deleg. says if a delegate, such as XNNPACK, ran it"
    return Text(f"{words}.", "quiet")


def _op_row(op: OperatorTime) -> list[str]:
    share = f"{op.share:.1%}"
    if op.median_ns is not None:
        time = duration(op.median_ns)
    elif op.ticks is not None:
        time = f"{op.ticks:,.0f}"
    elif op.cycles is not None:
        time = f"{op.cycles:,}"
    else:
        time = "-"
        share = "-"
    return [
        str(op.index),
        op.name,
        time,
        share,
        f"{op.cumulative_share:.0%}",
        _macs(op.macs),
        magnitude(op.macs_per_s) if op.macs_per_s else "-",
        size(op.moved_bytes),
    ]


def _macs(count: int | None) -> str:
    if count is None:
        return "?"
    return magnitude(count) if count else "-"


def _notes(ops: Sequence[OperatorTime]) -> Iterator[Fact]:
    for op in ops:
        # Of ops that were timed together, the first holds the time and gets the note.
        if op.timed_with and op.index < op.timed_with[0]:
            others = listed(op.timed_with, _MAX_OPS_TIMED_TOGETHER)
            yield f"op {op.index}", f"includes op {others}, timed with it"
        elif op.note and not op.timed_with:
            yield f"op {op.index}", op.note


def _run_once_note(ops: Sequence[OperatorTime]) -> Iterator[Fact]:
    if ops:
        types = listed(dict.fromkeys(op.name for op in ops))
        yield (
            f"{counted(len(ops), 'op')} on constants",
            f"{types}: done only once, so they cost an invoke nothing",
        )


def _type_table(types: Sequence[TypeTime]) -> Table:
    rows = []
    for each in types:
        time = "-" if each.sum_ns is None else duration(each.sum_ns)
        rows.append((each.name, f"{each.count:,}", time, f"{each.share:.1%}", _macs(each.macs)))
    return Table(
        ("op type", "count", "time", "share", "MACs"),
        "wrrrr",
        rows,
        Cut("type", weights=[each.share for each in types]),
    )


def _estimated_totals(estimate: Estimate) -> Iterator[Block]:
    facts = [("whole model", estimated_time(estimate))]
    facts += [("", note) for note in estimate.notes]
    yield Facts([*facts, ("for", processor(estimate))])
    yield Text(evidence([estimate]), "quiet")


def _totals(result: ProfileResult) -> Iterator[Block]:
    facts = [("whole model", _whole_model(result))]
    if result.total_ns and result.sum_ns is not None:
        share = result.sum_ns / result.total_ns
        facts.append(("sum of rows", f"{duration(result.sum_ns)} ({share:.1%} of the whole)"))
    if not result.runtime_host:  # A device log names neither a machine nor a backend.
        yield Facts(facts)
        return
    backend = result.settings["backend"]
    machine = result.runtime_host
    yield Facts([*facts, (machine_noun(machine), describe_machine(machine, backend))])
    if recorded_backend(backend).stands_in_for_device:
        reminder = "These are a computer's times: a microcontroller splits them differently."
        yield Text(reminder, "quiet")


def _whole_model(result: ProfileResult) -> str:
    figures = []
    if result.total_ns is not None:
        figures.append(duration(result.total_ns))
    if result.total_ticks is not None:
        figures.append(f"{result.total_ticks:,.0f} ticks")
    return f"{', '.join(figures)} (median of {counted(result.runs, 'run')})"
