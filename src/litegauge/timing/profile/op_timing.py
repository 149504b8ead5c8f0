"""Time each op of a model beside the whole model, over rounds in one or several processes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from litegauge.errors import RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import CpuUse, LoadedModel
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors.feed import Feed
from litegauge.timing import clock, stats
from litegauge.timing.contention import cpu_use_since, short_cpu_share
from litegauge.timing.delegation import delegation_of
from litegauge.timing.profile.rounds import (
    NativeRounds,
    Rounds,
    RoundTimer,
    SliceRounds,
    time_rounds,
)
from litegauge.timing.profile.timings import GroupTimes, Timings

DEFAULT_MIN_SECONDS = 1.0
_MAX_SAMPLES = 10_000_000  # Rounds times ops.
_MAX_POOLED_THREADS = 4096  # Each slice has a thread pool of its own.
_MAX_CRASHES = 8
# An op can be some percent slower in one process than in the next, by where its memory lands.
_PROCESSES = 5
_WARMUP_RUNS = 3
_WARMUP_SECONDS = 0.01


def time_operators(
    feed: Feed,
    config: RuntimeConfig,
    runs: int | None = None,
    min_time: float = DEFAULT_MIN_SECONDS,
) -> Timings:
    """Time the ops on the feed's first case.

    This makes exactly `runs` rounds in one process, or else `min_time` seconds of them in several.
    """
    _check_limits(config, len(feed.entry.subgraph.operators), runs)
    sampler = _ProcessSampler(feed, config, runs, min_time)
    processes = [sampler.sample()]
    while runs is None and len(processes) < _PROCESSES:
        if sum(process.seconds for process in processes) >= min_time:
            break
        processes.append(sampler.sample())
    return _timings(processes, sampler.refused)


def _check_limits(config: RuntimeConfig, op_count: int, runs: int | None) -> None:
    uses_slices = not config.capabilities.has_native_profiler
    if uses_slices and config.accelerator != "cpu":
        raise UsageError(
            f"ops cannot be timed with --accelerator {config.accelerator}: alone, each would "
            "mostly measure its own transfers",
            "Use bench for the whole model, or profile a CPU backend.",
        )
    most_runs = _MAX_SAMPLES // max(op_count, 1)
    if runs is not None and not (type(runs) is int and 1 <= runs <= most_runs):
        raise UsageError(f"--runs must be from 1 to {most_runs:,} for this model, not {runs!r}")
    if uses_slices and config.threads > 1 and op_count * config.threads > _MAX_POOLED_THREADS:
        raise UsageError(
            f"{op_count:,} ops on {config.threads} threads each are over the limit of "
            f"{_MAX_POOLED_THREADS:,} threads in a profile",
            "Lower --threads.",
        )


@dataclass(frozen=True)
class _ProcessRounds:
    """What one process measured."""

    whole: LoadedModel
    timer: RoundTimer
    rounds: Rounds
    seconds: float  # How much of `min_time` this process accounts for.
    cpu_use: CpuUse | None
    machine: Machine

    @cached_property
    def floor_ns(self) -> float | None:
        empty_ns = self.rounds.empty_ns
        return None if empty_ns is None else stats.median(empty_ns)

    @cached_property
    def net_ns(self) -> dict[tuple[int, ...], Array]:
        """Each group's time in each round, less the call floor, by the indices of its ops."""
        table = self.rounds.groups_ns
        if self.floor_ns is not None:
            table = np.maximum(table - self.floor_ns, 0)
        groups = self.timer.groups
        return {group.indices: table[:, column] for column, group in enumerate(groups)}


class _ProcessSampler:
    """Times the ops in one new session after another, and remembers those that fail alone."""

    def __init__(
        self, feed: Feed, config: RuntimeConfig, runs: int | None, min_time: float
    ) -> None:
        self.refused: dict[int, str] = {}
        self._feed = feed
        self._config = config
        self._runs = runs
        self._min_time = min_time
        self._crashes = 0

    def sample(self) -> _ProcessRounds:
        """Time one more process. If a slice takes it down, start again without that op."""
        while True:
            refused_before = len(self.refused)
            try:
                return self._time_in_new_session()
            except RunError:
                self._crashes += 1
                if len(self.refused) == refused_before or self._crashes > _MAX_CRASHES:
                    raise

    def _time_in_new_session(self) -> _ProcessRounds:
        opened = clock.now()
        with open_session(self._config) as session:
            whole = session.load(self._feed.entry, self._feed.shapes)
            timer = self._prepare(whole)
            share = self._share_of_time(setup_seconds=clock.now() - opened)
            use_before = session.cpu_use()
            start = clock.now()
            rounds = time_rounds(timer, self._runs, share)
            seconds = max(clock.now() - start, share)
            use = cpu_use_since(session, use_before)
            return _ProcessRounds(whole, timer, rounds, seconds, use, session.machine())

    def _prepare(self, whole: LoadedModel) -> RoundTimer:
        """Warm up the whole model, and load its slices if the backend needs them."""
        inputs = self._feed.case(0)
        whole.set_inputs(inputs)
        try:
            whole.time(_WARMUP_RUNS, _WARMUP_SECONDS)
        except RunError as error:
            raise self._feed.explain(error) from None
        if self._config.capabilities.has_native_profiler:
            return NativeRounds(whole)
        slices = SliceTimer(whole, self._feed.shapes)
        try:
            slices.load(inputs, skip=self.refused)
        finally:
            self.refused.update(slices.failures)
        return SliceRounds(slices, whole)

    def _share_of_time(self, setup_seconds: float) -> float:
        # One process has to do if there is no other, or if setting up takes longer than timing.
        if not self._config.capabilities.has_fresh_processes or setup_seconds > self._min_time:
            return self._min_time
        return self._min_time / _PROCESSES


def _group_times(processes: list[_ProcessRounds], round_count: int) -> list[GroupTimes]:
    timer = processes[-1].timer  # Earlier ones may hold ops that failed since.
    groups = [GroupTimes((index,), None, np.zeros(round_count)) for index in timer.run_once]
    for indices, as_run in timer.groups:
        samples = np.concatenate([process.net_ns[indices] for process in processes])
        groups.append(GroupTimes(indices, as_run, samples))
    return sorted(groups, key=lambda group: group.indices)


def _timings(processes: list[_ProcessRounds], refused: dict[int, str]) -> Timings:
    whole_ns = np.concatenate([process.rounds.whole_ns for process in processes])
    floors_ns = [process.floor_ns for process in processes if process.floor_ns is not None]
    first = processes[0]
    return Timings(
        groups=_group_times(processes, len(whole_ns)),
        refused=refused,
        run_once=first.timer.run_once,
        whole_ns=whole_ns,
        floor_ns=stats.median(floors_ns) if floors_ns else None,
        delegation=delegation_of(first.whole),
        machine=first.machine,
        cut_short=first.whole.cut_short > 0,
        is_cpu_time=first.rounds.is_cpu_time,
        cpu_share=short_cpu_share([process.cpu_use for process in processes]),
    )
