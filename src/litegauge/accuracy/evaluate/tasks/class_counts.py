"""Count right and wrong answers by class."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from litegauge.accuracy.evaluate.intervals import wilson
from litegauge.accuracy.evaluate.result import ClassScore, Confused
from litegauge.model.dtypes import Array

NO_ANSWER = -1
_MAX_MATRIX_CLASSES = 1024  # That matrix takes 2 MiB as JSON.
_MAX_CONFUSED = 20


def class_figures(truth: Array, answers: Array, names: Sequence[str]) -> dict[str, Any]:
    """The fields of a `ModelScore` that follow from each case's class and its answer."""
    correct = int((truth == answers).sum())
    interval = wilson(correct, len(truth))
    is_answered = answers != NO_ANSWER
    pairs = Counter(zip(truth[is_answered].tolist(), answers[is_answered].tolist(), strict=True))
    mistakes = [
        Confused(names[label], names[answer], count)
        for (label, answer), count in pairs.most_common()
        if label != answer
    ]
    return {
        "correct": correct,
        "accuracy": correct / len(truth),
        "accuracy_low": interval.low,
        "accuracy_high": interval.high,
        "confusion": _matrix(pairs, len(names)),
        "classes": _class_scores(truth, answers, names),
        "confused": mistakes[:_MAX_CONFUSED],
    }


def _matrix(pairs: Counter[tuple[int, int]], class_count: int) -> list[list[int]] | None:
    if class_count > _MAX_MATRIX_CLASSES:
        return None
    matrix = [[0] * class_count for _ in range(class_count)]
    for (label, answer), count in pairs.items():
        matrix[label][answer] = count
    return matrix


def _class_scores(truth: Array, answers: Array, names: Sequence[str]) -> list[ClassScore]:
    counts = Counter(truth.tolist())
    predicted = Counter(answers.tolist())
    correct = Counter(truth[truth == answers].tolist())
    return [
        ClassScore(
            index,
            names[index],
            counts[index],
            predicted[index],
            correct[index],
            recall=correct[index] / counts[index] if counts[index] else None,
            precision=correct[index] / predicted[index] if predicted[index] else None,
        )
        for index in np.union1d(truth, answers).tolist()
        if index != NO_ANSWER
    ]
