"""A model that gives one score, which is higher for the positive class."""

from typing import Any

import numpy as np

from litegauge.accuracy.evaluate.intervals import paired_aucs
from litegauge.accuracy.evaluate.labels.classes import Classes
from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.result import Difference
from litegauge.accuracy.evaluate.tasks.class_counts import NO_ANSWER, class_figures
from litegauge.accuracy.evaluate.tasks.task import Task, finite_or_none
from litegauge.model.dtypes import Array

_PROBABILITY_THRESHOLD = 0.5


class Score(Task):
    """A score at or above the threshold is positive. A case's mark is its score."""

    name = "score"

    def __init__(self, labels: Labels, classes: Classes, threshold: float | None) -> None:
        positive = classes.names[1]
        mapping = f"a high score means '{positive}'"
        if positive != "1":
            mapping += f", the second class: {classes.mapping}"
        super().__init__(labels, mapping, class_count=2)
        self._truth = classes.truth
        self._is_positive = classes.truth == 1
        self._names = classes.names
        self._given_threshold = threshold

    def mark(self, outputs: Array, cases: slice) -> Array:
        return outputs[:, 0]

    def figures(self, marks: Array) -> dict[str, Any]:
        own_aucs = self._own_aucs(marks)
        figures: dict[str, Any] = {
            "auc": finite_or_none(self._auc(own_aucs)),
            "unanswered": int(np.isnan(marks).sum()),
        }
        threshold = self._threshold(marks)
        if threshold is None:
            is_wrong = own_aucs < 1
            return figures | {"worst": self.worst_cases(marks, is_wrong, 1 - own_aucs)}
        answers = _answers(marks, threshold)
        is_wrong = answers != self._truth
        return {
            **figures,
            **class_figures(self._truth, answers, self._names),
            "threshold": threshold,
            "true_positive_rate": _share(~is_wrong[self._is_positive]),
            "false_positive_rate": _share(is_wrong[~self._is_positive]),
            "worst": self.worst_cases(marks, is_wrong, np.abs(marks - threshold)),
        }

    def difference(self, a: Array, b: Array) -> Difference:
        threshold = self._threshold(np.concatenate([a, b]))
        if threshold is not None:
            answers = [_answers(a, threshold), _answers(b, threshold)]
            return self.accuracy_difference(a, b, self._truth, answers)
        changes = self._own_aucs(b) - self._own_aucs(a)
        return self.paired_difference(
            a,
            b,
            "auc",
            self._auc(changes),
            paired_aucs(changes, self._is_positive),
            is_changed=np.abs(changes) > 0,
            losses=-changes,
        )

    def label_text(self, index: int) -> str:
        return self._names[int(self._truth[index])]

    def answer_text(self, marks: Array, index: int) -> str:
        return f"{marks[index]:.4g}"

    def _threshold(self, scores: Array) -> float | None:
        """Only probabilities have a threshold that goes without saying."""
        if self._given_threshold is not None:
            return self._given_threshold
        return None if ((scores < 0) | (scores > 1)).any() else _PROBABILITY_THRESHOLD

    def _own_aucs(self, scores: Array) -> Array:
        """For each case, the share of the other class's cases that it is rightly ordered with.

        Equal scores count half, and NaN is never in the right order.
        """
        shares = np.full(len(scores), np.nan)
        for is_own, sign in ((self._is_positive, 1), (~self._is_positive, -1)):
            own = sign * scores[is_own]
            others = np.sort(sign * scores[~is_own])  # NaN sorts last.
            if len(others):
                doubled = others.searchsorted(own, "left") + others.searchsorted(own, "right")
                shares[is_own] = np.where(np.isnan(own), 0, doubled / (2 * len(others)))
        return shares

    def _auc(self, own_aucs: Array) -> float:
        """NaN if the cases are all of one class."""
        return float(own_aucs[self._is_positive].mean()) if self._is_positive.any() else np.nan


def _answers(scores: Array, threshold: float) -> Array:
    return np.where(np.isnan(scores), NO_ANSWER, scores >= threshold)


def _share(flags: Array) -> float | None:
    return float(flags.mean()) if len(flags) else None
