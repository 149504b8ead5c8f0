"""The one timing loop: when another run starts, and what happens between runs."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.session.protocol import LoadedModel
from litegauge.timing.bench.listeners import Audience, RunType

MAX_RUNS = 10_000_000
# A batch is short, so that progress shows, a hang is noticed, and samples do not swell the worker.
_BATCH_RUNS = 8192
_BATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Phase:
    """Run until both minimums are met, or either maximum is. Times are wall-clock seconds."""

    run_type: RunType
    min_runs: int
    min_time: float = 0.0
    max_time: float = math.inf
    max_runs: int = MAX_RUNS
    delay: float = 0.0  # Slept after each run.
    frequency: float = 0.0  # Runs a second. It wins over `delay`.

    def continues(self, runs: int, elapsed: float) -> bool:
        wanted = runs < self.min_runs or elapsed < self.min_time
        return wanted and runs < self.max_runs and elapsed <= self.max_time

    def share_done(self, runs: int, elapsed: float) -> float:
        by_runs = runs / self.min_runs if self.min_runs else 1.0
        by_time = elapsed / self.min_time if self.min_time > 0 else 1.0
        return min(by_runs, by_time, 1.0)


def batched(phase: Phase, audience: Audience) -> bool:
    return not (audience.follows_runs or phase.delay > 0 or phase.frequency > 0)


def run_phase(
    loaded: LoadedModel,
    phase: Phase,
    audience: Audience,
    report: Callable[[float], None] = lambda share: None,
) -> Array:
    """The nanoseconds of each run. The worker holds the clock; this only schedules."""
    batches = [np.empty(0, np.int64)]
    singles: list[int] = []
    in_batches = batched(phase, audience)
    start, runs, elapsed = time.perf_counter(), 0, 0.0
    while phase.continues(runs, elapsed):
        report(phase.share_done(runs, elapsed))
        if in_batches:
            # No batch may pass a point at which `continues` would change its answer.
            short = runs < phase.min_runs
            count = (phase.min_runs if short else phase.max_runs) - runs
            until = phase.max_time if short else min(phase.min_time, phase.max_time)
            seconds = min(until - elapsed, _BATCH_SECONDS)
            batches.append(loaded.time(min(count, _BATCH_RUNS), seconds))
            runs += len(batches[-1])
        else:
            audience.tell("on_single_run_start", phase.run_type)
            singles.append(int(loaded.time(1)[0]))
            audience.tell("on_single_run_end")
            runs += 1
            _pause(phase, runs, time.perf_counter() - start)
        elapsed = time.perf_counter() - start
    return np.concatenate([*batches, np.array(singles, np.int64)])


def _pause(phase: Phase, runs: int, elapsed: float) -> None:
    # A loop that is behind its frequency catches up without sleeping.
    seconds = runs / phase.frequency - elapsed if phase.frequency > 0 else phase.delay
    if seconds > 0:
        time.sleep(seconds)
