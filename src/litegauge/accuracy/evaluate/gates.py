"""The gates --min-accuracy and --max-drop. Each fails by the figure that was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from litegauge.accuracy.evaluate.result import Difference, GateCheck, ModelScore
from litegauge.errors import UsageError
from litegauge.options.table import flag_of
from litegauge.results.records import Notice
from litegauge.units import parse_share

_ROUNDING = 1e-12  # So that 57 of 100 reach "57%", whatever floats make of the two.
# The warnings that say that the answers may not be the model's own, each with the cause.
_DOUBTS = {
    "partial-runs": "a streaming op ended runs early",
    "class-order": "the classes seem to be mapped to the wrong outputs",
}


@dataclass(frozen=True)
class Limits:
    """The gates that the user set, as shares."""

    min_accuracy: float | None
    max_drop: float | None

    @classmethod
    def of(
        cls,
        min_accuracy: float | str | None,
        max_drop: float | str | None,
        fail_if_unsure: bool,
        side_count: int,
    ) -> "Limits":
        """Read and check the options."""
        if fail_if_unsure and min_accuracy is None and max_drop is None:
            raise UsageError("--fail-if-unsure needs a gate", "Set one, as in --max-drop 1%.")
        if max_drop is not None and side_count < 2:
            hint = "Give another model, or give --backend twice."
            raise UsageError("--max-drop needs two sides", hint)
        return cls(_share("min_accuracy", min_accuracy), _share("max_drop", max_drop))

    @property
    def are_set(self) -> bool:
        """Whether there is any gate."""
        return self.min_accuracy is not None or self.max_drop is not None

    def judge(
        self, scores: Sequence[ModelScore], difference: Difference | None, warnings: list[Notice]
    ) -> list[GateCheck]:
        """Judge each gate that is set."""
        if self.are_set and any(score.accuracy is None for score in scores):
            raise UsageError(
                "the gates need an accuracy, but the scores are not all from 0 to 1",
                "Say with --threshold which scores are positive.",
            )
        gates = []
        if self.min_accuracy is not None:
            gates.append(_min_accuracy(self.min_accuracy, scores))
        if self.max_drop is not None and difference is not None:
            gates.append(_max_drop(self.max_drop, difference))
        doubts = [_DOUBTS[warning.code] for warning in warnings if warning.code in _DOUBTS]
        return [_doubted(gate, doubts[0]) for gate in gates] if doubts else gates


def gate_warnings(gates: Sequence[GateCheck]) -> Iterator[Notice]:
    """Yield a warning for each gate that is undecided."""
    for gate in gates:
        if gate.status == "undecided":
            yield Notice("gate-unsure", f"{flag_of(gate.name)} is undecided: {gate.reason}")


def _share(name: str, value: float | str | None) -> float | None:
    if value is None:
        return None
    share = parse_share(value)
    if share > 1:
        message = f"{flag_of(name)} must be at most 100%, not {share * 100:g}%"
        raise UsageError(message, 'Give a fraction, or text such as "90%".')
    return share


def _min_accuracy(limit: float, scores: Sequence[ModelScore]) -> GateCheck:
    """Every side must reach the limit."""
    accuracies = [score.accuracy or 0.0 for score in scores]
    lowest = min(accuracies)
    place = accuracies.index(lowest)
    score = scores[place]
    figure = f"{score.correct:,} of {score.count:,} right"
    if len(scores) > 1:
        figure = f"{'AB'[place]}'s {figure}"
    if lowest < limit - _ROUNDING:
        return GateCheck("min_accuracy", limit, "failed", f"{figure} is below {limit * 100:g}%.")
    return GateCheck("min_accuracy", limit, "passed", f"{figure} is at least {limit * 100:g}%.")


def _max_drop(limit: float, difference: Difference) -> GateCheck:
    """It passes only if the interval rules a larger drop out."""
    assert difference.value is not None and difference.low is not None
    allowed = f"the limit of {limit * 100:g}%"
    if -difference.value > limit + _ROUNDING:
        reason = f"B lost {-difference.value * 100:.3g} points of accuracy, more than {allowed}."
        return GateCheck("max_drop", limit, "failed", reason)
    if -difference.low > limit:
        reason = (
            f"B is within {allowed} here, but its true loss may be up to "
            f"{-difference.low * 100:.3g} points. Add cases to settle it."
        )
        return GateCheck("max_drop", limit, "undecided", reason)
    reason = f"the whole interval is within {allowed}."
    return GateCheck("max_drop", limit, "passed", reason)


def _doubted(gate: GateCheck, doubt: str) -> GateCheck:
    if gate.status == "failed":
        return gate
    return GateCheck(gate.name, gate.limit, "undecided", f"{doubt}.")
