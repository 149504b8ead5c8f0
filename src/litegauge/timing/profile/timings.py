"""The times of a model's ops in every round, before they are summed up into rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Subgraph
from litegauge.results.records import Machine
from litegauge.timing import stats
from litegauge.timing.delegation import Delegation


@dataclass(frozen=True)
class GroupTimes:
    """The times of ops that were timed together: nearly always just one op."""

    indices: tuple[int, ...]
    as_run: Subgraph | None  # These ops with the shapes that they really had, if they were sliced.
    samples_ns: Array  # One for each round, less the call floor.


@dataclass(frozen=True)
class Timings:
    """The times of a model's ops, and of the whole model in the same rounds."""

    groups: list[GroupTimes]
    refused: dict[int, str]  # By op index: why an op that is not in `groups` has no time.
    run_once: set[int]  # The ops on constants that cost nothing. Their groups hold zeros.
    whole_ns: Array  # The whole model's time in each round, call floor included.
    floor_ns: float | None  # What a call from Python costs, if the times include one.
    delegation: Delegation
    machine: Machine
    cut_short: bool  # Whether a streaming op ended an invoke early.
    is_cpu_time: bool  # Whether the times leave out any wait for a CPU.
    cpu_share: float | None  # Of the time, if the CPU was shared.

    @cached_property
    def total_ns(self) -> float:
        """The whole model's median."""
        return stats.median(self.whole_ns)

    def median(self, group: GroupTimes) -> float:
        """A group's median, with every round scaled to the whole model's median speed.

        A shared machine switches between speeds, and plain medians would land on different ones.
        """
        if self.cut_short:  # Then the whole model's time does not tell the machine's speed.
            return stats.median(group.samples_ns)
        return stats.median(group.samples_ns / np.maximum(self.whole_ns, 1)) * self.total_ns
