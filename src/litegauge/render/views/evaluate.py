"""The view of `evaluate`: the accuracy or the verdict, its figures, and where the model errs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from litegauge.accuracy.evaluate.result import Difference, EvaluateResult, GateCheck, ModelScore
from litegauge.render.blocks import (
    Block,
    Details,
    Fact,
    Facts,
    Part,
    Section,
    Table,
    Text,
    concatenate,
)
from litegauge.render.views import evaluate_cases
from litegauge.render.views.prepared import prepared_lines
from litegauge.render.words import describe_adapter, short_names
from litegauge.units import counted

_METRIC_NAMES = {"accuracy": "accuracy", "auc": "ROC AUC", "mae": "mean absolute error"}


class Sections(NamedTuple):
    """The parts of the view."""

    verdict: Section
    figures: Section
    classes: Section
    confusion: Section
    cases: Section
    gates: Section


def view(result: EvaluateResult) -> list[Part]:
    """Put the gates under the answer, as they decide the exit code."""
    parts = sections(result)
    return [
        *concatenate([parts.verdict, parts.gates, parts.figures, parts.classes]),
        Details("which classes are confused", parts.confusion),
        *parts.cases,
    ]


def sections(result: EvaluateResult) -> Sections:
    """Make the view's parts."""
    return Sections(
        verdict=[Text(sentence(result), _tone(result))],
        figures=[*_figures(result), *_prepared(result.models)],
        classes=evaluate_cases.classes(result),
        confusion=evaluate_cases.confusion(result),
        cases=evaluate_cases.cases(result),
        gates=[_gate(gate, result) for gate in result.gates],
    )


def sentence(result: EvaluateResult) -> str:
    """The answer: one side's main figure, or the verdict on two."""
    score = result.models[0]
    cases = counted(score.count, "case")
    if result.difference is not None:
        return _verdict(result.difference, cases)
    if result.task == "regression":
        return f"Mean absolute error {_number(score.mae)} over {cases}."
    if score.accuracy is None:
        return f"ROC AUC {_auc(score)} over {cases}."
    return f"{score.accuracy:.1%} right: {score.correct:,} of {cases} ({_interval(score)})."


def main_figure(score: ModelScore) -> str:
    """A side's accuracy, or else the figure that stands in its place."""
    if score.accuracy is not None:
        return f"{score.accuracy:.1%}"
    if score.auc is not None:
        return f"AUC {score.auc:.3f}"
    return "Not known" if score.mae is None else f"MAE {score.mae:.3g}"


def _tone(result: EvaluateResult) -> Literal["lead", "good", "bad"]:
    verdict = result.difference.verdict if result.difference else None
    if verdict == "worse":
        return "bad"
    return "good" if verdict == "better" else "lead"


def _interval(score: ModelScore) -> str:
    return f"95% interval {score.accuracy_low:.1%} to {score.accuracy_high:.1%}"


def _verdict(difference: Difference, cases: str) -> str:
    metric = _METRIC_NAMES[difference.metric]
    if difference.value is None:
        return f"Inconclusive: there is no {metric} of both sides to compare."
    is_accuracy = difference.metric == "accuracy"
    unit = " points" if is_accuracy else ""

    def amount(value: float) -> str:
        return f"{value * 100:+.2f}" if is_accuracy else f"{value:+.3g}"

    change = f"B's {metric} is {amount(difference.value)}{unit} from A's"
    if difference.low is not None and difference.high is not None:
        change += f" (95% interval {amount(difference.low)} to {amount(difference.high)})"
    if difference.verdict == "inconclusive":
        return f"Inconclusive: {change}. A set of {cases} is too small to tell."
    return f"{difference.verdict.capitalize()}: {change}."


def _figures(result: EvaluateResult) -> Iterator[Block]:
    scores = result.models
    rows = [("model", *short_names([score.model.name for score in scores]))]
    for name, words in _figure_rows(scores[0], is_paired=len(scores) > 1):
        cells = [words(score) for score in scores]
        if any(cells):
            rows.append((name, *cells))
    notes = list(_notes(result))
    if len(scores) > 1:
        yield Table(("", "A", "B"), "lww", rows)
        yield Facts(notes)
    else:
        yield Facts([*((name, value) for name, value in rows), *notes])


def _figure_rows(
    first: ModelScore, is_paired: bool
) -> Iterator[tuple[str, Callable[[ModelScore], str]]]:
    """Yield each row's name, and what it says of a side: nothing if the figure does not apply."""
    yield "backend", lambda score: score.label
    if is_paired:
        yield "right", _right
        yield "95% interval", lambda score: _span(score.accuracy_low, score.accuracy_high)
    yield f"top-{first.top_k}", lambda score: _percent(score.top_k_accuracy)
    yield "ties", _ties
    yield "ROC AUC", lambda score: "" if score.auc is None else _auc(score)
    yield "threshold", lambda score: "" if score.threshold is None else f"{score.threshold:g}"
    yield "true positives", lambda score: _percent(score.true_positive_rate)
    yield "false positives", lambda score: _percent(score.false_positive_rate)
    yield "MAE", lambda score: "" if score.mae is None else _number(score.mae)
    yield "RMSE", lambda score: "" if score.rmse is None else _number(score.rmse)


def _notes(result: EvaluateResult) -> Iterator[Fact]:
    difference = result.difference
    if difference is not None and difference.lost is not None:
        changed = counted(difference.changed, "answer")
        yield "changed", f"{changed}: B lost {difference.lost:,} and gained {difference.gained:,}"
    if result.task == "score" and any(score.threshold is None for score in result.models):
        yield "rates", "none, as the scores are not all from 0 to 1; give --threshold"
    for adapter in dict.fromkeys(score.host.adapter for score in result.models):
        if adapter:
            yield "adapter", describe_adapter(adapter)
    yield "labels", result.labels
    if result.mapping:
        yield "classes", result.mapping


def _prepared(scores: Sequence[ModelScore]) -> Iterator[Text]:
    """Say what was done to the files: once, if it is the same for both sides."""
    if scores[0].settings.get("prepared") == scores[-1].settings.get("prepared"):
        yield from prepared_lines(scores[0].settings)
        return
    for side, score in zip("AB", scores, strict=True):
        yield from prepared_lines(score.settings, side)


def _right(score: ModelScore) -> str:
    if score.accuracy is None:
        return ""
    return f"{score.accuracy:.1%}, {score.correct:,} of {score.count:,}"


def _ties(score: ModelScore) -> str:
    if not score.ties:
        return ""
    right = f"is right in {score.ties_correct:,}"
    return f"{score.ties:,} at the top score; the lower index wins, and {right}"


def _span(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{low:.1%} to {high:.1%}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _auc(score: ModelScore) -> str:
    return "unknown" if score.auc is None else f"{score.auc:.4f}"


def _number(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.4g}"


def _gate(gate: GateCheck, result: EvaluateResult) -> Text:
    words = f"{gate.status.capitalize()}: {gate.reason}"
    if gate.status == "passed":
        return Text(words, "good")
    is_fatal = gate.status == "failed" or result.settings.get("fail_if_unsure")
    return Text(words, "bad" if is_fatal else "lead")
