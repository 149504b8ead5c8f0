"""Tell the task from the output and the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from litegauge.accuracy.evaluate.judged_output import JudgedOutput, common_class_names
from litegauge.accuracy.evaluate.labels.classes import map_classes
from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.tasks.classification import Classification, ClassIndex
from litegauge.accuracy.evaluate.tasks.regression import Regression
from litegauge.accuracy.evaluate.tasks.score import Score
from litegauge.accuracy.evaluate.tasks.task import Task
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.metadata.class_names import Classes
from litegauge.tensors.checked_options import whole_number
from litegauge.units import counted, dims

_DEFAULT_TOP_K = 5


@dataclass(frozen=True)
class TaskOptions:
    """The options that say how answers are judged."""

    classes: Classes | None
    top_k: int | None
    threshold: float | None


def choose_task(
    labels: Labels, outputs: Sequence[JudgedOutput], options: TaskOptions, *, is_anomaly: bool
) -> Task:
    """Choose the task, and refuse an option that is for another. An anomaly set has one score."""
    task = _score(labels, outputs, options) if is_anomaly else _task(labels, outputs, options)
    if options.top_k is not None and type(task) is not Classification:
        raise UsageError("--top-k needs a score for each class", "Leave it out.")
    if options.threshold is not None and not isinstance(task, Score):
        raise UsageError("--threshold needs one score, and labels of two classes", "Leave it out.")
    return task


def _task(labels: Labels, outputs: Sequence[JudgedOutput], options: TaskOptions) -> Task:
    output = outputs[0]
    count = output.indexed_classes or output.size
    if labels.values.ndim > 1:
        _check_width(labels, output, count)
        if not _is_one_hot(labels.values):
            return Regression(labels)
        labels = replace(labels, values=labels.values.argmax(axis=1), class_count=count)

    if count == 1 and not output.indexed_classes:
        numbers = labels.numbers
        has_classes = options.classes is not None or labels.class_count is not None
        if numbers is not None and not has_classes and not np.isin(numbers, (0, 1)).all():
            return Regression(replace(labels, values=numbers))
        return _score(labels, outputs, options)
    if not output.is_vector and not output.indexed_classes:
        raise UsageError(
            f"{output.port} is {dims(output.port.tensor.shape)}, not one score for each class",
            "Batches, boxes and masks are not judged by class. Write their outputs with run.",
        )
    classes = map_classes(labels, count, common_class_names(outputs, options.classes, count))
    if output.indexed_classes:
        return ClassIndex(labels, classes, top_k=None)
    return Classification(labels, classes, _top_k(options.top_k, count))


def _score(labels: Labels, outputs: Sequence[JudgedOutput], options: TaskOptions) -> Score:
    classes = map_classes(labels, 2, common_class_names(outputs, options.classes, 2))
    return Score(labels, classes, options.threshold)


def _check_width(labels: Labels, output: JudgedOutput, count: int) -> None:
    width = labels.values.shape[1]
    is_bad_for_index = output.indexed_classes and not _is_one_hot(labels.values)
    if width != count or is_bad_for_index:
        raise UsageError(
            f"{labels.source} holds {counted(width, 'value')} a case, "
            f"but {output.port} has {output.size:,}",
            "Give one label a case, or one value for each of the output's.",
        )


def _is_one_hot(rows: Array) -> bool:
    has_one_value = np.count_nonzero(rows, axis=1) == 1
    return bool((has_one_value & (rows.max(axis=1) == 1)).all())


def _top_k(asked: int | None, class_count: int) -> int | None:
    if asked is not None:
        return whole_number(asked, "--top-k", 1, class_count)
    return _DEFAULT_TOP_K if class_count > _DEFAULT_TOP_K else None
