"""Whether backends, two models or a device agree, and where they first do not."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from pathlib import PurePath

from litegauge.accuracy.diff.result import UNMATCHED, Comparison, DiffResult, OpDiff
from litegauge.numerics.check import Gap
from litegauge.numerics.metrics import Errors
from litegauge.numerics.verdicts import amount
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.words import short_names
from litegauge.units import counted, listed

_ROWS = 10


def view(result: DiffResult) -> Iterator[Block]:
    name = result.model.name if result.model else "Model"
    yield Text(f"{name} on {result.base}, {counted(result.cases, 'case')}", "heading")
    yield _summary(result)
    for output in dict.fromkeys(o.name for each in result.comparisons for o in each.outputs):
        pairs = ((_name(result, c), o) for c in result.comparisons for o in c.outputs)
        found = [(label, each) for label, each in pairs if each.name == output]
        if any(each.differing_share for _, each in found):
            units = "in steps" if found[0][1].unit == "steps" else "in real values"
            yield Text(f"Output '{output}' end to end, {units}", "heading")
            yield from error_tables("against", found)
    for each in result.comparisons:
        yield from _ranking(each) if each.ranking else _faults(each, _name(result, each))
    if notes := list(_notes(result)):
        yield Facts(notes)
    yield Text(sentence(result), "bad" if result.verdict == "mismatch" else "good")
    if result.verdict == "mismatch":
        yield Text(f"{passing(result.passing_atol)} {_next_step(result)}".strip())


def sentence(result: DiffResult) -> str:
    """The answer to "is it right"."""
    if result.verdict == "mismatch":
        faulty = (each for each in result.comparisons if each.verdict == "mismatch")
        found = next(each for each in faulty if each.first_mismatch == result.first_mismatch)
        where = "on" if result.mode == "backends" else "in"
        return f"Mismatch {where} {_name(result, found)}: {str(found.finding).rstrip('.')}."
    if result.verdict == "identical":
        names = listed(_name(result, each) for each in result.comparisons)
        verb = "equals" if len(result.comparisons) == 1 else "equal"
        base = "the first model" if result.other else result.base
        return f"Identical: {names} {verb} {base} bit for bit in {counted(result.cases, 'case')}."
    is_partial = any(op.verdict == "unchecked" for c in result.comparisons for op in c.operators)
    text = f"Rounding: every op{' that was checked' * is_partial} is within its tolerance"
    pairs = [(o, c) for c in result.comparisons for o in c.outputs if o.differing_share]
    if not pairs:
        return f"{text}, and the outputs agree."
    output, found = max(pairs, key=lambda pair: (pair[0].unit == "steps", pair[0].max_error))
    cause = "quantization noise" if found.ranking else "rounding"
    flips = f" and {counted(output.top1_flips, 'top-1 flip')}" if output.top1_flips else ""
    figures = output.max_error, output.top1_flips
    alike = dict.fromkeys(c.label for o, c in pairs if (o.max_error, o.top1_flips) == figures)
    where = f" on {listed(alike)}" if result.mode == "backends" else ""
    size = amount(output.max_error, output.unit)
    return f"{text}; accumulated {cause} reaches {size}{flips}{where}."


def _name(result: DiffResult, found: Comparison) -> str:
    """A file goes by its last name, unless the first model has the same."""
    if result.mode == "backends" or not result.model:
        return found.label
    path = result.other.name if result.other else found.label
    if PurePath(path).name == PurePath(result.model.name).name:
        return found.label
    return short_names([path, result.model.name])[0] + found.label.removeprefix(path)


def passing(atol: float | None) -> str:
    if atol is None:
        return "No tolerance would pass."
    rounded = float(Context(3, ROUND_CEILING).plus(Decimal(repr(atol))))
    return f"It would pass with --atol {atol if atol.is_integer() and atol < 1e6 else rounded:g}."


def error_tables(heading: str, found: Sequence[tuple[str, Errors]]) -> Iterator[Block]:
    headers = [heading, "max", "mean", "differ", "cosine", "flips", "norm L2", "norm max"]
    rows = [
        (
            name,
            *map(_figure, (each.max_error, each.mean_error)),
            _share(each.differing_share),
            "" if each.cosine is None else f"{each.cosine:.5f}",
            "" if each.top1_flips is None else f"{each.top1_flips:,}",
            *(f"{n:.2g}" for n in (each.normalized_l2_error, each.normalized_max_diff)),
        )
        for name, each in found
    ]
    if rows:
        yield Table(headers, "wrrrrrrr", rows)
    odd = [
        (name, f"{e.test_non_finite:,} NaN or infinite values; the base has {e.base_non_finite:,}")
        for name, e in found
        if e.base_non_finite or e.test_non_finite
    ]
    if odd:
        yield Facts(odd)


def _figure(value: float) -> str:
    return (
        f"{value:,.0f}" if 100 <= value < 1e6 else f"{value:.2g}" if value < 1 else f"{value:.3g}"
    )


def _share(share: float) -> str:
    return "0" if not share else "<0.1%" if share < 0.0005 else f"{share:.1%}"


def _gap(gap: Gap | None, op: OpDiff) -> str:
    return "" if gap is None else amount(gap.max_error, op.unit) if gap.max_error else "0"


def _summary(result: DiffResult) -> Block:
    rows = []
    for each in result.comparisons:
        checked = [op for op in each.operators if op.own]
        top = max(checked, key=_closeness, default=None)
        own = "" if top is None else "0"
        if each.ranking and (noisiest := each.operators[each.ranking[0]]).snr_db is not None:
            own = f"SNR {noisiest.snr_db:.1f} dB at op {noisiest.index} ({noisiest.name})"
        elif top and top.own and top.own.max_error:
            where = "by" if result.mode == "expected" and top.note else "at"
            own = f"{_gap(top.own, top)} {where} op {top.index} ({top.name})"
        verdict = "crashed" if each.crashed else each.verdict
        rows.append(
            (_name(result, each), verdict, f"{len(checked):,} of {len(each.operators):,}", own)
        )
    return Table(("against", "verdict", "ops checked", "largest own error"), "wlrw", rows)


def _closeness(op: OpDiff) -> tuple[bool, bool, float]:
    """Steps and real values do not compare, so a failure comes first, then steps."""
    error = op.own.max_error if op.own else 0
    return op.verdict == "mismatch", op.unit == "steps" and error > 0, error


def _faults(found: Comparison, name: str) -> Iterator[Block]:
    faulty = [op for op in found.operators if op.verdict == "mismatch" and op.own]
    rows = [
        (
            str(op.index),
            op.name,
            _gap(op.own, op),
            _share(op.own.differing_share if op.own else 0),
            "" if op.tolerance is None else amount(op.tolerance, op.unit),
            _gap(op.inherited, op),
        )
        for op in faulty[:_ROWS]
    ]
    if rows:
        more = f" (the first {_ROWS} of {len(faulty):,})" if len(faulty) > _ROWS else ""
        yield Text(f"Ops at fault: {name}{more}", "heading")
        yield Table(("op", "name", "own error", "differ", "allowed", "inherited"), "rwrrrr", rows)


def _ranking(found: Comparison) -> Iterator[Block]:
    ops = [found.operators[index] for index in found.ranking]
    more = f" ({_ROWS} of {len(ops):,})" if len(ops) > _ROWS else ""
    yield Text(f"Layers by their own quantization noise, worst first{more}", "heading")
    rows = [
        (
            str(op.index),
            op.name,
            "" if op.snr_db is None else f"{op.snr_db:.1f} dB",
            _share(op.clipped_share or 0),
            amount(op.own.mean_error, op.unit) if op.own else "",
            op.verdict,
        )
        for op in ops[:_ROWS]
    ]
    yield Table(("op", "name", "SNR", "clipped", "mean error", "verdict"), "rwrrrl", rows)


def _notes(result: DiffResult) -> Iterator[tuple[str, str]]:
    said = sentence(result)
    for each in result.comparisons:
        if each.finding and f"{_name(result, each)}: {each.finding.rstrip('.')}" not in said:
            yield "mismatch", f"{_name(result, each)}: {each.finding}"
        if each.equals and result.verdict != "identical":
            yield "same as", f"{listed(each.equals)}, bit for bit"
        if result.mode == "models":
            ours = [op for op in each.operators if op.note == UNMATCHED]
            for name, ops in (("first", ours), ("second", each.unmatched_other)):
                if which := listed(f"{op.index} ({op.name})" for op in ops):
                    yield "unmatched", f"in the {name} model: {which}"
    for skipped in result.skipped:
        yield "skipped", skipped.reason
    if result.reproducer:
        yield "reproducer", result.reproducer


def _next_step(result: DiffResult) -> str:
    if result.mode == "expected" and result.first_mismatch is None:
        return "Dump intermediate tensors too, to find the op."
    faulty = [each for each in result.comparisons if each.verdict == "mismatch"]
    if any(c.backend == "micro" and g.verdict == "mismatch" for c in faulty for g in c.graph):
        return "'litegauge fit' checks the model's stored types, shapes and memory plan."
    is_base_down = all(each.crashed and each.label == result.base for each in faulty)
    return "" if result.reproducer or is_base_down else "Add --reproducer DIR to get it as a test."
