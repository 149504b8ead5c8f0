"""check: one gate for many models, with a row for each."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

from litegauge import files
from litegauge.accuracy.evaluate.labels.table import LabelSource
from litegauge.checking.baseline import baseline_folder, read_baseline
from litegauge.checking.config_file import Section, read_config
from litegauge.checking.finding import find_models
from litegauge.checking.junit import junit_xml
from litegauge.checking.result import CheckedModel, CheckResult
from litegauge.checking.rules import BASELINE_BUDGETS
from litegauge.checking.spreading.lanes import run_stage
from litegauge.checking.spreading.pools import Pool, open_pool
from litegauge.checking.stages import examine, take_times
from litegauge.checking.task import Task, make_tasks, unused_patterns
from litegauge.checking.warnings import grouped_warnings
from litegauge.errors import UsageError
from litegauge.model.collection import listed_models
from litegauge.model.file import ModelLike
from litegauge.model.metadata.class_names import Classes
from litegauge.options.keywords import RunOptions
from litegauge.options.signature import shared_options
from litegauge.options.table import flag_of
from litegauge.options.values import input_sources
from litegauge.session.machine import local_machine

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(RunOptions)
def check(
    paths: ModelLike | Iterable[ModelLike],
    *,
    baseline: files.PathLike | CheckResult | None = None,
    accept: str | Sequence[str] | None = None,
    config: files.PathLike | None = None,
    junit: files.PathLike | None = None,
    board: str | None = None,
    target: str | None = None,
    clock: float | str | None = None,
    build: str | None = None,
    external_variables: bool = False,
    max_arena: int | str | None = None,
    max_flash: int | str | None = None,
    max_latency: float | str | None = None,
    max_median: float | str | None = None,
    min_accuracy: float | str | None = None,
    max_size_growth: float | str | None = None,
    max_arena_growth: float | str | None = None,
    fail_if_slower: float | str | None = None,
    max_drop: float | str | None = None,
    fail_if_unsure: bool = False,
    labels: LabelSource | None = None,
    classes: Classes | None = None,
    output_name: str | int | None = None,
    threshold: float | None = None,
    cases: int | None = None,
    stateful: bool = False,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **options: "Unpack[RunOptions]",
) -> CheckResult:
    """Check many models: whether each runs, agrees between backends, and stays within its budgets.

    A model that cannot be read or run gets a row with its error, and the others are kept.

    Args:
        paths: A model or a folder, or any iterable of them. Folders are searched to any depth.
        baseline: What to compare with: a folder of earlier models, paired by their paths within
            it; or an earlier result of `check`, or the path of a saved one.
        accept: A pattern of names, or a list of them. Changed outputs do not fail those models.
        config: A TOML file of options, for all models or by pattern. Keywords win over it.
        junit: Also write the result to this file, as JUnit XML.
        board: The board to judge, as for `fit`.
        target: The microcontroller target to judge, as for `fit`.
        clock: The processor's clock, as for `fit`.
        build: How the firmware is compiled, as for `fit`.
        external_variables: Resource variables are outside the arena, as for `fit`.
        max_arena: The budget for the arena, as for `fit`.
        max_flash: The budget for the model and the runtime's code, as for `fit`.
        max_latency: The budget for the estimated time on the board, as for `fit`.
        max_median: The budget for the measured time, as for `bench`.
        min_accuracy: The least accuracy, as for `evaluate`.
        max_size_growth: By how much a model may exceed the baseline's size: a share, such as "5%"
            or 0.05, or bytes, such as "2KiB" or 2048.
        max_arena_growth: The same for its arena.
        fail_if_slower: By what share it may be slower than the baseline, as for `compare`.
        max_drop: How much accuracy it may lose against the baseline, as for `evaluate`.
        fail_if_unsure: A model also fails if a gate on its measured time or accuracy is undecided.
        labels: The labels of the inputs, as for `evaluate`.
        classes: The names of the classes, as for `evaluate`.
        output_name: The output to judge, as for `evaluate`.
        threshold: A lone score at or above this is positive, as for `evaluate`.
        cases: The most cases on which outputs are compared (default: 16, and 4 between backends).
        stateful: Carry a model's state from each case to the next.
        strict: Allow no difference in outputs, as for `diff`.
        atol: The absolute tolerance, as for `diff`.
        rtol: The relative tolerance, as for `diff`.
        jobs: The most models to work on at once. The default is one for each core, up to 4; or one
            for each thread of a cluster; or 8 with an executor.
        scheduler: The address of a Dask scheduler, whose workers do the work.
        executor: Any `concurrent.futures.Executor` that does the work. It is left open.

    Returns:
        A row for each model in `models`. Its `exit_code` is the highest of theirs.

    Raises:
        UsageError: An option, the baseline or the config is bad, or there is no model.
    """
    keywords = {
        "board": board,
        "target": target,
        "clock": clock,
        "build": build,
        "external_variables": external_variables,
        "max_arena": max_arena,
        "max_flash": max_flash,
        "max_latency": max_latency,
        "max_median": max_median,
        "min_accuracy": min_accuracy,
        "max_size_growth": max_size_growth,
        "max_arena_growth": max_arena_growth,
        "fail_if_slower": fail_if_slower,
        "max_drop": max_drop,
        "fail_if_unsure": fail_if_unsure,
        "labels": labels,
        "classes": classes,
        "output_name": output_name,
        "threshold": threshold,
        "cases": cases,
        "stateful": stateful,
        "strict": strict,
        "atol": atol,
        "rtol": rtol,
        **options,
    }
    given = {key: each for key, each in keywords.items() if each is not None and each is not False}
    accepted = [accept] if isinstance(accept, str) else list(accept or ())
    if baseline is None:
        _refuse_baseline_options([*given, *(["accept"] if accepted else [])])

    models = find_models(listed_models(paths), left_out=baseline_folder(baseline))
    names = list(models)
    earlier = None if baseline is None else read_baseline(baseline, names)
    sections = [] if config is None else read_config(config)
    sections += [Section(pattern, {"accept": True}) for pattern in accepted]
    tasks = make_tasks(models, earlier, sections, given)
    if junit is not None:
        files.check_writable(junit, *models.values(), baseline, config, *input_sources(options))

    has_device = bool(tasks[0].rules.config.host or tasks[0].rules.config.port)
    with open_pool(jobs, scheduler, executor, has_device=has_device) as pool:
        rows = _check_all(tasks, pool)

    result = CheckResult(
        model=None,
        settings=_settings({"baseline": baseline, "config": config, "accept": accepted, **given}),
        host=local_machine(),
        warnings=[
            *unused_patterns(sections, names),
            *(earlier.warnings(names) if earlier else ()),
            *grouped_warnings(rows),
        ],
        models=rows,
        missing=earlier.missing(names) if earlier else [],
    )
    if junit is not None:
        files.write(junit, junit_xml(result))
    return result


def _refuse_baseline_options(names: Iterable[str]) -> None:
    for name in names:
        if name in (*BASELINE_BUDGETS, "accept"):
            hint = "Give a folder of earlier models, or a file that check --save wrote."
            raise UsageError(f"{flag_of(name)} needs a --baseline", hint)


def _check_all(tasks: Sequence[Task], pool: Pool) -> list[CheckedModel]:
    """Timing starts only when all other work is over, so that nothing of ours disturbs it."""
    rows = {task.name: task.first_row() for task in tasks}
    # Each thread redirects this around a --preprocess script, and they may undo that out of order.
    with redirect_stdout(sys.stdout):
        run_stage("Checking", examine, tasks, rows, pool.lanes)
        running = [task for task in tasks if rows[task.name].runs]
        run_stage("Timing", take_times, running, rows, pool.timing_lanes)
    return list(rows.values())


def _settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options as they were given. Arrays and functions are only said to be."""
    return {name: _setting(value) for name, value in given.items()}


def _setting(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return files.path_text(value)
    if isinstance(value, Mapping):
        return {str(name): _setting(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_setting(each) for each in value]
    return value if value is None or type(value) in (bool, int, float) else "given"
