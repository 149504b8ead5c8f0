"""One side during one pair: its copies of the model, and the times of its turns."""

import statistics
from dataclasses import dataclass

from litegauge.results.records import Machine
from litegauge.session.protocol import CpuUse, LoadedModel, RunTimes, Session
from litegauge.timing import stats
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.contention import cpu_use_since
from litegauge.timing.delegation import has_idle_delegate
from litegauge.timing.memory import Memory, memory_of

_WARMUP_RUNS = 100
_WARMUP_SECONDS = 0.001


@dataclass(frozen=True)
class SideTimes:
    """What one side measured in one pair."""

    median_ns: float  # The median of the turns' medians.
    memory: Memory | None
    machine: Machine
    cut_short: bool  # Whether a streaming op ended a run early.
    has_idle_delegate: bool
    arena_used_bytes: int | None = None
    is_cpu_time: bool = False  # Whether the times leave out any wait for a CPU.
    cpu_use: CpuUse | None = None


class TurnTimer:
    """Loads one side's model in a session, and keeps the times of its turns.

    Args:
        side: A or B.
        session: Where it runs.
        is_steady: Whether both sides would take the same time in every undisturbed run.
        measures_memory: Whether its first load is the first in the session.
    """

    def __init__(
        self, side: LiveSide, session: Session, is_steady: bool, measures_memory: bool
    ) -> None:
        self.side = side
        self.session = session
        self.copies: list[LoadedModel] = []  # A turn runs the newest.
        self.latency_ns = 0  # A rough figure, to size the turns by.
        self._is_steady = is_steady
        self._measures_memory = measures_memory
        self._memory: Memory | None = None
        self._medians_ns: list[float] = []
        self._is_cpu_time = False
        self._use_before: CpuUse | None = None

    def pin(self, cpus: int) -> None:
        """Keep the runtime on the same CPUs as the other side's, unless it is on a device."""
        if not self.side.config.capabilities.has_own_clock:
            with self.side.naming_errors():
                self.session.pin_cpus(cpus)
                self._use_before = self.session.cpu_use()

    def load(self) -> None:
        """Load and warm up another copy of the model."""
        if self.side.keeps_session and self.copies:
            return  # There, one load is the whole unit.
        measures_memory = self._measures_memory and not self.copies
        feed = self.side.feed
        with self.side.naming_errors():
            loaded = self.session.load(feed.entry, feed.shapes, measure_memory=measures_memory)
            self.copies.append(loaded)
            loaded.set_inputs(self.side.inputs)
            warmup_ns = loaded.time_runs(_WARMUP_RUNS, _WARMUP_SECONDS).own_ns
            self.latency_ns = max(int(warmup_ns[-1]), 1)
            if measures_memory:
                self._memory = memory_of(loaded)

    def add_turn(self, times: RunTimes, lead_in: int) -> float:
        """Count a turn, and return the time of a run in it as it counts in the ratio.

        The first `lead_in` runs paid for the switch from the other side.
        """
        self._is_cpu_time = self._is_steady and times.cpu_ns is not None
        samples = times.own_ns if self._is_steady else times.wall_ns
        first_counted = min(lead_in, len(samples) - 1)
        # Plain lists are far quicker than numpy for so few values.
        median = statistics.median(samples[first_counted:].tolist())
        self._medians_ns.append(median)
        # Other programs only ever add time, so a fast run says most about a steady kernel. With
        # threads or an accelerator, the spread is the runtime's own and has to count.
        lower_quartile: float = sorted(samples.tolist())[(len(samples) - 1) // 4]
        return lower_quartile if self._is_steady else float(median)

    def measured(self) -> SideTimes:
        """Sum up the turns. The session must still be open."""
        with self.side.naming_errors():
            use = cpu_use_since(self.session, self._use_before)
            machine = self.side.machine(self.session)
        first = self.copies[0]
        return SideTimes(
            median_ns=stats.median(self._medians_ns),
            memory=self._memory,
            machine=machine,
            cut_short=any(copy.cut_short for copy in self.copies),
            has_idle_delegate=has_idle_delegate(first),
            arena_used_bytes=first.used_bytes,
            is_cpu_time=self._is_cpu_time,
            cpu_use=use,
        )
