"""Time pairs: A and B take short turns on the same CPUs, so that both meet the same noise."""

import math
import random
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from litegauge.session.protocol import RunTimes
from litegauge.timing import clock
from litegauge.timing.compare.live_side import LiveSide, naming_errors
from litegauge.timing.compare.ratio import pair_log_ratio
from litegauge.timing.compare.turn_timer import SideTimes, TurnTimer

_PAIR_SECONDS = 0.25  # Each process has a bias of its own, so more pairs beat longer ones.
# Most of that bias is where the model's memory happened to land. Loading it again, with the
# earlier copies still in place, draws it anew at a fraction of the cost of a process.
_MIN_TURNS_PER_LOAD = 2
_TIMING_OVER_LOADING = 3  # The turns after a load last this many times as long as it did.
_MAX_STRETCH = 8  # Of a pair on a shared CPU.

# A machine's speed changes within a millisecond, so the shortest turns cancel the most.
_STEADY_TURN_NS = 0.4e6
_TURN_NS = 2e6
# An idle thread pool spins for a while on the CPUs that the other side is about to use.
_THREADED_TURN_NS = 30e6
_MAX_TURN_SECONDS = 1.0
_BATCH_NS = 12e6  # Each side's turns in one request, if they share a process.
_MAX_BATCHED_TURN_SECONDS = 0.1
# The first runs of a turn pay for the switch from the other side, so a turn begins with extra
# runs: one for every so many of its own.
_RUNS_PER_LEAD_IN = 8
_THREADED_RUNS_PER_LEAD_IN = 2
_LONG_RUN_NS = 20e6  # From here on, refilling the caches after a switch is lost in the run.
_SIMILAR_SIZE = 0.1  # Two models within this share of each other refill the caches alike.
_ALIKE_FACTOR = 3  # Latencies within this of each other get turns of as many runs.


class Pair(NamedTuple):
    """What each side measured in one pair, and the logarithm of B's time over A's."""

    times: dict[LiveSide, SideTimes]
    log_ratio: float


class _Turn(NamedTuple):
    """The runs that one side makes before the other's."""

    timer: TurnTimer
    lead_in: int
    runs: int  # With the lead-in.


def can_share_process(a: LiveSide, b: LiveSide) -> bool:
    """Whether one process can hold both sides, and switch between them with no message."""
    return a.config == b.config and a.config.works_on_one_thread and not a.keeps_session


def time_pairs(sides: Sequence[LiveSide], wanted: int, chance: random.Random) -> list[Pair]:
    """Start two sessions together, and time one pair on them, or two if each can hold both sides.

    There are at most `wanted` pairs. The first side starts and loads first.
    """
    shares_process = can_share_process(*sides)
    is_steady = all(side.config.works_on_one_thread for side in sides)
    with ExitStack() as stack:
        sessions = {}
        for side in sides[:wanted] if shares_process else sides:
            with side.naming_errors():
                sessions[side] = side.acquire(stack)
        for side, session in sessions.items():
            with side.naming_errors():
                session.ready()
        if not shares_process:
            timers = [TurnTimer(side, sessions[side], is_steady, True) for side in sides]
            return [_PairTimer(timers, chance).time()]
        pairs = []
        for first, session in sessions.items():
            order = sides if first is sides[0] else sides[::-1]
            timers = [TurnTimer(side, session, is_steady, side is first) for side in order]
            pairs.append(_PairTimer(timers, chance).time())
        return pairs


class _PairTimer:
    """Lets two sides take turns, and then releases their sessions."""

    def __init__(self, timers: Sequence[TurnTimer], chance: random.Random) -> None:
        self._timers = timers
        self._chance = chance
        self._taken: list[tuple[str, float]] = []  # Each turn's side and time, in their order.
        self._configs = [timer.side.config for timer in timers]
        self._threads = max(config.threads for config in self._configs)
        first, second = timers
        self._shared = first.session if first.session is second.session else None

    def time(self) -> Pair:
        """Time the pair. In a shared process, only the first timer can measure memory."""
        for timer in self._timers:
            timer.pin(self._threads)
        end = self._now() + _PAIR_SECONDS
        if self._shared:
            self._timers[0].load()  # A process's first copy runs about 1% off, so it is not timed.
        order = self._chance.sample(self._timers, 2)
        self._load_and_take_turns(order)
        while self._now() < end:
            order = order[::-1]
            self._load_and_take_turns(order)
        times = {timer.side: timer.measured() for timer in self._timers}
        for timer in self._timers:
            with naming_errors("A or B") if self._shared else timer.side.naming_errors():
                timer.side.release(timer.session, timer.copies)
        return Pair(times, pair_log_ratio(self._taken))

    def _now(self) -> float:
        """The time, by CPU clock in a shared process: a crowded CPU then costs it no turns."""
        use = self._shared.cpu_use() if self._shared else None
        if use is None:
            return clock.now()
        return max(use.cpu_ns, use.wall_ns / _MAX_STRETCH) / 1e9

    def _load_and_take_turns(self, load_order: Sequence[TurnTimer]) -> None:
        start = self._now()
        for timer in load_order:
            timer.load()
        loaded = self._now()
        end = loaded + min(_TIMING_OVER_LOADING * (loaded - start), _PAIR_SECONDS)
        turns = [self._turn_of(timer) for timer in self._timers]
        longest_ns = max(turn.runs * turn.timer.latency_ns for turn in turns)
        batch = math.ceil(_BATCH_NS / longest_ns) if self._shared else 1
        taken = 0
        while taken < _MIN_TURNS_PER_LOAD or self._now() < end:
            self._take(self._chance.sample(turns, 2) * batch)
            taken += batch

    def _turn_of(self, timer: TurnTimer) -> _Turn:
        # The quickest of more runs is quicker, so close rivals must make as many.
        slowest_ns = max(each.latency_ns for each in self._timers)
        is_close = slowest_ns <= _ALIKE_FACTOR * timer.latency_ns
        latency_ns = slowest_ns if is_close else timer.latency_ns
        if self._threads > 1:
            runs = math.ceil(_THREADED_TURN_NS / latency_ns)
            lead_in = runs // _THREADED_RUNS_PER_LEAD_IN
        else:
            may_wait = any(config.may_wait for config in self._configs)
            runs = math.ceil((_TURN_NS if may_wait else _STEADY_TURN_NS) / latency_ns)
            lead_in = runs // _RUNS_PER_LEAD_IN
        if latency_ns >= _LONG_RUN_NS or (runs == 1 and self._switches_cost_alike()):
            return _Turn(timer, 0, runs)
        lead_in = max(1, lead_in)
        return _Turn(timer, lead_in, lead_in + runs)

    def _switches_cost_alike(self) -> bool:
        """Whether single runs can alternate, which resolves more than a lead-in would correct."""
        a_bytes, b_bytes = (len(timer.side.feed.entry.model.data) for timer in self._timers)
        return self._shared is not None and math.isclose(a_bytes, b_bytes, rel_tol=_SIMILAR_SIZE)

    def _take(self, turns: Sequence[_Turn]) -> None:
        if self._shared is None:
            for turn in turns:
                with turn.timer.side.naming_errors():
                    self._count(turn, turn.timer.copies[-1].time_runs(turn.runs, _MAX_TURN_SECONDS))
            return
        models = [turn.timer.copies[-1] for turn in turns]
        counts = [turn.runs for turn in turns]
        with naming_errors("A or B"):
            all_times = self._shared.time_in_turn(models, counts, _MAX_BATCHED_TURN_SECONDS)
        for turn, times in zip(turns, all_times, strict=True):
            self._count(turn, times)

    def _count(self, turn: _Turn, times: RunTimes) -> None:
        time_ns = turn.timer.add_turn(times, turn.lead_in)
        self._taken.append((turn.timer.side.name, time_ns))
