"""Time each op as a slice, in rounds that take turns with the whole model."""

import math
import time
from dataclasses import dataclass

import numpy as np

from litegauge.errors import RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.slices import Slice
from litegauge.progress import progress
from litegauge.results.records import Machine, Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.contention import contention
from litegauge.timing.delegation import Delegation, delegation

MAX_SAMPLES = 10_000_000  # Rounds times ops.
_MAX_POOLED_THREADS = 4096  # Each slice has a thread pool of its own.
_MAX_CRASHES = 8
# An op can be some percent slower in one process than in the next, by where its memory lands.
_PROCESSES = 5
_MIN_ROUNDS, _ENOUGH_ROUNDS = 5, 200  # In each process.
# A visit is (most runs, most seconds), and its later half counts. One run lets the processor's
# predictors forget the last slice; with threads, the last slice's pool must also stop spinning.
_VISIT, _THREADED_VISIT = (2, 0.002), (10_000, 0.01)
# For some milliseconds after a request, the parent's core is not yet idle and slows its sibling.
# With one round to a request, that would always fall on the first ops.
_BATCH_SECONDS, _BATCH_VISITS = 0.05, 2000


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
    host: Machine
    cut_short: bool  # Whether a streaming op ended an invoke early.
    contention: list[Notice]

    def median(self, part: Timed) -> float:
        """A part's median, with every round scaled to the whole model's median speed.

        A shared machine switches between speeds, and plain medians would land on different ones.
        """
        if self.cut_short:  # Then the whole model's time does not tell the machine's speed.
            return stats.median(part.samples)
        return stats.median(part.samples / np.maximum(self.whole, 1)) * stats.median(self.whole)


def time_operators(
    feed: Feed, config: RuntimeConfig, runs: int | None = None, min_time: float = 1.0
) -> Timings:
    """Make exactly `runs` rounds in one process, or else `min_time` seconds of them in several."""
    count = len(feed.entry.subgraph.operators)
    _check(config, count, runs)
    refused: dict[int, str] = {}
    passes: list[_Pass] = []
    crashes, seconds = 0, 0.0
    while not passes or not (runs or seconds >= min_time or len(passes) == _PROCESSES):
        known = len(refused)
        try:
            passes.append(_Pass(feed, config, refused, runs, min_time))
        except RunError:
            # If a slice took the worker down, go on without that op, in another.
            if len(refused) == known or (crashes := crashes + 1) > _MAX_CRASHES:
                raise
        seconds = sum(each.seconds for each in passes)
    timed = [
        Timed(part.indices, part.slice, np.concatenate([each.net[part.indices] for each in passes]))
        for part in passes[-1].parts
    ]
    cpu_ns, timed_ns = sum(each.cpu_ns for each in passes), sum(each.timed_ns for each in passes)
    return Timings(
        parts=timed,
        refused=refused,
        whole=np.concatenate([each.whole for each in passes]),
        floor=stats.median([each.floor for each in passes]),
        delegation=passes[0].delegation,
        host=passes[0].host,
        cut_short=passes[0].cut_short,
        contention=list(contention(config, cpu_ns, timed_ns)),
    )


class _Pass:
    """The rounds of one fresh process."""

    def __init__(
        self,
        feed: Feed,
        config: RuntimeConfig,
        refused: dict[int, str],
        runs: int | None,
        min_time: float,
    ) -> None:
        start = time.perf_counter()
        with open_session(config) as session:
            whole = session.load(feed.entry, feed.shapes)
            whole.set_inputs(inputs := feed.case(0))
            try:
                whole.time(3, 0.01)
            except RunError as error:
                raise feed.explain(error) from None
            parts = SliceTimer(whole, feed.shapes)
            try:
                parts.load(inputs, skip=refused)
            finally:
                refused.update(parts.failures)
            # Where setting up takes longer than the timing, one process has to do.
            is_only = time.perf_counter() - start > min_time
            before, start = (session.cpu_ns() or 0), time.perf_counter()
            share = min_time if is_only else min_time / _PROCESSES
            *columns, empty, self.whole = self._rounds(parts, config, runs, share).T
            self.seconds = max(time.perf_counter() - start, share)
            self.cpu_ns, self.host = (session.cpu_ns() or 0) - before, session.machine()
        self.parts, self.floor = parts.slices, stats.median(empty)
        self.delegation, self.cut_short = delegation(whole), whole.cut_short > 0
        self.net = {
            part.indices: np.maximum(samples - self.floor, 0)
            for part, samples in zip(parts.slices, columns, strict=True)
        }

    def _rounds(
        self, parts: SliceTimer, config: RuntimeConfig, runs: int | None, seconds: float
    ) -> Array:
        """A row for each round. Its columns are the parts, the empty model and the whole one."""
        visit = _THREADED_VISIT if config.threads > 1 else _VISIT
        least, most = (runs, runs) if runs else (_MIN_ROUNDS, _ENOUGH_ROUNDS)
        rows: list[Array] = []
        start, elapsed, self.timed_ns = time.perf_counter(), 0.0, 0
        while len(rows) < least or (len(rows) < most and elapsed < seconds):
            share = elapsed / seconds if seconds and not runs else 1
            progress("Timing the ops", min(share, len(rows) / least), 1)
            wanted = math.ceil(_BATCH_SECONDS * len(rows) / elapsed) if rows else 1
            rounds = min(
                wanted, most - len(rows), math.ceil(_BATCH_VISITS / (len(parts.slices) + 2))
            )
            visits = parts.time(*visit, with_whole=True, rounds=rounds)
            self.timed_ns += int(np.concatenate(visits).sum())
            later = [v[-1] if len(v) < 3 else stats.median(v[len(v) // 2 :]) for v in visits]
            rows += list(np.array(later, float).reshape(rounds, -1))
            elapsed = time.perf_counter() - start
        return np.array(rows)


def _check(config: RuntimeConfig, count: int, runs: int | None) -> None:
    if config.accelerator != "cpu":
        raise UsageError(
            f"ops cannot be timed on the {config.accelerator.upper()}: alone, each would mostly "
            "measure its own transfers",
            "Use bench for the whole model, or profile a CPU backend.",
        )
    most = MAX_SAMPLES // max(count, 1)
    if runs is not None and not (type(runs) is int and 1 <= runs <= most):
        raise UsageError(f"--runs must be from 1 to {most:,} for this model, not {runs!r}")
    if config.threads > 1 and count * config.threads > _MAX_POOLED_THREADS:
        raise UsageError(
            f"{count:,} ops on {config.threads} threads each are over the limit of "
            f"{_MAX_POOLED_THREADS:,} threads in a profile",
            "Lower --threads.",
        )
