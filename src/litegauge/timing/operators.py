"""Time each op as a slice, in rounds that take turns with the whole model."""

import time
from dataclasses import dataclass

import numpy as np

from litegauge.errors import RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.slices import Slice
from litegauge.records import Host, Notice
from litegauge.session.parts import Parts
from litegauge.session.progress import progress
from litegauge.session.target import Target
from litegauge.session.worker import Loaded, Worker
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.checks import contention
from litegauge.timing.measure import delegation
from litegauge.timing.records import Delegation

MAX_SAMPLES = 10_000_000  # Rounds times ops.
_MAX_POOLED_THREADS = 4096  # Each slice has a thread pool of its own.
_MAX_CRASHES = 8
_MIN_ROUNDS, _ENOUGH_ROUNDS = 5, 1000
# A visit is (most runs, most seconds), and its later half counts. One run lets the processor's
# predictors forget the last slice; with threads, the last slice's pool must also stop spinning.
_VISIT, _THREADED_VISIT = (2, 0.002), (10_000, 0.01)


@dataclass(frozen=True)
class Timed:
    """Ops that were timed together: nearly always one. The call floor is subtracted."""

    indices: tuple[int, ...]
    slice: Slice
    samples: Array  # Nanoseconds in each round.


@dataclass(frozen=True)
class Timings:
    parts: list[Timed]
    refused: dict[int, str]  # Why each other op has no time.
    whole: Array  # The whole model's nanoseconds in each round, call floor included.
    floor: float
    delegation: Delegation
    host: Host
    cut_short: bool  # Whether a streaming op ended an invoke early.
    contention: list[Notice]


def time_operators(
    feed: Feed, target: Target, runs: int | None = None, min_time: float = 1.0
) -> Timings:
    """Make exactly `runs` rounds, or else as many as take `min_time` seconds."""
    count = len(feed.entry.subgraph.operators)
    _check(target, count, runs)
    refused: dict[int, str] = {}
    crashes = 0
    while True:
        known = len(refused)
        with Worker(target) as worker:
            whole = worker.load(feed.entry, feed.shapes)
            whole.hold(inputs := feed.case(0))
            try:
                whole.time(3, 0.01)
            except RunError as error:
                raise feed.explain(error) from None
            try:
                parts = Parts(whole, feed.shapes, inputs, refused)
            except RunError:
                # A slice took the worker down: go on without that op, in another.
                if len(refused) == known or (crashes := crashes + 1) > _MAX_CRASHES:
                    raise
                continue
            before = worker.cpu_ns()
            rounds, timed_ns = _rounds(parts, whole, runs, min_time, MAX_SAMPLES // max(count, 1))
            shared = list(contention(target, worker.cpu_ns() - before, timed_ns))
            host = worker.host()
        *each, empty, total = rounds.T
        floor = stats.median(empty)
        timed = [
            Timed(part.indices, part.slice, np.maximum(samples - floor, 0))
            for part, samples in zip(parts.parts, each, strict=True)
        ]
        is_cut = whole.cut_short > 0
        return Timings(timed, refused, total, floor, delegation(whole), host, is_cut, shared)


def _check(target: Target, count: int, runs: int | None) -> None:
    if target.accelerator != "cpu":
        raise UsageError(
            f"ops cannot be timed on the {target.accelerator.upper()}: alone, each would mostly "
            "measure its own transfers",
            "Use bench for the whole model, or profile a CPU backend.",
        )
    most = MAX_SAMPLES // max(count, 1)
    if runs is not None and not (type(runs) is int and 1 <= runs <= most):
        raise UsageError(f"--runs must be from 1 to {most:,} for this model, not {runs!r}")
    if target.threads > 1 and count * target.threads > _MAX_POOLED_THREADS:
        raise UsageError(
            f"{count:,} ops on {target.threads} threads each are over the limit of "
            f"{_MAX_POOLED_THREADS:,} threads in a profile",
            "Lower --threads.",
        )


def _rounds(
    parts: Parts, whole: Loaded, runs: int | None, min_time: float, most: int
) -> tuple[Array, int]:
    """A row for each round, and the time of all the runs that were made.

    The columns are the parts, the empty model and the whole one.
    """
    visit = _THREADED_VISIT if whole.worker.target.threads > 1 else _VISIT
    least, most = (runs, runs) if runs else (_MIN_ROUNDS, min(most, _ENOUGH_ROUNDS))
    rows: list[Array] = []
    start, elapsed, timed_ns = time.perf_counter(), 0.0, 0
    while len(rows) < least or (len(rows) < most and elapsed < min_time):
        share = len(rows) / least if runs or not min_time else elapsed / min_time
        progress("Timing the ops", min(share, len(rows) / least), 1)
        visits = parts.sweep(*visit, whole=True)
        timed_ns += int(np.concatenate(visits).sum())
        rows.append(
            np.array([v[-1] if len(v) < 3 else stats.median(v[len(v) // 2 :]) for v in visits])
        )
        elapsed = time.perf_counter() - start
    return np.array(rows, float), timed_ns
