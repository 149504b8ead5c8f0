"""The steps that need only the model itself: describe, run, diff, fit and evaluate it."""

from collections.abc import Iterable, Iterator
from typing import Any

from litegauge.accuracy.diff.command import diff
from litegauge.accuracy.evaluate.command import evaluate
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.backends import REFERENCE
from litegauge.checking.result import CheckedModel, ModelError, ModelGate, updated
from litegauge.checking.rules import FIT_BUDGETS, HARDWARE, Rules
from litegauge.checking.steps.fingerprints import fingerprint
from litegauge.errors import RunError
from litegauge.execution.run.command import run
from litegauge.inspection.command import inspect
from litegauge.micro.fit.command import fit
from litegauge.micro.fit.result import FitResult, TargetFit
from litegauge.model.file import Model
from litegauge.results.records import Notice
from litegauge.session.feeds import feed_for
from litegauge.units import duration

_CASES = 16
_CASES_BETWEEN_BACKENDS = 4  # Each runs op by op on four backends, which is most of a check's work.
_WORST_FIRST = ("failed", "undecided", "passed")
DIFF_OPTIONS = ("stateful", "strict", "atol", "rtol")
EVALUATE_OPTIONS = ("labels", "classes", "output_name", "threshold", "stateful")


def describe(row: CheckedModel, model: Model, rules: Rules) -> CheckedModel:
    """Add the MACs."""
    result = inspect(model, **rules.pick("signature", "shape"))
    return updated(row, macs=result.macs if result.macs_complete else None)


def run_once(row: CheckedModel, model: Model, rules: Rules) -> CheckedModel:
    """Run it, and keep the fingerprint of its outputs."""
    wanted = rules.get("cases") or _CASES
    feed = feed_for(model, rules.options, rules.config, default_cases=wanted)
    feed = feed.with_count(min(feed.count, wanted))
    result = run(model, cases=feed.count, **rules.pick("stateful"), **rules.shared)
    return updated(
        row,
        *result.warnings,
        runs=True,
        backend=result.label,
        host=result.runtime_host,
        fingerprint=fingerprint(feed, result),
    )


def compare_backends(row: CheckedModel, model: Model, rules: Rules) -> CheckedModel:
    """Judge whether the backends agree: all of them, or the chosen one with the reference."""
    assert row.fingerprint is not None
    options = rules.shared | rules.pick(*DIFF_OPTIONS)
    if options.get("backend") == REFERENCE.name:
        del options["backend"]
    cases = min(row.fingerprint.cases, rules.get("cases") or _CASES_BETWEEN_BACKENDS)
    try:
        result = diff(model, cases=cases, **options)
    except RunError as error:
        if error.kind != "unsupported":
            raise
        message = f"Only {row.backend} ran it, so no backends were compared: {ended(error.message)}"
        return updated(row, Notice("one-backend", message))
    found: list[ModelGate | ModelError | Notice] = [*result.warnings]
    for each in result.skipped:
        message = f"{each.label} was not compared: {ended(each.reason)}"
        if each.required:
            found.append(ModelError(message, "", RunError.exit_code))
        else:
            found.append(Notice("backend-skipped", message))
    mismatches = [each for each in result.comparisons if each.verdict == "mismatch"]
    if not mismatches and all(each.label == result.base for each in result.comparisons):
        return updated(row, *found)  # Only one backend can run it.
    if mismatches:
        first = mismatches[0]
        reason = f"{first.label} disagrees with {result.base}: {ended(first.finding)}"
        found.append(ModelGate("backends", "failed", reason))
    else:
        found.append(ModelGate("backends", "passed", "The backends agree."))
    return updated(row, *found, agreement=result.verdict)


def judge_fit(row: CheckedModel, model: Model, rules: Rules) -> CheckedModel:
    """Add the arena, the flash and the estimated time, and judge the blockers and those budgets."""
    options = rules.pick(*HARDWARE, *FIT_BUDGETS, "external_variables", "timeout")
    result = fit(model, **options)
    gates = [_blocker_gate(result), *_budget_gates(result)]
    return updated(row, *gates, *result.warnings, **fit_figures(result))


def fit_figures(result: FitResult) -> dict[str, Any]:
    """A row's fields from a fit."""
    fits = [result.targets[name] for name in result.judged]
    return {
        "hardware": result.settings["board"] or ", ".join(result.judged),
        "arena_bytes": _largest(each.min_arena_bytes for each in fits),
        "flash_bytes": _largest(each.flash_bytes for each in fits),
        "estimated_ns": _largest(map(_whole_estimate, fits)),
    }


def _whole_estimate(fit: TargetFit) -> float | None:
    """An estimate that leaves ops out is only a lower bound, and no figure for a table."""
    return None if fit.estimate is None or fit.estimate.gaps else fit.latency_ns


def _largest(figures: Iterable[Any]) -> Any:
    values = list(figures)
    return None if None in values else max(values)


def _blocker_gate(result: FitResult) -> ModelGate:
    blockers = [each for each in result.blockers if set(each.targets) & set(result.judged)]
    if not blockers:
        return ModelGate("blockers", "passed", "Nothing blocks it on TFLite Micro.")
    messages = " ".join(ended(each.message) for each in blockers)
    return ModelGate("blockers", "failed", f"Blocked on TFLite Micro: {messages}")


def _budget_gates(result: FitResult) -> Iterator[ModelGate]:
    """Yield each budget's gate on the target where it came out worst."""
    for budget in result.targets[result.judged[0]].gates:
        statuses = {result.targets[name].gates[budget]: name for name in result.judged}
        status = min(statuses, key=_WORST_FIRST.index)
        target = statuses[status]
        figures = _against_budget(budget, result.targets[target], result.settings)
        place = result.settings["board"] or target
        yield ModelGate(f"max_{budget}", status, f"On {place}, {figures}.")


def _against_budget(budget: str, fit: TargetFit, settings: dict[str, Any]) -> str:
    if budget == "latency":
        time = "not known"
        if fit.latency_ns is not None:
            time = f"estimated at {duration(fit.latency_ns)}"
        if fit.latency_ns is not None and _whole_estimate(fit) is None:
            time = f"only partly {time}"
        if fit.latency_low_ns and fit.latency_high_ns:
            time += f" ({duration(fit.latency_low_ns)} to {duration(fit.latency_high_ns)})"
        return f"the time is {time}, and the budget {duration(settings['max_latency_ns'])}"
    if budget == "arena":
        size = "not known" if fit.min_arena_bytes is None else f"{fit.min_arena_bytes:,} bytes"
    else:
        bound = "an estimated" if fit.flash_bytes else "not known, but at least"
        size = f"{bound} {fit.known_flash_bytes:,} bytes"
    return f"the {budget} is {size}, and the budget {settings[f'max_{budget}_bytes']:,}"


def judge_accuracy(row: CheckedModel, model: Model, rules: Rules) -> CheckedModel:
    """Add the accuracy on all the given cases, and judge its budget."""
    result = evaluate(model, **rules.pick(*EVALUATE_OPTIONS, "min_accuracy"), **rules.shared)
    score = result.models[0]
    return updated(
        row,
        *accuracy_gates(result, rules),
        *result.warnings,
        accuracy=score.accuracy,
        labelled_cases=score.count,
    )


def accuracy_gates(result: EvaluateResult, rules: Rules) -> Iterator[ModelGate]:
    """Yield the gates of an evaluation. Its side B is the model, and side A the baseline."""
    for gate in result.gates:
        subject = "Accuracy" if gate.name == "min_accuracy" else "With the baseline as A"
        yield ModelGate(gate.name, gate.status, f"{subject}: {gate.reason}", rules.may_be_unsure)


def ended(words: str | None) -> str:
    """End some words with exactly one full stop."""
    return f"{(words or '').rstrip('.')}."
