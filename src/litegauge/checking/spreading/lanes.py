"""Lanes: each is a thread here that has one model at a time worked on, here or elsewhere.

So the models in flight are as many as the lanes, whatever the size of the collection.
"""

import contextvars
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from litegauge.checking.result import CheckedModel
from litegauge.checking.spreading.parcel import Parcel
from litegauge.checking.stages import Stage, with_error
from litegauge.checking.task import Task
from litegauge.errors import RunError
from litegauge.progress import progress
from litegauge.session.parallel import abandoned, at_once

Lane: TypeAlias = Callable[[Stage, CheckedModel, Task], CheckedModel]

_POLL_SECONDS = 0.25
_MAX_ATTEMPTS = 3


class LaneLost(RunError):
    """All the workers behind a lane are gone. Another lane may still do its model."""


def run_here(stage: Stage, row: CheckedModel, task: Task) -> CheckedModel:
    """The lane that works in this process. The runtimes still have processes of their own."""
    return stage(row, task)


def executor_lane(executor: Executor, is_alive: Callable[[], bool] = lambda: True) -> Lane:
    """Make a lane that has the executor do the work."""

    def run(stage: Stage, row: CheckedModel, task: Task) -> CheckedModel:
        if isinstance(executor, ThreadPoolExecutor):
            # With our context, its thread ends its sessions when we are interrupted.
            future = executor.submit(contextvars.copy_context().run, stage, row, task)
        else:
            future = executor.submit(Parcel(stage, row, task))
        try:
            while not wait([future], _POLL_SECONDS).done:
                if _is_abandoned():
                    raise CancelledError
                if not is_alive():
                    raise LaneLost("its workers were lost", "See the cluster's logs.")
            return future.result()
        finally:
            future.cancel()

    return run


def run_stage(
    title: str,
    stage: Stage,
    tasks: Sequence[Task],
    rows: dict[str, CheckedModel],
    open_lanes: Callable[[], Sequence[Lane]],
) -> None:
    """Do one stage of every task, and replace its row. It returns when all of that work is over."""
    waiting = deque(tasks)
    finished: list[str] = []
    losses: Counter[str] = Counter()

    def work_on(task: Task, lane: Lane) -> None:
        progress(f"{title} {task.name}", len(finished), len(tasks))
        row = rows[task.name]
        try:
            row = lane(stage, row, task)
        except Exception as error:  # An executor may raise anything for a worker that died.
            losses[task.name] += 1
            if isinstance(error, LaneLost) and losses[task.name] < _MAX_ATTEMPTS:
                waiting.append(task)
                raise
            row = with_error(row, error)
        rows[task.name] = row
        finished.append(task.name)

    def drain(lane: Lane) -> None:
        with suppress(IndexError, LaneLost):  # IndexError: no task is left.
            while not _is_abandoned():
                work_on(waiting.popleft(), lane)

    while waiting:
        try:
            lanes = open_lanes()[: len(waiting)]
        except RunError as error:
            rows.update({task.name: with_error(rows[task.name], error) for task in waiting})
            return
        at_once([partial(drain, lane) for lane in lanes])


def _is_abandoned() -> bool:
    stop = abandoned.get()
    return stop is not None and stop.is_set()
