"""What the view of `diff` shows of single ops: the largest error, the mismatches, the noisiest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from litegauge.accuracy.diff.result import Comparison, GraphDiff, OpDiff, OpRef
from litegauge.numerics.check import Gap
from litegauge.numerics.verdicts import amount
from litegauge.render.blocks import Block, Cut, Fact, Table, Text
from litegauge.render.views.tensor_errors import percentage
from litegauge.units import listed

_MAX_ROWS = 10


def max_error_cell(gap: Gap | None, unit: str) -> str:
    """Make a table's cell for an op's largest error. It is empty if none was measured."""
    if gap is None:
        return ""
    if not gap.max_error:
        return "0"
    return amount(gap.max_error, unit)


def largest_own_error(comparison: Comparison, *, is_dump: bool) -> str:
    """Word the worst error that one op makes by itself, and name that op."""
    if comparison.ranking:
        noisiest = comparison.operators[comparison.ranking[0]]
        if noisiest.snr_db is not None:
            return f"signal/noise {noisiest.snr_db:.1f} dB at op {noisiest.index} ({noisiest.name})"
    checked = [op for op in comparison.operators if op.own]
    if not checked:
        return ""
    worst = max(checked, key=_severity)
    error = max_error_cell(worst.own, worst.unit)
    whole = whole_model_fault(comparison)
    if whole and worst.verdict != "mismatch":
        return (
            f"{error} in single ops, but {amount(whole.max_error, whole.unit)} in the whole model"
        )
    if not _own_error(worst):
        return error
    # Where a dump lacks tensors, an op has a note, and its error is that of several ops in a row.
    preposition = "by" if is_dump and worst.note else "at"
    return f"{error} {preposition} op {worst.index} ({worst.name})"


def whole_model_fault(comparison: Comparison) -> GraphDiff | None:
    """Find the output in which the whole model is furthest from its own ops, if that is a fault."""
    faults = [each for each in comparison.graph if each.verdict == "mismatch" and each.max_error]
    return max(faults, key=lambda each: (each.unit == "steps", each.max_error), default=None)


def _own_error(op: OpDiff) -> float:
    return op.own.max_error if op.own else 0


def _severity(op: OpDiff) -> tuple[bool, bool, float]:
    """Steps and real values do not compare, so a mismatch ranks first, then an error in steps."""
    error = _own_error(op)
    return op.verdict == "mismatch", op.unit == "steps" and error > 0, error


def mismatching_ops(comparison: Comparison, name: str) -> Iterator[Block]:
    """Yield a table of the first ops whose own error is beyond their tolerance, if any is."""
    ops = [op for op in comparison.operators if op.verdict == "mismatch" and op.own]
    if not ops:
        return
    yield Text(f"Ops at fault: {name}", "heading")
    headers = ("op", "name", "own error", "values off", "allowed", "from earlier ops")
    yield Table(headers, "rwrrrr", [_mismatch_row(op) for op in ops], _cut(ops))


def _cut(ops: Sequence[OpDiff]) -> Cut:
    weights = [op.verdict == "mismatch" for op in ops]
    return Cut("op", _MAX_ROWS, weights, [op.index for op in ops])


def _mismatch_row(op: OpDiff) -> tuple[str, ...]:
    assert op.own
    return (
        str(op.index),
        op.name,
        max_error_cell(op.own, op.unit),
        percentage(op.own.differing_share),
        "" if op.tolerance is None else amount(op.tolerance, op.unit),
        max_error_cell(op.inherited, op.unit),
    )


def noted_ops(comparison: Comparison) -> Iterator[Fact]:
    """Yield the ops that a board crashed on or left unchecked. Those with one cause share a row."""
    ops_by_cause = defaultdict(list)
    for op in comparison.operators:
        is_in_verdict = comparison.first_mismatch == OpRef(op.index, op.name)
        if op.note and not is_in_verdict:
            label = "mismatch" if op.verdict == "mismatch" else "unchecked"
            ops_by_cause[label, op.note].append(f"{op.index} ({op.name})")
    for (label, note), names in ops_by_cause.items():
        yield label, f"op {listed(names, _MAX_ROWS)}: {note}"


def noisiest_ops(comparison: Comparison) -> Iterator[Block]:
    """Yield a table of the ops that add most noise, where two models are quantized differently."""
    ops = [comparison.operators[index] for index in comparison.ranking]
    yield Text("Layers by their own quantization noise, worst first", "heading")
    headers = ("op", "name", "signal/noise", "clipped", "mean error", "verdict")
    yield Table(headers, "rwrrrl", [_noise_row(op) for op in ops], _cut(ops))


def _noise_row(op: OpDiff) -> tuple[str, ...]:
    return (
        str(op.index),
        op.name,
        "" if op.snr_db is None else f"{op.snr_db:.1f} dB",
        percentage(op.clipped_share or 0),
        amount(op.own.mean_error, op.unit) if op.own else "",
        op.verdict,
    )
