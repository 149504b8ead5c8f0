"""evaluate: how accurate is a model on labelled data, and what does another one cost?"""

import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from litegauge.accuracy.evaluate import mlperf
from litegauge.accuracy.evaluate.cases import LabelledCases, labelled_cases
from litegauge.accuracy.evaluate.diff_command import diff_command
from litegauge.accuracy.evaluate.gates import Limits, gate_warnings
from litegauge.accuracy.evaluate.judged_output import JudgedOutput, check_alike
from litegauge.accuracy.evaluate.labels.table import LabelSource
from litegauge.accuracy.evaluate.result import EvaluateResult, ModelScore
from litegauge.accuracy.evaluate.side import Batch, Outcome, Side
from litegauge.accuracy.evaluate.tasks.choice import TaskOptions, choose_task
from litegauge.accuracy.evaluate.tasks.task import Task
from litegauge.accuracy.evaluate.warnings import merged, run_warnings, score_warnings
from litegauge.errors import LitegaugeError, UsageError, reworded
from litegauge.files import path_text
from litegauge.model.dtypes import Array
from litegauge.model.file import Model, ModelLike
from litegauge.model.metadata.class_names import Classes
from litegauge.options.keywords import EvaluateOptions
from litegauge.options.signature import shared_options
from litegauge.options.table import RUNTIME_OPTIONS
from litegauge.options.values import options_by_side
from litegauge.session.config import RuntimeConfig, side_by_side
from litegauge.session.machine import local_machine

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(EvaluateOptions)
def evaluate(
    model: ModelLike,
    other: ModelLike | None = None,
    *,
    labels: LabelSource | None = None,
    classes: Classes | None = None,
    output_name: str | int | Sequence[str | int] | None = None,
    top_k: int | None = None,
    threshold: float | None = None,
    cases: int | None = None,
    stateful: bool = False,
    min_accuracy: float | str | None = None,
    max_drop: float | str | None = None,
    fail_if_unsure: bool = False,
    **options: "Unpack[EvaluateOptions]",
) -> EvaluateResult:
    """Measure a model's accuracy on labelled inputs, or set two models or backends side by side.

    A keyword that chooses a runtime may be a list of two values: A's and then B's. Both sides get
    the same inputs. A share is a fraction, or text such as "90%".

    Args:
        model: Side A: a path, the bytes of a .tflite file, a `Model`, or "sample:NAME".
        other: Side B, such as the quantized model.
        labels: A file or a sequence with a label for each case, or a table or a mapping from files
            to labels. A label is an index, a name, a one-hot row or real values. By default it is
            the name of each file's folder.
        classes: The classes' names in the order of the outputs: a file or a list. By default they
            come from the model's metadata.
        output_name: The output to judge, if there are several; or A's and B's.
        top_k: Also count the labels among this many highest scores (default: 5).
        threshold: A lone score at or above this is positive (default: 0.5, for scores from 0 to 1).
        cases: Use only this many of the first cases.
        stateful: Carry the model's state from each case to the next.
        min_accuracy: The exit code is 1 if a side's measured accuracy is below this share.
        max_drop: The exit code is 1 if B's measured accuracy is below A's by more than this.
        fail_if_unsure: The exit code is also 1 if a gate is undecided.

    Returns:
        Each side's figures in `models`, their paired `difference`, and the `gates`.

    Raises:
        UsageError: An option or a file cannot be used, or the labels do not fit the cases.
        RunError: The runtime failed, crashed or timed out.
    """
    sources = [model] if other is None else [model, other]
    configs = _configs(options, has_two_models=other is not None)
    limits = Limits.of(min_accuracy, max_drop, fail_if_unsure, len(configs))
    if threshold is not None and not math.isfinite(threshold):
        raise UsageError(f"--threshold must be a finite number, not {threshold}")
    given = labelled_cases([Model(source) for source in sources], labels, cases, options)
    sides = _sides(given, configs, output_name, stateful)
    task = choose_task(
        given.labels,
        [side.output for side in sides],
        TaskOptions(classes, top_k, threshold),
        is_anomaly=given.window_files is not None,
    )
    if limits.are_set and task.name == "regression":
        message = f"the gates need classes, but {given.labels.source} holds real values"
        raise UsageError(message, "Leave them out, and read mae or rmse from --json.")

    # One after the other, since both may need the same board.
    outcomes = []
    for name, side in zip("AB", sides, strict=False):
        try:
            outcomes.append(_run(side, task, given))
        except LitegaugeError as error:
            message = f"{name}: {error.message}" if len(sides) > 1 else error.message
            raise reworded(error, message) from None

    scores = [_score(side, outcome, task) for side, outcome in zip(sides, outcomes, strict=True)]
    difference = task.difference(*(each.marks for each in outcomes)) if len(sides) > 1 else None
    by_side = [
        [*run_warnings(side, outcome, [labels, classes]), *score_warnings(score, task.class_count)]
        for side, outcome, score in zip(sides, outcomes, scores, strict=True)
    ]
    warnings = [*given.warnings, *merged(by_side)]
    gates = limits.judge(scores, difference, warnings)
    settings = {
        "labels": _setting(labels),
        "classes": _setting(classes),
        "cases": cases,
        "stateful": stateful,
        "min_accuracy": limits.min_accuracy,
        "max_drop": limits.max_drop,
        "fail_if_unsure": fail_if_unsure,
    }
    can_diff = difference is not None and not given.is_read_as_mlperf
    return EvaluateResult(
        model=scores[0].model,
        settings=given.settings | settings,
        host=local_machine(),
        warnings=[*warnings, *gate_warnings(gates)],
        task=task.name,
        labels=given.labels.origin,
        mapping=task.mapping,
        models=scores,
        difference=difference,
        diff_command=diff_command(sources, configs, options, stateful) if can_diff else None,
        gates=gates,
    )


def _configs(options: Mapping[str, Any], *, has_two_models: bool) -> list[RuntimeConfig]:
    """One config, or A's and B's if there are two models or an option is given twice."""
    runtime_options = {option.name: options.get(option.name) for option in RUNTIME_OPTIONS}
    configs = side_by_side(options_by_side(runtime_options))
    return configs if has_two_models or configs[0] != configs[1] else configs[:1]


def _sides(
    given: LabelledCases, configs: Sequence[RuntimeConfig], output_name: object, stateful: bool
) -> list[Side]:
    feeds = [given.feeds[0], given.feeds[-1]]
    names = [each.get("output_name") for each in options_by_side({"output_name": output_name})]
    if len(configs) == 1 and names[0] != names[1]:
        raise UsageError("--output-name is given twice, for one side", "Drop one.")
    sides = [
        Side(feed, config, JudgedOutput.of(feed.entry, name), stateful)
        for feed, config, name in zip(feeds, configs, names, strict=False)
    ]
    check_alike([side.output for side in sides])
    return sides


def _run(side: Side, task: Task, given: LabelledCases) -> Outcome:
    if given.window_files is None:
        return side.run(lambda batch, outputs: task.mark(outputs, batch.numbers))

    def window_errors(batch: Batch, outputs: Array) -> Array:
        return mlperf.reconstruction_errors(batch.cases, side.feed.entry.inputs[0], outputs)

    outcome = side.run(window_errors)
    return outcome._replace(marks=mlperf.mean_by_file(outcome.marks, given.window_files))


def _score(side: Side, outcome: Outcome, task: Task) -> ModelScore:
    return ModelScore(
        model=side.feed.entry.model.info,
        label=side.config.label,
        settings=side.config.settings | {"prepared": side.feed.settings.get("prepared", {})},
        host=outcome.machine,
        output=side.output.port.name,
        count=len(outcome.marks),
        **task.figures(outcome.marks),
    )


def _setting(value: object) -> str | None:
    if value is None:
        return None
    return path_text(value) if isinstance(value, str | os.PathLike) else "given"
