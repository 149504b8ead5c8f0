"""What `evaluate` returns. Accuracies and rates are shares from 0 to 1, and intervals are 95%."""

from typing import Any, Literal, TypeAlias

from litegauge.results.records import Gate, Machine, ModelInfo, Record, Result
from litegauge.results.table import MainTable

TaskName: TypeAlias = Literal["classification", "score", "regression"]
Metric: TypeAlias = Literal["accuracy", "auc", "mae"]
Verdict: TypeAlias = Literal["better", "worse", "same", "inconclusive"]

_COLUMNS = (
    "model.name as model",
    "label",
    "count",
    "correct",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
    "top_k",
    "top_k_accuracy",
    "unanswered",
    "auc",
    "threshold",
    "true_positive_rate",
    "false_positive_rate",
    "mae",
    "rmse",
)


class ClassScore(Record, frozen=True):
    """One class: `count` cases have its label, `predicted` got it as the answer, `correct` both.

    `recall` is null if `count` is 0, and `precision` if `predicted` is.
    """

    index: int
    name: str
    count: int
    predicted: int
    correct: int
    recall: float | None
    precision: float | None


class Confused(Record, frozen=True):
    """How many cases of the class `label` got the class `answer`."""

    label: str
    answer: str
    count: int


class WrongCase(Record, frozen=True):
    """A case that a model got wrong. `index` counts from 0, and `name` is its file.

    `error` is how far the label's score lies below the highest, how far a lone score lies on the
    wrong side, or the absolute error of real values. It is null if the model gave NaN, or only
    the index of a class.
    """

    index: int
    name: str
    label: str
    answer: str
    error: float | None


class ModelScore(Record, frozen=True, kw_only=True):
    """How one model did on one backend. A figure that its task lacks is null.

    Attributes:
        label: The backend, and where it ran.
        host: The machine that ran it.
        output: The name of the output that was judged.
        correct: The cases whose first highest score is the label's, or whose lone score is on the
            label's side of `threshold`.
        accuracy_low: With `accuracy_high`, Wilson's interval.
        confusion: The cases by label (rows) and answer (columns), in the order of the outputs,
            without the `unanswered` ones. It is null for more than 1,024 classes.
        unanswered: The cases whose output holds NaN. They are never correct.
        ties: The cases in which the label shares the highest score with another class.
        ties_correct: Those of them in which the label comes first, and so is the answer.
        classes: Each class that is some case's label or answer.
        confused: The commonest mistakes.
        auc: The area under the ROC curve of a lone score.
        worst: The cases with the largest errors, the worst first.
    """

    model: ModelInfo
    label: str
    settings: dict[str, Any]
    host: Machine
    output: str
    count: int
    correct: int | None = None
    accuracy: float | None = None
    accuracy_low: float | None = None
    accuracy_high: float | None = None
    confusion: list[list[int]] | None = None
    unanswered: int = 0
    top_k: int | None = None
    top_k_accuracy: float | None = None
    ties: int | None = None
    ties_correct: int | None = None
    classes: list[ClassScore] | None = None
    confused: list[Confused] | None = None
    auc: float | None = None
    threshold: float | None = None
    true_positive_rate: float | None = None
    false_positive_rate: float | None = None
    mae: float | None = None
    rmse: float | None = None
    worst: list[WrongCase]


class ChangedCase(Record, frozen=True):
    """A case that A and B answer differently. `index` counts from 0, and `name` is its file."""

    index: int
    name: str
    label: str
    a: str
    b: str


class Difference(Record, frozen=True, kw_only=True):
    """B's `metric` minus A's, on the same cases.

    Attributes:
        value: The difference. It is null if a side has no such figure, because it gave NaN.
        low: With `high`, its interval. Both are null if the cases are too few for one.
        margin: A difference of at most this size counts as none.
        verdict: "better" or "worse" if the interval excludes 0; else "same" if it lies within the
            margin; else "inconclusive".
        lost: The cases that only A got right, for the metric "accuracy".
        gained: Those that only B got right.
        changed: The number of cases whose answers differ.
        cases: Up to 1,000 of those, beginning with the ones in which B lost most.
    """

    metric: Metric
    value: float | None
    low: float | None
    high: float | None
    margin: float
    verdict: Verdict
    lost: int | None = None
    gained: int | None = None
    changed: int
    cases: list[ChangedCase]


class GateCheck(Record, frozen=True):
    """The check of "min_accuracy" or "max_drop". `reason` gives its figures in a sentence."""

    name: str
    limit: float
    status: Gate
    reason: str


class EvaluateResult(Result, frozen=True, kw_only=True):
    """How accurate one model is, or two models or backends are: A and then B in `models`.

    Attributes:
        labels: Where the labels came from, in words.
        mapping: How classes were mapped to outputs, in words. It is empty for real values.
        difference: Null for one side.
        diff_command: The command that looks for the layer at fault. It is null for one side, and
            for models or inputs that are not files.
    """

    task: TaskName
    labels: str
    mapping: str
    models: list[ModelScore]
    difference: Difference | None
    diff_command: str | None
    gates: list[GateCheck]

    @property
    def exit_code(self) -> int:
        """1 if a gate failed, or is undecided with `fail_if_unsure`; else 0."""
        statuses = {gate.status for gate in self.gates}
        is_unsure = "undecided" in statuses and bool(self.settings.get("fail_if_unsure"))
        return int("failed" in statuses or is_unsure)

    def _table(self) -> MainTable:
        return MainTable(self.models, _COLUMNS)
