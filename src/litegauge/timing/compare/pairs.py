"""Time A and B in fresh pairs of processes that take short turns on the same CPUs."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from litegauge.errors import LitegaugeError, RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.progress import progress
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Session
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.compare.ratio import pair_log_ratio
from litegauge.timing.memory import Memory, memory_of

MIN_PAIRS, MAX_PAIRS = 4, 1000
_PAIR_SECONDS = 0.3  # Each process has a bias of its own, so more pairs beat longer ones.
# Most of that bias is where the model's memory happened to land. Loading it again, with the
# earlier copies still in place, draws it anew at a fraction of the cost of a process.
_TURNS_PER_LOAD = 2
_TIMING_OVER_LOADING = 3
_BLOCK_NS = 2e6
_WARMUP = (100, 0.001)  # Most runs, most seconds.
# An idle thread pool spins for a while on the CPUs that the other side is about to use.
_THREADED_BLOCK_NS = 30e6
_LONG_RUN_NS = 20e6  # Beyond this, refilling the caches after a switch is lost in the run.


@dataclass
class Contestant:
    """One side, and what each of its processes measured."""

    name: str
    feed: Feed
    config: RuntimeConfig
    host: Machine | None = None
    medians: list[float] = field(default_factory=list)
    memory: list[Memory | None] = field(default_factory=list)
    cut_short: bool = False
    undelegated: bool = False  # An external delegate was given, and took no op.

    @cached_property
    def inputs(self) -> list[Array]:
        return self.feed.case(0)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Say in any error which side it came from."""
        try:
            yield
        except LitegaugeError as error:
            cause = self.feed.explain(error) if isinstance(error, RunError) else error
            raise reworded(cause, f"{self.name}: {cause.message}") from None


def pairs(sides: Sequence[Contestant], count: int | None, seconds: float) -> Iterator[float]:
    """Each pair's log ratio: exactly `count`, or else as many as end within `seconds`."""
    start = time.perf_counter()
    for number in range(count or MAX_PAIRS):
        elapsed = time.perf_counter() - start
        if not count and number >= MIN_PAIRS and elapsed * (number + 1) / number > seconds:
            return
        progress("Comparing", *((number, count) if count else (elapsed, seconds)))
        # Neither side may always be the first to start, load or run.
        blocks = _pair(sides[:: 1 if number % 2 else -1], random.Random(number))
        yield pair_log_ratio(*(blocks[side.name] for side in sides))


def _pair(sides: Sequence[Contestant], chance: random.Random) -> dict[str, list[float]]:
    threads = max(side.config.threads for side in sides)
    is_steady = threads == 1 and not any(side.config.may_wait for side in sides)
    with ExitStack() as stack:
        sessions = []
        for side in sides:
            with side.blamed():
                sessions.append(stack.enter_context(open_session(side.config)))
        turns = [_Turns(s, w, threads, is_steady) for s, w in zip(sides, sessions, strict=True)]
        end = time.perf_counter() + _PAIR_SECONDS
        while not turns[0].blocks or time.perf_counter() < end:
            start = time.perf_counter()
            for turn in chance.sample(turns, 2):
                turn.load()
            now, taken = time.perf_counter(), 0
            enough = now + min(_TIMING_OVER_LOADING * (now - start), _PAIR_SECONDS)
            while (taken := taken + 1) <= _TURNS_PER_LOAD or time.perf_counter() < enough:
                for turn in chance.sample(turns, 2):
                    turn.take()
        for turn in turns:
            turn.finish()
    return {turn.side.name: turn.blocks for turn in turns}


class _Turns:
    """One side's process."""

    def __init__(self, side: Contestant, session: Session, cpus: int, is_steady: bool) -> None:
        self._is_steady = is_steady
        self.side, self._session, self._is_threaded = side, session, cpus > 1
        self._copies: list[LoadedModel] = []
        self._latency = 0
        self._medians: list[float] = []
        self.blocks: list[float] = []  # What each counts as in the ratio.
        with side.blamed():
            session.pin_cpus(cpus)

    def load(self) -> None:
        side, is_first = self.side, not self._copies
        with side.blamed():
            self._copies.append(
                self._session.load(side.feed.entry, side.feed.shapes, measure_memory=is_first)
            )
            self._copies[-1].set_inputs(side.inputs)
            self._latency = max(int(self._copies[-1].time(*_WARMUP)[-1]), 1)
            if is_first:
                side.memory.append(memory_of(self._copies[0]))

    def take(self) -> None:
        block_ns = _THREADED_BLOCK_NS if self._is_threaded else _BLOCK_NS
        runs = math.ceil(block_ns / self._latency)
        # The first runs of a block pay for the switch from the other process.
        lead = max(1, runs // (2 if self._is_threaded else 8)) * (self._latency < _LONG_RUN_NS)
        with self.side.blamed():
            samples = self._copies[-1].time(lead + runs, 1.0)
        self._medians.append(stats.median(samples[min(lead, len(samples) - 1) :]))
        # Other programs only ever add time, so a fast run says most about a steady kernel. With
        # threads or an accelerator, the spread is the runtime's own and has to count.
        quartile = float(np.sort(samples)[(len(samples) - 1) // 4])
        self.blocks.append(quartile if self._is_steady else self._medians[-1])

    def finish(self) -> None:
        side, first = self.side, self._copies[0]
        with side.blamed():
            side.medians.append(stats.median(self._medians))
            side.host = side.host or self._session.machine()
            side.cut_short |= first.cut_short > 0
            side.undelegated = bool(side.config.delegate) and first.partitioning.external == 0
            self._session.close()
