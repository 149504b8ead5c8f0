"""Make diff's result from a mode's outcome: the overall verdict, the warnings, the reproducer."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from litegauge.accuracy.diff.mode import Outcome, Setup
from litegauge.accuracy.diff.recorder import Recording
from litegauge.accuracy.diff.result import Comparison, DiffResult
from litegauge.accuracy.reproducer import write_reproducer
from litegauge.files import PathLike, path_text
from litegauge.model.analysis.defects import find_defects, with_brief_repairs
from litegauge.model.file import Model
from litegauge.numerics.verdicts import worst
from litegauge.results.records import Notice
from litegauge.session.feeds import model_warnings
from litegauge.session.machine import local_machine
from litegauge.session.state_warnings import carries_state


def summarize(
    outcome: Outcome,
    setup: Setup,
    other: Model | None,
    settings: dict[str, Any],
    reproducer_folder: PathLike | None,
) -> DiffResult:
    """Make the result, and write a reproducer of the earliest mismatch if a folder is given."""
    comparisons = [recording.comparison for recording in outcome.recordings]
    mismatches = [each for each in outcome.recordings if each.comparison.verdict == "mismatch"]
    mismatches.sort(key=_op_order)

    warnings = [*model_warnings(setup.feed), *outcome.warnings]
    reproducer = None
    if reproducer_folder is not None:
        reproducer = _write_first_reproducer(reproducer_folder, mismatches, outcome.base.label)
        if reproducer is None:
            why = _why_no_reproducer(outcome, mismatches)
            warnings.append(Notice("no-reproducer", f"No reproducer was written: {why}."))
    warnings += _setup_warnings(outcome, setup, other)

    return DiffResult(
        model=setup.model.file.info,
        settings=settings,
        host=local_machine(),
        warnings=warnings,
        mode=outcome.mode,
        verdict=worst(comparison.verdict for comparison in comparisons),
        first_mismatch=mismatches[0].comparison.first_mismatch if mismatches else None,
        passing_atol=_passing_atol(comparisons),
        base=outcome.base.label,
        other=None if other is None else other.info,
        cases=outcome.case_count,
        inputs=setup.feed.inputs,
        comparisons=comparisons,
        skipped=outcome.skipped,
        reproducer=reproducer,
    )


def _op_order(recording: Recording) -> float:
    """Sorts mismatches by their op, with those that blame none at the end."""
    op = recording.comparison.first_mismatch
    return math.inf if op is None else op.index


def _passing_atol(comparisons: Sequence[Comparison]) -> float | None:
    needed = 0.0
    for comparison in comparisons:
        if comparison.passing_atol is None:
            return None
        needed = max(needed, comparison.passing_atol)
    return needed


def _write_first_reproducer(
    folder: PathLike, mismatches: Sequence[Recording], base_label: str
) -> str | None:
    """Write the first mismatch that has a failing case. Return the folder, or None if none has."""
    for comparison, failing_case in mismatches:
        if failing_case is None:
            continue
        write_reproducer(
            folder,
            entry=failing_case.entry,
            inputs=failing_case.inputs,
            expected=failing_case.expected,
            tolerances=failing_case.tolerances,
            config=failing_case.config,
            summary=f"{comparison.label} against {base_label}: {comparison.finding}",
        )
        return path_text(folder)
    return None


def _why_no_reproducer(outcome: Outcome, mismatches: Sequence[Recording]) -> str:
    if not mismatches:
        return "there is no mismatch"
    if outcome.mode == "models":
        return "no op that can run alone shows the mismatch"
    return "the base gave no values to expect"


def _setup_warnings(outcome: Outcome, setup: Setup, other: Model | None) -> Iterator[Notice]:
    """The second model's defects, and the choices that make the comparison a weak one."""
    if other is not None:
        for defect in with_brief_repairs(find_defects(other.graph)):
            yield Notice(defect.code, f"{other.name}: {defect.message}")
    if setup.feed.count > 1 and carries_state(setup.feed.entry) and not setup.model.stateful:
        message = (
            "The model keeps state, and each case started afresh. "
            "Add --stateful to check how it carries state from case to case."
        )
        yield Notice("stateful", message)
    if other is None and list(outcome.configs) == [outcome.base]:
        message = f"{outcome.base.label} was compared with itself. Choose another --backend."
        yield Notice("same-backend", message)
