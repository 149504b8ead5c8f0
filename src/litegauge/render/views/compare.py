"""The view of `compare`: the verdict, then the two sides, then the ops that changed most."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import structs

from litegauge.render.blocks import Block, Cut, Fact, Facts, Table, Text
from litegauge.render.views import compare_rows
from litegauge.render.views.estimates import evidence, processor
from litegauge.render.views.prepared import prepared_lines
from litegauge.render.words import describe_machine, machine_noun, short_names
from litegauge.timing.compare.gate import narrowing_step, why_undecided
from litegauge.timing.compare.result import (
    Agreement,
    CompareResult,
    OperatorChange,
    Side,
    highest_ratio,
)
from litegauge.units import counted, duration, listed, size

_TOP_OPS = 12
# From this factor on, "3 times as long" is easier to read than "200% more time".
_LARGE_FACTOR = 2
# The settings that a side's label does not show. Each gets a row if A and B differ in it.
_UNLABELLED_SETTINGS = (
    "signature",
    "shape",
    "range",
    "distribution",
    "seed",
    "inputs",
    "input",
    "delegate_option",
)


def view(result: CompareResult) -> Iterator[Block]:
    """Yield the verdict and its evidence, and last that of --fail-if-slower if it was set."""
    if result.benchmarks:
        yield from compare_rows.blocks(result)
    else:
        yield from _one_comparison(result)
    if result.gate is not None:
        yield _gate_verdict(result)


def _one_comparison(result: CompareResult) -> Iterator[Block]:
    verdict = _verdict(result)
    if result.a.estimate:
        verdict = structs.replace(verdict, text=f"Estimate. {verdict.text}")
    yield verdict
    yield _side_table(result)
    yield Facts(
        [
            ("ratio", _ratio(result)),
            ("evidence", _evidence(result)),
            ("outputs", _outputs(result.outputs)),
            *_machines(result),
        ]
    )
    if result.a.settings.get("prepared") == result.b.settings.get("prepared"):
        yield from prepared_lines(result.a.settings)
    else:
        yield from prepared_lines(result.a.settings, "A")
        yield from prepared_lines(result.b.settings, "B")
    if result.operators:
        yield _op_table(result.operators)


def _verdict(result: CompareResult) -> Text:
    if result.verdict == "slower":
        return Text(f"Slower: {_how_much_slower(result)}.", "bad")
    if result.verdict == "faster":
        return Text(f"Faster: {_how_much_faster(result)}.", "good")
    span = f"B's time is {result.ratio_low - 1:+.1%} to {result.ratio_high - 1:+.1%} from A's"
    if result.verdict == "same":
        threshold = _percent(result.settings["threshold"])
        return Text(f"Same: {span}, inside the noise threshold of {threshold}.", "lead")
    if any(side.estimate and side.estimate.gaps for side in (result.a, result.b)):
        span += ", counting only the ops that the cycle table covers"
    can_narrow = result.is_live or result.a.estimate
    advice = f" {_narrowing(result)} to narrow that." if can_narrow else ""
    return Text(f"Inconclusive: {span}.{advice}", "lead")


def _how_much_slower(result: CompareResult) -> str:
    low = result.ratio_low
    high = result.ratio_high
    if result.ratio >= _LARGE_FACTOR:
        return f"B takes {result.ratio:.3g} times as long ({low:.3g} to {high:.3g})"
    return f"B takes {result.ratio - 1:.1%} more time than A ({low - 1:.1%} to {high - 1:.1%})"


def _how_much_faster(result: CompareResult) -> str:
    low = result.ratio_low
    high = result.ratio_high
    if result.ratio <= 1 / _LARGE_FACTOR:
        return f"B is {1 / result.ratio:.3g} times as fast as A ({1 / high:.3g} to {1 / low:.3g})"
    return f"B takes {1 - result.ratio:.1%} less time than A ({1 - high:.1%} to {1 - low:.1%})"


def _gate_verdict(result: CompareResult) -> Text:
    limit = _percent(result.settings["fail_if_slower"])
    if result.gate == "failed":
        failed = [
            f"{row.name} on {row.b.label}" for row in result.benchmarks if row.gate == "failed"
        ]
        where = f" for {listed(failed)}" if failed else ""
        return Text(f"Failed: B is more than {limit} slower{where}.", "bad")
    if result.gate == "passed":
        return Text(f"Passed: B is not shown to be more than {limit} slower.", "good")
    reason = why_undecided(highest_ratio(result), result.warnings, _narrowing(result))
    tone: Literal["bad", "lead"] = "bad" if result.exit_code else "lead"
    return Text(f"Undecided: the limit is {limit}, and {reason}", tone)


def _narrowing(result: CompareResult) -> str:
    processes = result.settings.get("processes")
    return narrowing_step(result.is_live, processes, result.a.estimate is not None)


def _percent(share: float) -> str:
    """Word a share with as many decimals as the user gave it."""
    return f"{share * 100:g}%"


def _side_table(result: CompareResult) -> Table:
    a = result.a
    b = result.b
    rows = [
        ("model", *short_names([a.model.name, b.model.name]), ""),
        ("backend", a.label, b.label, ""),
    ]
    for key in _UNLABELLED_SETTINGS:
        if a.settings.get(key) != b.settings.get(key):
            rows.append((key.replace("_", " "), _setting(a, key), _setting(b, key), ""))
    change = f"{result.ratio - 1:+.1%}"
    time_label = "estimate" if a.estimate else "median"
    rows.append((time_label, duration(a.median_ns), duration(b.median_ns), change))
    if a.memory and b.memory:
        rows.append(_size_row("memory at load", a.memory.load_bytes, b.memory.load_bytes))
        rows.append(_size_row("memory at peak", a.memory.peak_bytes, b.memory.peak_bytes))
    if a.arena_used_bytes and b.arena_used_bytes:
        rows.append(_size_row("arena in use", a.arena_used_bytes, b.arena_used_bytes))
    rows.append(_size_row("file size", a.model.size_bytes, b.model.size_bytes))
    return Table(("", "A", "B", "change"), "lwwr", rows)


def _setting(side: Side, key: str) -> str:
    value = side.settings.get(key)
    if value is None:
        return "-"
    if isinstance(value, dict):
        return ", ".join(f"{name}={each}" for name, each in value.items()) or "-"
    return str(value)


def _size_row(label: str, a_bytes: int, b_bytes: int) -> tuple[str, ...]:
    growth = b_bytes - a_bytes
    sign = "+" if growth > 0 else ""
    change = sign + size(growth) if growth else "none"
    return label, size(a_bytes), size(b_bytes), change


def _ratio(result: CompareResult) -> str:
    scope = "plausibly" if result.confidence is None else f"{result.confidence:.0%} interval"
    return f"{result.ratio:.4f} ({scope} {result.ratio_low:.4f} to {result.ratio_high:.4f})"


def _evidence(result: CompareResult) -> str:
    if result.a.estimate:
        return evidence([result.a.estimate, result.b.estimate])
    a_processes = len(result.a.process_medians_ns)
    b_processes = len(result.b.process_medians_ns)
    if result.interleaved:
        unit = "processes" if result.shared_process else "pairs of processes"
        return f"{a_processes} {unit}, interleaved"
    if result.is_live:
        return f"{a_processes} loads of A, then {b_processes} of B"
    if result.a.host.board and result.b.host.board:
        return "one load of each, saved earlier"
    return f"{a_processes} and {b_processes} processes, saved earlier"


def _outputs(agreement: Agreement) -> str:
    if agreement.agree is None:
        return f"not compared: {agreement.note}"
    cases = counted(agreement.cases, "case")
    if agreement.identical:
        return f"identical in {cases}"
    if agreement.max_error is None:
        return f"differ in {cases}"
    if agreement.agree:
        return f"agree to within {agreement.max_error:.3g} in {cases}"
    return f"differ by up to {agreement.max_error:.3g} in {cases}"


def _machines(result: CompareResult) -> list[Fact]:
    a_machine = _machine(result.a)
    b_machine = _machine(result.b)
    if a_machine == b_machine:
        return [(machine_noun(result.a.host), a_machine)]
    return [
        (f"{machine_noun(result.a.host)} A", a_machine),
        (f"{machine_noun(result.b.host)} B", b_machine),
    ]


def _machine(side: Side) -> str:
    if side.estimate:
        return processor(side.estimate)
    return describe_machine(side.host, side.settings.get("backend"))


def _op_table(changes: Sequence[OperatorChange]) -> Table:
    """List the ops, those that changed most first."""
    ranked = sorted(changes, key=lambda change: abs(change.change_ns), reverse=True)

    def total(left_out: Sequence[int]) -> str:
        return _signed_duration(sum(ranked[row].change_ns for row in left_out))

    indices = [change.a_index if change.b_index is None else change.b_index for change in ranked]
    cut = Cut("op", _TOP_OPS, names=[index or 0 for index in indices], summary=total)
    headers = ("op", "# in A", "# in B", "A", "B", "change")
    return Table(headers, "wrrrrr", [_op_row(change) for change in ranked], cut)


def _op_row(change: OperatorChange) -> tuple[str, ...]:
    return (
        change.name,
        "-" if change.a_index is None else str(change.a_index),
        "-" if change.b_index is None else str(change.b_index),
        "-" if change.a_ns is None else duration(change.a_ns),
        "-" if change.b_ns is None else duration(change.b_ns),
        _signed_duration(change.change_ns),
    )


def _signed_duration(ns: float) -> str:
    sign = "+" if ns > 0 else ""
    return sign + duration(ns)
