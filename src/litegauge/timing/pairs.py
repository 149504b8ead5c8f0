"""Time A and B in fresh pairs of processes that take short turns on the same CPUs."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from litegauge.errors import LitegaugeError, RunError
from litegauge.records import Host
from litegauge.session.progress import progress
from litegauge.session.target import Target
from litegauge.session.worker import Loaded, Worker
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.measure import weigh
from litegauge.timing.ratio import pair_log_ratio
from litegauge.timing.records import Memory

MIN_PAIRS, MAX_PAIRS = 4, 1000
_PAIR_SECONDS = 0.12  # Each process has a bias of its own, so more pairs beat longer ones.
_MIN_TURNS = 2
_BLOCK_NS = 2e6
_WARMUP = (500, 0.005)  # Most runs, most seconds.
# An idle thread pool spins for a while on the CPUs that the other side is about to use.
_THREADED_BLOCK_NS = 30e6
_LONG_RUN_NS = 50e6  # Beyond this, refilling the caches after a switch is lost in the run.


@dataclass
class Contestant:
    """One side, and what each of its processes measured."""

    name: str
    feed: Feed
    target: Target
    host: Host | None = None
    medians: list[float] = field(default_factory=list)
    memory: list[Memory | None] = field(default_factory=list)
    cut_short: bool = False
    undelegated: bool = False  # An external delegate was given, and took no op.

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Say in any error which side it came from."""
        try:
            yield
        except LitegaugeError as error:
            cause = self.feed.explain(error) if isinstance(error, RunError) else error
            raise type(error)(f"{self.name}: {cause.message}", cause.hint) from None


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
    threads = max(side.target.threads for side in sides)
    block_ns = _THREADED_BLOCK_NS if threads > 1 else _BLOCK_NS
    with ExitStack() as stack:
        workers = []
        for side in sides:
            with side.blamed():
                workers.append(stack.enter_context(Worker(side.target)))
        turns = [_Turns(s, w, threads, block_ns) for s, w in zip(sides, workers, strict=True)]
        end = time.perf_counter() + _PAIR_SECONDS
        while len(turns[0].blocks) < _MIN_TURNS or time.perf_counter() < end:
            for turn in chance.sample(turns, 2):
                turn.take()
        for turn in turns:
            turn.finish()
    return {turn.side.name: turn.blocks for turn in turns}


class _Turns:
    """One side's process, loaded and warm."""

    def __init__(self, side: Contestant, worker: Worker, cpus: int, block_ns: float) -> None:
        self.side = side
        self.blocks: list[float] = []  # The median of each.
        with side.blamed():
            worker.call("pin", "choosing its CPUs", count=cpus)
            self._loaded: Loaded = worker.load(side.feed.entry, side.feed.shapes, weigh=True)
            self._loaded.hold(side.feed.case(0))
            latency = max(int(self._loaded.time(*_WARMUP)[-1]), 1)
        self._runs = math.ceil(block_ns / latency)
        # The first runs of a block pay for the switch from the other process.
        self._lead = 0 if latency > _LONG_RUN_NS else max(1, self._runs // (2 if cpus > 1 else 8))

    def take(self) -> None:
        with self.side.blamed():
            samples = self._loaded.time(self._lead + self._runs, 1.0)
        self.blocks.append(stats.median(samples[min(self._lead, len(samples) - 1) :]))

    def finish(self) -> None:
        side, loaded = self.side, self._loaded
        with side.blamed():
            side.medians.append(stats.median(self.blocks))
            side.memory.append(weigh(loaded))
            side.host = side.host or loaded.worker.host()
            side.cut_short |= loaded.cut_short > 0
            side.undelegated = bool(side.target.delegate) and loaded.delegation.get("external") == 0
            loaded.worker.close()
