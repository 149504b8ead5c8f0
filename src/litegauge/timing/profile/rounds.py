"""Time rounds in one session. A round gives one time for each op, and one for the whole model.

There are two ways to make a round: run a slice of each op, or ask the runtime's own profiler.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Subgraph
from litegauge.progress import progress
from litegauge.session.protocol import LoadedModel
from litegauge.session.slice_timing import SliceTimer
from litegauge.timing import clock, stats

_MIN_ROUNDS = 5
_ENOUGH_ROUNDS = 200
# A batch is the rounds of one request. For some milliseconds after a request, this process's core
# is not yet idle and slows its sibling. With one round to a batch, that would always fall on the
# first ops.
_BATCH_SECONDS = 0.05
_BATCH_TURNS = 2000


class _TurnLength(NamedTuple):
    """A turn is the runs of one model in one round. It ends at either of these limits."""

    runs: int
    seconds: float


# Only the later half of a turn counts. One run lets the processor's predictors forget the last
# slice; with threads, the last slice's pool must also stop spinning.
_TURN = _TurnLength(runs=2, seconds=0.002)
_THREADED_TURN = _TurnLength(runs=10_000, seconds=0.01)


class OpGroup(NamedTuple):
    """Ops that are timed together: nearly always just one."""

    indices: tuple[int, ...]
    as_run: Subgraph | None  # These ops with the shapes that they really had, if they were sliced.


class Rounds(NamedTuple):
    """The nanoseconds of some rounds. Each array has an element, or a row, for each round."""

    groups_ns: Array  # A column for each op group.
    whole_ns: Array
    empty_ns: Array | None  # Of the model with no ops, if the times include a call from Python.
    is_cpu_time: bool = False  # Whether the times leave out any wait for a CPU.


class RoundTimer(Protocol):
    """One way to make rounds."""

    groups: list[OpGroup]
    run_once: set[int]  # The indices of the ops that are in no group, since they cost nothing.

    def time(self, count: int) -> Rounds:
        """Make this many rounds."""


class SliceRounds:
    """Rounds in which the slices, the model with no ops and the whole model each take a turn."""

    def __init__(self, slices: SliceTimer, whole: LoadedModel) -> None:
        config = whole.session.config
        self.groups = [OpGroup(each.indices, each.slice.entry.subgraph) for each in slices.slices]
        self.run_once = slices.run_once
        self._slices = slices
        self._turn = _THREADED_TURN if config.threads > 1 else _TURN
        self._has_call_floor = not config.capabilities.has_own_clock

    def time(self, count: int) -> Rounds:
        """Make this many rounds, in one request."""
        turns = self._slices.time(
            self._turn.runs, self._turn.seconds, with_whole=True, rounds=count
        )
        table = np.array([_later_half(turn.own_ns) for turn in turns], float).reshape(count, -1)
        return Rounds(
            groups_ns=table[:, :-2],
            empty_ns=table[:, -2] if self._has_call_floor else None,
            whole_ns=table[:, -1],
            is_cpu_time=turns[0].cpu_ns is not None,
        )


def _later_half(samples: Array) -> float:
    """The median of the later half of a turn's runs."""
    if len(samples) <= 2:  # The usual case, which this makes quick.
        return float(samples[-1])
    return stats.median(samples[len(samples) // 2 :])


class NativeRounds:
    """Rounds that are each one invoke of the whole model, in which the runtime times every op."""

    def __init__(self, whole: LoadedModel) -> None:
        op_count = len(whole.entry.subgraph.operators)
        self.groups = [OpGroup((index,), as_run=None) for index in range(op_count)]
        self.run_once: set[int] = set()
        self._whole = whole

    def time(self, count: int) -> Rounds:
        """Make this many rounds."""
        whole_ns = np.empty(count)
        groups_ns = np.empty((count, len(self.groups)))
        for number in range(count):
            whole_ns[number], groups_ns[number] = self._whole.profile()
        return Rounds(groups_ns, whole_ns, empty_ns=None)


def time_rounds(timer: RoundTimer, count: int | None, seconds: float) -> Rounds:
    """Make exactly `count` rounds or, without a count, about `seconds` of them."""
    least = count or _MIN_ROUNDS
    most = count or _ENOUGH_ROUNDS
    turns_per_round = len(timer.groups) + 2  # With the empty model and the whole one.
    largest_batch = math.ceil(_BATCH_TURNS / turns_per_round)
    batches = []
    done = 0
    elapsed = 0.0
    start = clock.now()
    while done < least or (done < most and elapsed < seconds):
        share_of_time = elapsed / seconds if seconds and not count else 1
        progress("Timing the ops", min(share_of_time, done / least), 1)
        wanted = math.ceil(_BATCH_SECONDS * done / elapsed) if done else 1
        size = min(wanted, most - done, largest_batch)
        batches.append(timer.time(size))
        done += size
        elapsed = clock.now() - start
    return _joined(batches)


def _joined(batches: Sequence[Rounds]) -> Rounds:
    empties = [batch.empty_ns for batch in batches if batch.empty_ns is not None]
    return Rounds(
        groups_ns=np.concatenate([batch.groups_ns for batch in batches]),
        whole_ns=np.concatenate([batch.whole_ns for batch in batches]),
        empty_ns=np.concatenate(empties) if empties else None,
        is_cpu_time=batches[0].is_cpu_time,
    )
