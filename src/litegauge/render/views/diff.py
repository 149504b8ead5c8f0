"""The view of `diff`: whether backends, two models or a device agree, and where they do not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from litegauge.accuracy.diff.result import UNMATCHED, Comparison, DiffResult, OpDiff, OpRef
from litegauge.numerics.verdicts import amount
from litegauge.render.blocks import Block, Details, Fact, Part, Section, Table, Text, facts_if_any
from litegauge.render.views.diff_advice import advice
from litegauge.render.views.diff_ops import (
    largest_own_error,
    mismatching_ops,
    noisiest_ops,
    noted_ops,
)
from litegauge.render.views.tensor_errors import ERROR_LEGEND, LabelledErrors, error_table
from litegauge.render.words import (
    cases_with_origin,
    describe_adapter,
    describe_machine,
    file_name,
    short_names,
)
from litegauge.results.records import Machine
from litegauge.units import counted, listed


class Sections(NamedTuple):
    """The sections of the view, in their order."""

    verdict: Section
    summary: Section  # A row for each comparison with the base, and what its words mean.
    outputs: Section  # The errors of the outputs that differ.
    details: Section  # The ops at fault, and notes.
    advice: Section  # What to do about a mismatch.


def view(result: DiffResult) -> Iterator[Part]:
    """Yield the sections, but leave to --details the figures of outputs that backends agree on."""
    parts = sections(result)
    yield from parts.verdict
    if result.verdict == "rounding" and not result.is_undecided:
        reason = agreement(result)
        yield Text(reason[0].upper() + reason[1:])
    yield from parts.summary
    if result.verdict == "mismatch" or result.mode != "backends":
        yield from parts.outputs
    else:
        yield Details("each output's errors", parts.outputs)
    yield from parts.details
    yield from parts.advice


def sections(result: DiffResult) -> Sections:
    """Make each section of the view."""
    is_mismatch = result.verdict == "mismatch"
    return Sections(
        verdict=[Text(sentence(result), "bad" if is_mismatch or result.is_undecided else "good")],
        summary=[_summary(result), _legend(result)],
        outputs=list(_output_tables(result)),
        details=[*_op_tables(result), *facts_if_any(_notes(result))],
        advice=[advice(result)] if is_mismatch else [],
    )


def sentence(result: DiffResult) -> str:
    """Answer "is it right?" with the verdict and its reason."""
    if result.is_undecided:
        return f"Undecided: {result.skipped[-1].reason}."
    if result.verdict == "identical":
        return f"Identical: {agreement(result)}"
    if result.verdict == "rounding":
        is_requantized = any(comparison.ranking for comparison in result.comparisons)
        cause = "quantization noise" if is_requantized else "rounding"
        cases = cases_with_origin(result.cases, result.inputs)
        return f"Agree: only {cause} differs from {_base(result)}, in {cases}{_only_ops(result)}."
    comparison = _first_to_mismatch(result)
    preposition = "on" if result.mode == "backends" else "in"
    finding = str(comparison.finding).rstrip(".")
    return f"Mismatch {preposition} {_name(result, comparison)}: {finding}."


def agreement(result: DiffResult) -> str:
    """Say how closely all agree in a result that has no mismatch."""
    if result.verdict == "identical":
        names = listed(_name(result, comparison) for comparison in result.comparisons)
        verb = "equals" if len(result.comparisons) == 1 else "equal"
        cases = cases_with_origin(result.cases, result.inputs)
        return f"{names} {verb} {_base(result)} bit for bit in {cases}{_only_ops(result)}."
    op_verdicts = {op.verdict for each in result.comparisons for op in each.operators}
    ops = "every op that was checked" if "unchecked" in op_verdicts else "every op"
    accumulated = _accumulated_error(result)
    if _only_ops(result):
        return f"{ops} is within its tolerance{_only_ops(result)}."
    if accumulated is None:
        return f"{ops} is within its tolerance, and the outputs agree."
    return f"{ops} is within its tolerance; {accumulated}."


def _base(result: DiffResult) -> str:
    return "the first model" if result.other else f"the {result.base} backend"


def _only_ops(result: DiffResult) -> str:
    """The end of a sentence, if a board could not run the whole model. Otherwise it is empty."""
    for comparison in result.comparisons:
        if _board_of(comparison) and not comparison.outputs:
            ops = counted(len(comparison.operators), "op")
            return f", but the board ran only slices: {_checked(comparison):,} of {ops}"
    return ""


def _board_of(comparison: Comparison) -> Machine | None:
    machine = comparison.runtime_host
    return machine if machine and machine.board else None


def _checked(comparison: Comparison) -> int:
    return sum(op.own is not None for op in comparison.operators)


class _OutputError(NamedTuple):
    comparison: Comparison
    unit: str
    max_error: float
    top1_flips: int | None


def _accumulated_error(result: DiffResult) -> str | None:
    """Word the largest error in any output, or return None if no output differs."""
    errors = [
        _OutputError(comparison, output.unit, output.max_error, output.top1_flips)
        for comparison in result.comparisons
        for output in comparison.outputs
        if output.differing_share
    ]
    if not errors:
        return None
    # Steps and real values do not compare, so steps come first.
    worst = max(errors, key=lambda error: (error.unit == "steps", error.max_error))
    cause = "quantization noise" if worst.comparison.ranking else "rounding"
    phrase = f"accumulated {cause} reaches {amount(worst.max_error, worst.unit)}"
    phrase += _on_backends(result, [each for each in errors if each.max_error == worst.max_error])
    # The most flips need not be where the largest error is.
    flips = max(error.top1_flips or 0 for error in errors)
    if flips:
        phrase += f", and the top class changes {counted(flips, 'time')}"
        phrase += f" in {counted(result.cases, 'case')}"
        phrase += _on_backends(result, [each for each in errors if each.top1_flips == flips])
    return phrase


def _on_backends(result: DiffResult, errors: Sequence[_OutputError]) -> str:
    if result.mode != "backends":
        return ""
    return f" on {listed(dict.fromkeys(error.comparison.label for error in errors))}"


def _mismatching(result: DiffResult) -> list[Comparison]:
    return [comparison for comparison in result.comparisons if comparison.verdict == "mismatch"]


def _first_to_mismatch(result: DiffResult) -> Comparison:
    """Find the comparison that goes wrong at the earliest op."""
    return next(
        each for each in _mismatching(result) if each.first_mismatch == result.first_mismatch
    )


def _name(result: DiffResult, comparison: Comparison) -> str:
    """Name what was compared with the base: a backend, a second model or a dump.

    A file goes without its folder, unless the first model's file has the same name.
    """
    if result.mode == "backends" or not result.model:
        return comparison.label
    path = result.other.name if result.other else comparison.label
    if PurePath(path).name == PurePath(result.model.name).name:
        return comparison.label
    short_name = short_names([path, result.model.name])[0]
    return short_name + comparison.label.removeprefix(path)


def _summary(result: DiffResult) -> Table:
    rows = []
    for comparison in result.comparisons:
        verdict: str = "crashed" if comparison.crashed else comparison.verdict
        if verdict == "rounding":
            verdict = "only noise" if comparison.ranking else "only rounding"
        coverage = f"{_checked(comparison):,} of {len(comparison.operators):,}"
        error = largest_own_error(comparison, is_dump=result.mode == "expected")
        rows.append((_name(result, comparison), verdict, coverage, error))
    return Table(("against", "verdict", "ops checked", "largest own error"), "wlrw", rows)


def _legend(result: DiffResult) -> Text:
    cases = cases_with_origin(result.cases, result.inputs)
    words = (
        f"The base is {file_name(result)} on {result.base}, in {cases}. An op's own error is what "
        "it adds by itself, given the same inputs as in the base."
    )
    if any(op.unit == "steps" for each in result.comparisons for op in each.operators):
        words += " A step is the gap between neighbouring quantized values."
    return Text(words, "quiet")


def _output_tables(result: DiffResult) -> Iterator[Block]:
    """Yield a table for each output that differs, with a row for each comparison."""
    rows_by_output = defaultdict(list)
    for comparison in result.comparisons:
        for output in comparison.outputs:
            rows_by_output[output.name].append(LabelledErrors(_name(result, comparison), output))
    differing = {
        name: rows
        for name, rows in rows_by_output.items()
        if any(row.errors.differing_share for row in rows)
    }
    for name, rows in differing.items():
        unit = "steps" if rows[0].errors.unit == "steps" else "real values"
        yield Text(f"Errors of output '{name}' after the whole model, in {unit}", "heading")
        yield from error_table("against", rows)
    if differing:
        yield ERROR_LEGEND


def _op_tables(result: DiffResult) -> Iterator[Block]:
    for comparison in result.comparisons:
        if comparison.ranking:
            yield from noisiest_ops(comparison)
        else:
            yield from mismatching_ops(comparison, _name(result, comparison))


def _notes(result: DiffResult) -> Iterator[Fact]:
    in_verdict = _first_to_mismatch(result) if result.verdict == "mismatch" else None
    for comparison in result.comparisons:
        if comparison.finding and comparison is not in_verdict:
            yield "mismatch", f"{_name(result, comparison)}: {comparison.finding}"
        if comparison.runtime_host and comparison.runtime_host.adapter:
            yield "adapter", describe_adapter(comparison.runtime_host.adapter)
        if comparison.equals and result.verdict != "identical":
            yield "same as", f"{listed(comparison.equals)}, bit for bit"
        board = _board_of(comparison)
        if board:
            yield from noted_ops(comparison)
            yield "board", describe_machine(board)
        if result.mode == "models":
            unmatched = [op for op in comparison.operators if op.note == UNMATCHED]
            yield from _unmatched("first", unmatched)
            yield from _unmatched("second", comparison.unmatched_other)
    for skipped in result.skipped[: -1 if result.is_undecided else None]:
        yield "skipped", skipped.reason
    if result.reproducer:
        yield "reproducer", result.reproducer


def _unmatched(which_model: str, ops: Sequence[OpDiff | OpRef]) -> Iterator[Fact]:
    if ops:
        names = listed(f"{op.index} ({op.name})" for op in ops)
        yield "unmatched", f"in the {which_model} model: {names}"
