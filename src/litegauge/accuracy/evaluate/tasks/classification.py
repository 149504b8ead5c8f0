"""A model that gives a score for each class, or the index of the best."""

from typing import Any

import numpy as np

from litegauge.accuracy.evaluate.labels.classes import Classes
from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.result import Difference
from litegauge.accuracy.evaluate.tasks.class_counts import NO_ANSWER, class_figures
from litegauge.accuracy.evaluate.tasks.task import Task
from litegauge.model.dtypes import Array

_MARKS = np.dtype(
    [
        ("answer", np.int64),
        ("rank", np.int64),  # The number of classes that come before the label.
        ("is_tied", bool),  # The label shares the highest score.
        ("error", np.float64),  # The highest score minus the label's.
    ]
)


class Classification(Task):
    """Among equal scores the lowest index comes first, as with `argmax` in numpy and firmware."""

    name = "classification"

    def __init__(self, labels: Labels, classes: Classes, top_k: int | None) -> None:
        super().__init__(labels, classes.mapping, len(classes.names))
        self._truth = classes.truth
        self._names = classes.names
        self._top_k = top_k

    def mark(self, outputs: Array, cases: slice) -> Array:
        truth = self._truth[cases, None]
        own = np.take_along_axis(outputs, truth, axis=1)
        highest = outputs.max(axis=1, keepdims=True)
        is_equal = outputs == own
        is_before = (outputs > own) | (is_equal & (np.arange(outputs.shape[1]) < truth))
        has_nan = np.isnan(highest[:, 0])

        marks = np.zeros(len(outputs), _MARKS)
        marks["answer"] = np.where(has_nan, NO_ANSWER, outputs.argmax(axis=1))
        marks["rank"] = np.where(has_nan, len(self._names), is_before.sum(axis=1))
        marks["is_tied"] = (own == highest)[:, 0] & (is_equal.sum(axis=1) > 1)
        with np.errstate(invalid="ignore"):  # Infinity minus infinity.
            marks["error"] = (highest - own)[:, 0]
        return marks

    def figures(self, marks: Array) -> dict[str, Any]:
        is_right = marks["answer"] == self._truth
        figures = class_figures(self._truth, marks["answer"], self._names)
        figures["unanswered"] = int((marks["answer"] == NO_ANSWER).sum())
        figures["ties"] = int(marks["is_tied"].sum())
        figures["ties_correct"] = int((marks["is_tied"] & is_right).sum())
        figures["worst"] = self.worst_cases(marks, ~is_right, marks["error"])
        if self._top_k is not None:
            figures["top_k"] = self._top_k
            figures["top_k_accuracy"] = float((marks["rank"] < self._top_k).mean())
        return figures

    def difference(self, a: Array, b: Array) -> Difference:
        return self.accuracy_difference(a, b, self._truth, [a["answer"], b["answer"]])

    def label_text(self, index: int) -> str:
        return self._names[int(self._truth[index])]

    def answer_text(self, marks: Array, index: int) -> str:
        answer = int(marks["answer"][index])
        return "none" if answer == NO_ANSWER else self._names[answer]


class ClassIndex(Classification):
    """The model ends in ARG_MAX or the like. An index that is no class is no answer."""

    def mark(self, outputs: Array, cases: slice) -> Array:
        indices = outputs[:, 0]
        marks = np.zeros(len(outputs), _MARKS)
        is_class = (indices >= 0) & (indices < len(self._names))
        marks["answer"] = np.where(is_class, indices, NO_ANSWER)
        marks["error"] = np.nan
        return marks
