"""Choose where the models are worked on, from --jobs, --scheduler and `executor`."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from litegauge.checking.spreading.lanes import Lane, executor_lane, run_here
from litegauge.errors import UsageError
from litegauge.tensors.checked_options import whole_number

_MAX_JOBS = 1024
_MAX_DEFAULT_JOBS = 4  # Each job runs up to four runtimes, each with a copy of its model.
_EXECUTOR_JOBS = 8


class Pool(Protocol):
    """Some workers."""

    def lanes(self) -> Sequence[Lane]:
        """The lanes for work that takes no times."""

    def timing_lanes(self) -> Sequence[Lane]:
        """At most one lane for each machine."""


@dataclass(frozen=True)
class _PlainPool:
    """Workers that may all be on one machine."""

    lane: Lane
    jobs: int

    def lanes(self) -> Sequence[Lane]:
        return [self.lane] * self.jobs

    def timing_lanes(self) -> Sequence[Lane]:
        return [self.lane]


@contextmanager
def open_pool(
    jobs: int | None, scheduler: str | None, executor: Executor | None, *, has_device: bool
) -> Iterator[Pool]:
    """Open the pool. `has_device` says that all models run on one --host or --port."""
    if jobs is not None:
        jobs = whole_number(jobs, "--jobs", 1, _MAX_JOBS)
    if scheduler is not None and executor is not None:
        raise UsageError("a scheduler and an executor are two places to run", "Give one.")
    if has_device:
        if (jobs or 1) > 1 or scheduler is not None or executor is not None:
            message = "the device at --host or --port checks one model at a time"
            raise UsageError(message, "Leave out --jobs and --scheduler.")
        jobs = 1
    if scheduler is not None:
        from litegauge.checking.spreading.cluster import open_cluster

        with open_cluster(scheduler, jobs) as cluster:
            yield cluster
    elif executor is not None:
        yield _PlainPool(executor_lane(executor), jobs or _EXECUTOR_JOBS)
    else:
        yield _PlainPool(run_here, jobs or min(_core_count(), _MAX_DEFAULT_JOBS))


def _core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
