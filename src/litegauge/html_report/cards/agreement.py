"""The answer to "is it right?": whether backends agree, where they ran, and on which inputs."""

from collections.abc import Iterator

from litegauge.accuracy.diff.result import Comparison, DiffResult
from litegauge.catalog.report import Detail
from litegauge.html_report.cards.reply import Reply, ended, machine_name
from litegauge.numerics.verdicts import amount
from litegauge.render.views import diff
from litegauge.render.views.diff_ops import whole_model_fault
from litegauge.results.records import Machine
from litegauge.units import counted, listed


def agreement(result: DiffResult, here: Machine) -> Reply:
    """Give the verdict. Its figures are the largest of all cases, like those of the section."""
    scope = "on generated inputs" if _generated_inputs(result) else "on the given inputs"
    if not result.inputs:
        scope = ""
    details = list(_details(result, here))
    if result.verdict == "mismatch":
        sentence = " ".join(_fault(result, each) for each in mismatches(result))
        return Reply("Mismatch", sentence, "bad", scope, details)
    if result.is_undecided:
        return Reply("Undecided", diff.sentence(result), "bad", scope, details)
    words = diff.agreement(result)
    if result.verdict == "identical":
        return Reply("Identical", f"Nothing differs: {words}", "good", scope, details)
    return Reply("Only rounding", f"Only rounding differs: {words}", "good", scope, details)


def mismatches(result: DiffResult) -> list[Comparison]:
    """List the comparisons that found a fault."""
    return [comparison for comparison in result.comparisons if comparison.verdict == "mismatch"]


def _fault(result: DiffResult, comparison: Comparison) -> str:
    """Word a fault by its largest error. Its `finding` has only the first case that showed it."""
    where = f"{'on' if result.mode == 'backends' else 'in'} {comparison.label}"
    if result.mode == "backends" and not comparison.crashed:
        cases = counted(result.cases, "case")
        blamed = comparison.first_mismatch
        op = comparison.operators[blamed.index] if blamed else None
        if op and op.own and op.tolerance is not None and op.own.max_error > op.tolerance:
            return (
                f"Mismatch {where}: op {op.index} ({op.name}) differs from {result.base} by up to "
                f"{amount(op.own.max_error, op.unit)} in {cases}, with "
                f"{amount(op.tolerance, op.unit)} allowed."
            )
        whole = whole_model_fault(comparison)
        if whole and not op:
            return (
                f"Mismatch {where}: output '{whole.name}' is off by up to "
                f"{amount(whole.max_error, whole.unit)} in {cases}. The ops agree when each is cut "
                "out and run alone, so the fault lies in how they are joined."
            )
    return ended(f"Mismatch {where}: {comparison.finding}")


def _details(result: DiffResult, here: Machine) -> Iterator[Detail]:
    machines = [each.runtime_host for each in result.comparisons if each.runtime_host]
    # A board's label says where it ran.
    if machines and result.mode == "backends" and not any(each.board for each in machines):
        labels = listed(comparison.label for comparison in result.comparisons)
        places = listed(dict.fromkeys(machine_name(machine, here) for machine in machines))
        yield Detail("Compared", f"{labels} against {result.base}, on {places}")
    generated = _generated_inputs(result)
    if generated:
        which = "" if len(generated) == len(result.inputs) else f" for {listed(generated)}"
        cases = counted(result.cases, "case")
        yield Detail("Inputs", f"{cases} of generated random values{which}, not real data")
    for skipped in result.skipped:
        if skipped.reason not in diff.sentence(result):
            yield Detail("Not checked", skipped.reason)


def _generated_inputs(result: DiffResult) -> list[str]:
    return [f"'{each.name}'" for each in result.inputs if each.source != "given"]
