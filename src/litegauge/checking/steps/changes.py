"""The steps that set a model against its baseline, but for time: outputs, sizes and accuracy."""

from litegauge.accuracy.diff.command import diff
from litegauge.accuracy.evaluate.command import evaluate
from litegauge.checking.result import (
    BaselineChange,
    CheckedModel,
    ModelGate,
    updated,
    with_change,
)
from litegauge.checking.rules import BASELINE_BUDGETS, HARDWARE, Growth, Rules
from litegauge.checking.steps.figures import (
    DIFF_OPTIONS,
    EVALUATE_OPTIONS,
    accuracy_gates,
    ended,
    fit_figures,
)
from litegauge.checking.steps.fingerprints import Compared
from litegauge.checking.steps.saved_row import compare_with_saved, saved_drop_gate
from litegauge.checking.task import Task
from litegauge.errors import LitegaugeError
from litegauge.micro.fit.command import fit
from litegauge.model.file import Model
from litegauge.options.table import flag_of
from litegauge.results.records import Gate


def judge_changes(row: CheckedModel, model: Model, task: Task) -> CheckedModel:
    """Add the row's `change`, and judge it."""
    rules = task.rules
    if task.old_row is not None:
        return _against_saved(row, task.old_row, rules)
    if task.old_source is not None:
        return _against_model(row, model, task)
    if task.has_baseline:
        return row
    # One config file serves the run that saves a baseline, too.
    gates = [
        ModelGate(name, "undecided", f"{flag_of(name)} needs a --baseline.", rules.may_be_unsure)
        for name in rules.pick(*BASELINE_BUDGETS)
    ]
    return updated(row, *gates)


def _against_saved(row: CheckedModel, old: CheckedModel, rules: Rules) -> CheckedModel:
    is_same_hardware = old.hardware == row.hardware
    change = BaselineChange(
        model="same" if old.sha256 == row.sha256 else "changed",
        size_bytes=old.size_bytes,
        arena_bytes=old.arena_bytes if is_same_hardware else None,
        estimated_ns=old.estimated_ns if is_same_hardware else None,
        accuracy=old.accuracy if old.labelled_cases == row.labelled_cases else None,
    )
    row = updated(row, change=change)
    if row.runs:
        row = _judge_outputs(row, compare_with_saved(row, old, rules), rules)
    if rules.get("max_drop") is not None:
        row = updated(row, saved_drop_gate(row, rules))
    return _judge_growth(row, rules)


def _against_model(row: CheckedModel, model: Model, task: Task) -> CheckedModel:
    rules = task.rules
    row = updated(row, change=BaselineChange(model="changed"))
    try:
        old = task.old_model()
    except LitegaugeError as error:
        if rules.get("max_drop") is not None:
            row = updated(row, _undecided_drop(error))
        return _judge_growth(_judge_outputs(row, _not_compared(error), rules), rules)
    if old.sha256 == model.sha256:
        reason = "It is the same model as in the baseline."
        gates = [ModelGate(name, "passed", reason) for name in rules.pick(*BASELINE_BUDGETS)]
        return updated(row, *gates, change=BaselineChange(model="same"))
    row = with_change(row, size_bytes=old.size_bytes)
    if rules.needs_fit:
        figures = fit_figures(fit(old, no_run=True, **rules.pick(*HARDWARE, "external_variables")))
        row = with_change(row, **{key: figures[key] for key in ("arena_bytes", "estimated_ns")})
    if row.fingerprint:
        row = _judge_outputs(row, _diff(old, model, row.fingerprint.cases, rules), rules)
    if row.labelled_cases:
        row = _judge_drop(row, old, model, rules)
    return _judge_growth(row, rules)


def _diff(old: Model, model: Model, cases: int, rules: Rules) -> Compared:
    options = {"backend": rules.config.backend, **rules.shared, **rules.pick(*DIFF_OPTIONS)}
    try:
        result = diff(old, model, cases=cases, **options)
    except LitegaugeError as error:
        return _not_compared(error)
    if result.verdict == "mismatch":
        return Compared("changed", f"The outputs changed: {ended(result.comparisons[0].finding)}")
    if result.verdict == "rounding":
        return Compared("rounding", "The outputs differ only by rounding.")
    return Compared("identical", "The outputs are identical.")


def _not_compared(error: LitegaugeError) -> Compared:
    return Compared("unknown", f"The outputs cannot be compared: {ended(error.message)}")


def _judge_outputs(row: CheckedModel, compared: Compared, rules: Rules) -> CheckedModel:
    statuses: dict[str, Gate] = {"changed": "failed", "unknown": "undecided"}
    status = statuses.get(compared.change, "passed")
    if status != "passed" and rules.get("accept"):
        return with_change(row, outputs=compared.change, accepted=True)
    row = with_change(row, outputs=compared.change)
    return updated(row, ModelGate("outputs", status, compared.reason))


def _judge_drop(row: CheckedModel, old: Model, model: Model, rules: Rules) -> CheckedModel:
    try:
        result = evaluate(old, model, **rules.pick(*EVALUATE_OPTIONS, "max_drop"), **rules.shared)
    except LitegaugeError as error:
        return row if rules.get("max_drop") is None else updated(row, _undecided_drop(error))
    row = with_change(row, accuracy=result.models[0].accuracy)
    return updated(row, *accuracy_gates(result, rules))


def _undecided_drop(error: LitegaugeError) -> ModelGate:
    reason = f"The accuracy cannot be compared: {ended(error.message)}"
    return ModelGate("max_drop", "undecided", reason)


def _judge_growth(row: CheckedModel, rules: Rules) -> CheckedModel:
    assert row.change is not None
    sizes = {
        "max_size_growth": ("size", row.change.size_bytes, row.size_bytes),
        "max_arena_growth": ("arena", row.change.arena_bytes, row.arena_bytes),
    }
    for name, limit in rules.pick(*sizes).items():
        what, before, now = sizes[name]
        if before is None or now is None:
            unknown = f"The {what}" if now is None else f"The baseline's {what}"
            gate = ModelGate(
                name, "undecided", f"{unknown} is not known, so neither is its growth."
            )
        else:
            allowed = Growth.of(limit).allowed_bytes(before)
            reason = f"The {what} went from {before:,} to {now:,} bytes, with +{allowed:,} allowed."
            gate = ModelGate(name, "failed" if now - before > allowed else "passed", reason)
        row = updated(row, gate)
    return row
