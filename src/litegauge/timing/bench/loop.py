"""The loop of a benchmark's runs: whether another run starts, and what happens between runs."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from litegauge.session.protocol import LoadedModel, RunTimes
from litegauge.timing import clock
from litegauge.timing.bench.listeners import ListenerGroup, RunType

MAX_RUNS = 10_000_000
# A batch is the runs of one request to the session. It is short, so that progress shows, a hang is
# noticed, and the samples do not swell the worker.
_BATCH_RUNS = 8192
_BATCH_SECONDS = 0.25


class Phase(Struct, frozen=True):
    """The warm-up or the regular runs. They go on until both minimums are met, or either maximum.

    Times are wall-clock seconds.
    """

    run_type: RunType
    min_runs: int
    min_time: float = 0.0
    max_time: float = math.inf
    max_runs: int = MAX_RUNS
    delay: float = 0.0  # Slept after each run.
    frequency: float = 0.0  # Runs a second. It wins over `delay`.

    def continues(self, runs: int, elapsed: float) -> bool:
        """Whether another run starts after this many runs and seconds."""
        needs_more = runs < self.min_runs or elapsed < self.min_time
        return needs_more and runs < self.max_runs and elapsed <= self.max_time

    def share_done(self, runs: int, elapsed: float) -> float:
        """The progress towards both minimums, from 0 to 1."""
        by_runs = runs / self.min_runs if self.min_runs else 1.0
        by_time = elapsed / self.min_time if self.min_time > 0 else 1.0
        return min(by_runs, by_time, 1.0)


def is_batched(phase: Phase, listeners: ListenerGroup) -> bool:
    """Whether one request can make many runs, because nothing has to happen between them."""
    is_paced = phase.delay > 0 or phase.frequency > 0
    return not is_paced and not listeners.follows_runs


def run_phase(
    loaded: LoadedModel,
    phase: Phase,
    listeners: ListenerGroup,
    report: Callable[[float], None] = lambda share: None,
) -> RunTimes:
    """Make a phase's runs, and return the nanoseconds of each, as the session timed them.

    `report` is called between requests, with the share of the phase that is done.
    """
    if is_batched(phase, listeners):
        return _run_in_batches(loaded, phase, report)
    return _run_singly(loaded, phase, listeners, report)


def _run_in_batches(loaded: LoadedModel, phase: Phase, report: Callable[[float], None]) -> RunTimes:
    batches = []
    runs = 0
    elapsed = 0.0
    start = clock.now()
    while phase.continues(runs, elapsed):
        report(phase.share_done(runs, elapsed))
        batch = _run_batch(loaded, phase, runs, elapsed)
        batches.append(batch)
        runs += len(batch.wall_ns)
        elapsed = clock.now() - start
    return RunTimes.joined(batches)


def _run_batch(loaded: LoadedModel, phase: Phase, runs: int, elapsed: float) -> RunTimes:
    # No batch may pass a point at which `continues` would change its answer.
    if runs < phase.min_runs:
        last_run = phase.min_runs
        deadline = phase.max_time
    else:
        last_run = phase.max_runs
        deadline = min(phase.min_time, phase.max_time)
    count = min(last_run - runs, _BATCH_RUNS)
    return loaded.time_runs(count, min(deadline - elapsed, _BATCH_SECONDS))


def _run_singly(
    loaded: LoadedModel, phase: Phase, listeners: ListenerGroup, report: Callable[[float], None]
) -> RunTimes:
    samples: list[int] = []
    cpu_samples: list[int] = []
    elapsed = 0.0
    start = clock.now()
    while phase.continues(len(samples), elapsed):
        report(phase.share_done(len(samples), elapsed))
        listeners.notify("on_single_run_start", phase.run_type)
        wall_ns, cpu_ns = loaded.time_runs(1)
        samples += wall_ns.tolist()
        if cpu_ns is not None:
            cpu_samples += cpu_ns.tolist()
        listeners.notify("on_single_run_end")
        _pause(phase, len(samples), clock.now() - start)
        elapsed = clock.now() - start
    return RunTimes(np.array(samples, np.int64), np.array(cpu_samples) if cpu_samples else None)


def _pause(phase: Phase, runs: int, elapsed: float) -> None:
    # A loop that is behind its frequency catches up without sleeping.
    seconds = runs / phase.frequency - elapsed if phase.frequency > 0 else phase.delay
    if seconds > 0:
        clock.sleep(seconds)
