"""A model that gives real values, one for each value of a case's label."""

from typing import Any

import numpy as np

from litegauge.accuracy.evaluate.intervals import paired_means
from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.result import Difference
from litegauge.accuracy.evaluate.tasks.task import MARGIN, Task, finite_or_none
from litegauge.model.dtypes import Array

_MARKS = np.dtype(
    [
        ("first", np.float64),  # The first of the output's values.
        ("absolute", np.float64),  # The mean absolute error of its values.
        ("squared", np.float64),
    ]
)


class Regression(Task):
    """The errors are means over all values of all cases, so one NaN leaves no figure."""

    name = "regression"

    def __init__(self, labels: Labels) -> None:
        super().__init__(labels, mapping="", class_count=None)
        self._truth = labels.values.reshape(len(labels.values), -1)

    def mark(self, outputs: Array, cases: slice) -> Array:
        errors = np.where(np.isfinite(outputs), outputs - self._truth[cases], np.nan)
        marks = np.zeros(len(outputs), _MARKS)
        marks["first"] = outputs[:, 0]
        marks["absolute"] = np.abs(errors).mean(axis=1)
        marks["squared"] = np.square(errors).mean(axis=1)
        return marks

    def figures(self, marks: Array) -> dict[str, Any]:
        errors = marks["absolute"]
        return {
            "mae": finite_or_none(errors.mean()),
            "rmse": finite_or_none(np.sqrt(marks["squared"].mean())),
            "unanswered": int(np.isnan(errors).sum()),
            "worst": self.worst_cases(marks, errors != 0, errors),
        }

    def difference(self, a: Array, b: Array) -> Difference:
        changes = b["absolute"] - a["absolute"]
        is_finite = np.isfinite(changes).all()
        return self.paired_difference(
            a,
            b,
            "mae",
            changes.mean(),
            paired_means(changes) if is_finite else None,
            is_changed=changes != 0,
            losses=changes,
            margin=MARGIN * float(a["absolute"].mean()) if is_finite else 0.0,
        )

    def label_text(self, index: int) -> str:
        return self._first_of_values(self._truth[index, 0])

    def answer_text(self, marks: Array, index: int) -> str:
        return self._first_of_values(marks["first"][index])

    def _first_of_values(self, value: float) -> str:
        more = ", ..." if self._truth.shape[1] > 1 else ""
        return f"{float(value):.4g}{more}"
