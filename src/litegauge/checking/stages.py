"""The two stages of the work on a model: all that takes no times, and then the timing.

Either may run in another process or on another machine. Neither raises for a bad model.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from litegauge.checking.result import CheckedModel, ModelError, updated
from litegauge.checking.steps import changes, figures, latency
from litegauge.checking.task import Task
from litegauge.errors import LitegaugeError, RunError
from litegauge.progress import without_progress

Stage: TypeAlias = Callable[[CheckedModel, Task], CheckedModel]


@without_progress()
def examine(row: CheckedModel, task: Task) -> CheckedModel:
    """Find all that needs no clock. A step that fails does not keep the others from running."""
    try:
        model = task.model()
    except LitegaugeError as error:
        return with_error(row, error)
    rules = task.rules
    row = updated(row, sha256=model.sha256, size_bytes=model.size_bytes)
    row = _attempt(figures.describe, row, model, rules)
    row = _attempt(figures.run_once, row, model, rules)
    if row.runs:
        row = _attempt(figures.compare_backends, row, model, rules)
    if row.runs and rules.needs_evaluate:
        row = _attempt(figures.judge_accuracy, row, model, rules)
    if rules.needs_fit:
        row = _attempt(figures.judge_fit, row, model, rules)
    return _attempt(changes.judge_changes, row, model, task)


@without_progress()
def take_times(row: CheckedModel, task: Task) -> CheckedModel:
    """Time a model that ran. Nothing else of the check may run on this machine meanwhile."""
    try:
        model = task.model()
    except LitegaugeError as error:
        return with_error(row, error)
    if model.sha256 != row.sha256:
        return with_error(row, LitegaugeError(f"{task.name} changed while it was being checked"))
    row = _attempt(latency.measure, row, model, task)
    return _attempt(latency.judge_slowdown, row, model, task)


def with_error(row: CheckedModel, error: Exception) -> CheckedModel:
    """Copy a row with an error that stopped some of its work."""
    if not isinstance(error, LitegaugeError):
        error = RunError(f"the work on it stopped: {type(error).__name__}: {error}".rstrip(": "))
    return updated(row, ModelError(error.message, error.hint, error.exit_code))


def _attempt(step: Callable[..., CheckedModel], row: CheckedModel, *arguments: Any) -> CheckedModel:
    try:
        return step(row, *arguments)
    except Exception as error:  # Whatever one model does, the other rows must not be lost.
        return with_error(row, error)
