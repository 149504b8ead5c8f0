"""Time one pair: A and B take short turns on the same CPUs, so that both meet the same noise."""

import math
import random
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from litegauge.results.records import Machine
from litegauge.session.protocol import CpuUse, LoadedModel, Session
from litegauge.timing import clock, stats
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.contention import cpu_use_since
from litegauge.timing.delegation import has_idle_delegate
from litegauge.timing.memory import Memory, memory_of

_PAIR_SECONDS = 0.3  # Each process has a bias of its own, so more pairs beat longer ones.
# Most of that bias is where the model's memory happened to land. Loading it again, with the
# earlier copies still in place, draws it anew at a fraction of the cost of a process.
_MIN_TURNS_PER_LOAD = 2
_TIMING_OVER_LOADING = 3  # The turns after a load last this many times as long as it did.
_WARMUP_RUNS = 100
_WARMUP_SECONDS = 0.001

_TURN_NS = 2e6
# An idle thread pool spins for a while on the CPUs that the other side is about to use.
_THREADED_TURN_NS = 30e6
_MAX_TURN_SECONDS = 1.0
# The first runs of a turn pay for the switch from the other process, so a turn begins with extra
# runs: one for every so many of its own.
_RUNS_PER_LEAD_IN = 8
_THREADED_RUNS_PER_LEAD_IN = 2
_LONG_RUN_NS = 20e6  # From here on, refilling the caches after a switch is lost in the run.


@dataclass(frozen=True)
class SideTimes:
    """What one side measured in one pair."""

    turns_ns: list[float]  # For each turn, the time of a run as it counts in the ratio.
    median_ns: float  # The median of the turns' medians.
    memory: Memory | None
    machine: Machine
    cut_short: bool  # Whether a streaming op ended a run early.
    has_idle_delegate: bool
    arena_used_bytes: int | None = None
    is_cpu_time: bool = False  # Whether the times leave out any wait for a CPU.
    cpu_use: CpuUse | None = None


def time_pair(sides: Sequence[LiveSide], chance: random.Random) -> dict[LiveSide, SideTimes]:
    """Start the two sides in the order given, and let them take turns in a random order."""
    threads = max(side.config.threads for side in sides)
    is_steady = all(side.config.works_on_one_thread for side in sides)
    with ExitStack() as stack:
        timers = []
        for side in sides:
            with side.naming_errors():
                timers.append(_TurnTimer(side, side.acquire(stack), threads, is_steady))
        for timer in timers:
            timer.pin()
        end = clock.now() + _PAIR_SECONDS
        _load_and_take_turns(timers, chance)
        while clock.now() < end:
            _load_and_take_turns(timers, chance)
        return {timer.side: timer.finish() for timer in timers}


def _load_and_take_turns(timers: Sequence["_TurnTimer"], chance: random.Random) -> None:
    start = clock.now()
    for timer in chance.sample(timers, len(timers)):
        timer.load()
    loaded = clock.now()
    end = loaded + min(_TIMING_OVER_LOADING * (loaded - start), _PAIR_SECONDS)
    turns = 0
    while turns < _MIN_TURNS_PER_LOAD or clock.now() < end:
        for timer in chance.sample(timers, len(timers)):
            timer.take_turn()
        turns += 1


class _TurnTimer:
    """One side's session during one pair.

    Args:
        side: A or B.
        session: Where it runs.
        threads: The larger thread count of the two sides.
        is_steady: Whether both sides would take the same time in every undisturbed run.
    """

    def __init__(self, side: LiveSide, session: Session, threads: int, is_steady: bool) -> None:
        self.side = side
        self._session = session
        self._threads = threads
        self._is_steady = is_steady
        self._copies: list[LoadedModel] = []
        self._latency_ns = 0  # A rough figure, to size the turns by.
        self._memory: Memory | None = None
        self._medians_ns: list[float] = []
        self._turns_ns: list[float] = []
        self._is_cpu_time = False
        self._use_before: CpuUse | None = None

    def pin(self) -> None:
        """Keep the runtime on the same CPUs as the other side's, unless it is on a device."""
        if not self.side.config.capabilities.has_own_clock:
            with self.side.naming_errors():
                self._session.pin_cpus(self._threads)
                self._use_before = self._session.cpu_use()

    def load(self) -> None:
        """Load and warm up another copy of the model, which the next turns run."""
        is_first = not self._copies
        if self.side.keeps_session and not is_first:
            return  # There, one load is the whole unit.
        feed = self.side.feed
        with self.side.naming_errors():
            loaded = self._session.load(feed.entry, feed.shapes, measure_memory=is_first)
            self._copies.append(loaded)
            loaded.set_inputs(self.side.inputs)
            warmup_ns = loaded.time_runs(_WARMUP_RUNS, _WARMUP_SECONDS).own_ns
            self._latency_ns = max(int(warmup_ns[-1]), 1)
            if is_first:
                self._memory = memory_of(loaded)

    def take_turn(self) -> None:
        """Run the newest copy for the length of one turn."""
        turn_ns = _THREADED_TURN_NS if self._threads > 1 else _TURN_NS
        runs = math.ceil(turn_ns / self._latency_ns)
        lead_in = self._lead_in(runs)
        with self.side.naming_errors():
            times = self._copies[-1].time_runs(lead_in + runs, _MAX_TURN_SECONDS)
        self._is_cpu_time = self._is_steady and times.cpu_ns is not None
        samples = times.own_ns if self._is_steady else times.wall_ns
        first_counted = min(lead_in, len(samples) - 1)
        median = stats.median(samples[first_counted:])
        self._medians_ns.append(median)
        # Other programs only ever add time, so a fast run says most about a steady kernel. With
        # threads or an accelerator, the spread is the runtime's own and has to count.
        lower_quartile = float(np.sort(samples)[(len(samples) - 1) // 4])
        self._turns_ns.append(lower_quartile if self._is_steady else median)

    def _lead_in(self, runs: int) -> int:
        if self._latency_ns >= _LONG_RUN_NS:
            return 0
        runs_per_lead_in = _THREADED_RUNS_PER_LEAD_IN if self._threads > 1 else _RUNS_PER_LEAD_IN
        return max(1, runs // runs_per_lead_in)

    def finish(self) -> SideTimes:
        """Release the session, and return what it measured."""
        with self.side.naming_errors():
            use = cpu_use_since(self._session, self._use_before)
            machine = self.side.machine(self._session)
            self.side.release(self._session, self._copies)
        first = self._copies[0]
        return SideTimes(
            turns_ns=self._turns_ns,
            median_ns=stats.median(self._medians_ns),
            memory=self._memory,
            machine=machine,
            cut_short=first.cut_short > 0,
            has_idle_delegate=has_idle_delegate(first),
            arena_used_bytes=first.used_bytes,
            is_cpu_time=self._is_cpu_time,
            cpu_use=use,
        )
