"""What the row of a saved check can tell about a model now: its outputs, accuracy and time."""

import math

from litegauge.checking.result import CheckedModel, ModelGate
from litegauge.checking.rules import Rules
from litegauge.checking.steps.fingerprints import Compared, compare_fingerprints
from litegauge.numerics.tolerance import user_tolerance
from litegauge.timing.compare.ratio import Ratio, unpaired_ratio
from litegauge.timing.compare.saved_results import ALLOWANCE
from litegauge.units import parse_share

_ROUNDING = 1e-12
# With one of these warnings, a median is not that of the model's own whole runs.
_TIMING_DOUBTS = {
    "shared-cpu": "other programs took the CPU during one of the two timings",
    "partial-runs": "a streaming op ended runs early",
}


def compare_with_saved(row: CheckedModel, old: CheckedModel, rules: Rules) -> Compared:
    """Compare the outputs of a model that ran, and name what else is not as it was."""
    assert row.fingerprint is not None and row.host is not None
    if old.fingerprint is None or old.host is None:
        return Compared("unknown", "The outputs cannot be compared: the baseline did not run.")
    compared = compare_fingerprints(
        old.fingerprint,
        row.fingerprint,
        is_same_cpu=old.host.cpu == row.host.cpu,
        tolerance=user_tolerance(rules.get("strict"), rules.get("atol"), rules.get("rtol")),
    )
    if compared.change in ("changed", "unknown"):
        return Compared(compared.change, f"{compared.reason} {_what_differs(row, old)}")
    if row.fingerprint.is_flat and row.sha256 != old.sha256:
        reason = "The model changed, and outputs that are alike in every case prove nothing."
        return Compared("unknown", f"{reason} Give it real inputs.")
    return compared


def _what_differs(row: CheckedModel, old: CheckedModel) -> str:
    assert row.host is not None and old.host is not None
    facts = {
        "the backend": (old.backend, row.backend),
        "LiteRT": (old.host.litert, row.host.litert),
        "TFLite Micro": (old.host.micro, row.host.micro),
        "numpy": (old.host.numpy, row.host.numpy),  # It draws the generated inputs.
        "the CPU": (old.host.cpu, row.host.cpu),
    }
    sentence = "It is the same model" if row.sha256 == old.sha256 else "It is another model"
    for name, (before, now) in facts.items():
        if before != now:
            sentence += f"; {name} was {before}, and is now {now}"
    return f"{sentence}."


def saved_drop_gate(row: CheckedModel, rules: Rules) -> ModelGate:
    """Judge --max-drop. Without the old model's answers, only an unchanged model can pass."""
    assert row.change is not None
    before = row.change.accuracy
    if before is None or row.accuracy is None:
        reason = "The accuracy is not known on the same cases for both it and the baseline."
        return ModelGate("max_drop", "undecided", reason)
    limit = parse_share(rules.get("max_drop"))
    reason = (
        f"The accuracy went from {before:.1%} to {row.accuracy:.1%}, "
        f"and may drop by {limit * 100:g} points."
    )
    if before - row.accuracy > limit + _ROUNDING:
        return ModelGate("max_drop", "failed", reason)
    if row.change.model == "same":
        return ModelGate("max_drop", "passed", reason)
    reason += " Only a baseline folder can rule out a larger true loss."
    return ModelGate("max_drop", "undecided", reason, rules.may_be_unsure)


def saved_ratio(row: CheckedModel, old: CheckedModel) -> Ratio | str:
    """The time now over the saved one, or else why that would mean nothing."""
    if old.timing_host is None or row.timing_host is None or not old.process_medians_ns:
        return "the baseline has no time"
    if old.backend != row.backend:
        return f"the baseline was timed on {old.backend}"
    before = old.timing_host
    now = row.timing_host
    if (before.cpu, before.cpu_count, before.machine) != (now.cpu, now.cpu_count, now.machine):
        return f"the baseline was timed on another kind of machine ({before.cpu})"
    for warning in (*old.warnings, *row.warnings):
        if warning.code in _TIMING_DOUBTS:
            return _TIMING_DOUBTS[warning.code]
    if min(len(old.process_medians_ns), len(row.process_medians_ns)) > 1:
        ratio = unpaired_ratio(old.process_medians_ns, row.process_medians_ns)
    else:
        value = max(row.process_medians_ns[0], 1) / max(old.process_medians_ns[0], 1)
        ratio = Ratio(value, value, value)
    # The two were not timed in turns, so the machine may have changed in between.
    margin = math.log(ratio.high / ratio.value) + math.log1p(ALLOWANCE)
    return Ratio.from_log(math.log(ratio.value), margin)
