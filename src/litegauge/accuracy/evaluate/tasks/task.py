"""What every task does with a model's outputs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from litegauge.accuracy.evaluate import intervals
from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.result import ChangedCase, Difference, Metric, TaskName, WrongCase
from litegauge.model.dtypes import Array

MARGIN = 0.01  # One point of accuracy, 0.01 of AUC, or 1% of a mean error.
_MAX_WORST_CASES = 20
_MAX_CHANGED_CASES = 1000


class Task(ABC):
    """The labels of a set of cases, and the way to hold a model's outputs against them.

    Outputs are not kept. `mark` reduces each case to a few numbers, its marks, and the other
    methods take the marks of all cases.
    """

    name: ClassVar[TaskName]

    def __init__(self, labels: Labels, mapping: str, class_count: int | None) -> None:
        self.labels = labels
        self.class_count = class_count
        self.mapping = mapping  # How classes were mapped to outputs, in words.

    @abstractmethod
    def mark(self, outputs: Array, cases: slice) -> Array:
        """Reduce the real outputs of some cases, a row for each, to their marks."""

    @abstractmethod
    def figures(self, marks: Array) -> dict[str, Any]:
        """The fields of one side's `ModelScore` that this task fills."""

    @abstractmethod
    def difference(self, a: Array, b: Array) -> Difference:
        """Set the marks of B against those of A."""

    @abstractmethod
    def label_text(self, index: int) -> str:
        """A case's label, for people."""

    @abstractmethod
    def answer_text(self, marks: Array, index: int) -> str:
        """A case's answer, for people."""

    def worst_cases(self, marks: Array, is_wrong: Array, errors: Array) -> list[WrongCase]:
        """List the wrong cases with the largest errors. NaN is the largest of all."""
        return [
            WrongCase(
                index,
                self.labels.case_name(index),
                self.label_text(index),
                self.answer_text(marks, index),
                finite_or_none(errors[index]),
            )
            for index in _largest(errors, is_wrong)[:_MAX_WORST_CASES]
        ]

    def paired_difference(
        self,
        a: Array,
        b: Array,
        metric: Metric,
        value: float,
        interval: intervals.Interval | None,
        *,
        is_changed: Array,
        losses: Array,
        margin: float = MARGIN,
        **counts: int,
    ) -> Difference:
        """Make a `Difference`. `losses` says for each case how much worse B did than A."""
        cases = [
            ChangedCase(
                index,
                self.labels.case_name(index),
                self.label_text(index),
                self.answer_text(a, index),
                self.answer_text(b, index),
            )
            for index in _largest(losses, is_changed)[:_MAX_CHANGED_CASES]
        ]
        return Difference(
            metric=metric,
            value=finite_or_none(value),
            low=interval.low if interval else None,
            high=interval.high if interval else None,
            margin=margin,
            verdict=intervals.verdict(interval, margin, more_is_better=metric != "mae"),
            changed=int(is_changed.sum()),
            cases=cases,
            **counts,
        )

    def accuracy_difference(
        self, a: Array, b: Array, truth: Array, answers: Sequence[Array]
    ) -> Difference:
        """The difference in accuracy, given each case's class and A's and B's `answers`."""
        a_answers, b_answers = answers
        losses = (a_answers == truth).astype(int) - (b_answers == truth)
        lost = int((losses > 0).sum())
        gained = int((losses < 0).sum())
        return self.paired_difference(
            a,
            b,
            "accuracy",
            (gained - lost) / len(truth),
            intervals.paired_shares(lost, gained, len(truth)),
            is_changed=a_answers != b_answers,
            # The lost cases come first, then the gained ones, and last those that both get wrong.
            losses=2 * np.abs(losses) + losses,
            lost=lost,
            gained=gained,
        )


def finite_or_none(value: float) -> float | None:
    """A figure as JSON can hold it."""
    return float(value) if math.isfinite(value) else None


def _largest(sizes: Array, is_chosen: Array) -> list[int]:
    """The indices of the chosen cases, from NaN and the largest size to the smallest."""
    chosen = np.flatnonzero(is_chosen)
    keys = np.where(np.isnan(sizes[chosen]), np.inf, sizes[chosen])
    indices: list[int] = chosen[np.argsort(-keys, kind="stable")].tolist()
    return indices
