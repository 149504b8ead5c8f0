"""One measurement of benchmark_model: a warmup phase and a regular phase, in one session."""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from litegauge.compat.flags import Flags
from litegauge.errors import RunError, UsageError, reworded
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.session.protocol import LoadedModel
from litegauge.tensors.ranges.suspects import suspects
from litegauge.timing.bench.listeners import ListenerGroup, RunType
from litegauge.timing.bench.loop import MAX_RUNS, Phase, run_phase
from litegauge.timing.memory import Memory, memory_of
from litegauge.timing.stats import UpstreamStat, microseconds
from litegauge.units import listed

MAX_PAUSE_SECONDS = 86_400
MIB = 2**20


class Phases(NamedTuple):
    """The two phases of a measurement, in the order in which they run."""

    warmup: Phase
    regular: Phase


@dataclass(frozen=True)
class Measurement:
    """All that benchmark_model prints and writes, except the op profile."""

    entry: Entry
    input_bytes: int
    startup_us: int
    warmup_ns: Array  # The time of each run.
    regular_ns: Array
    memory: Memory | None
    resident_kib: dict[str, int]  # The worker's VmRSS, RssAnon and so on, where Linux tells them.
    outputs: list[Array]  # Those of the last run, or none if they were not asked for.

    @property
    def warmup(self) -> UpstreamStat:
        """The statistics of the warmup runs."""
        return UpstreamStat.of(self.warmup_ns)

    @property
    def regular(self) -> UpstreamStat:
        """The statistics of the regular runs."""
        return UpstreamStat.of(self.regular_ns)

    @property
    def throughput_mib_per_s(self) -> float:
        """The input that the regular runs consumed in a second, or NaN if they took no time."""
        stat = self.regular
        if not stat.sum:
            return math.nan
        return self.input_bytes * stat.count * 1e6 / stat.sum / MIB

    @property
    def peak_mib(self) -> float | None:
        """The worker's peak resident memory, Python and the runtime included."""
        if self.memory is None:
            return None
        return (self.memory.baseline_bytes + self.memory.peak_bytes) / MIB


class Percentiles(NamedTuple):
    """Upstream's percentiles of a phase: in microseconds, and without interpolation."""

    p5: int
    median: int
    p95: int

    @classmethod
    def of(cls, samples_ns: Array) -> "Percentiles":
        """Compute them from the time of each run. Without runs, they are 0."""
        ordered = np.sort(microseconds(samples_ns))
        count = len(ordered)
        if not count:
            return cls(p5=0, median=0, p95=0)
        return cls(
            p5=int(ordered[count * 5 // 100]),
            median=int(ordered[count * 50 // 100]),
            p95=int(ordered[count * 95 // 100]),
        )


def plan_phases(flags: Flags) -> Phases:
    """Make the phases that the flags ask for."""
    if flags["dry_run"]:
        flags = flags.changed(warmup_runs=0, num_runs=0, warmup_min_secs=-1.0, min_secs=-1.0)
    frequency = flags["run_frequency"]
    longest_pause = 1 / frequency if frequency > 0 else flags["run_delay"]
    if longest_pause > MAX_PAUSE_SECONDS:
        raise UsageError("--run_delay and --run_frequency may pause for a day at most")
    return Phases(
        warmup=_phase(flags, RunType.WARMUP, flags["warmup_runs"], flags["warmup_min_secs"]),
        regular=_phase(flags, RunType.REGULAR, flags["num_runs"], flags["min_secs"]),
    )


def _phase(flags: Flags, run_type: RunType, min_runs: int, min_time: float) -> Phase:
    # A count over MAX_RUNS is no error: a huge one beside --max_secs is a common way to say
    # "run for that long".
    return Phase(
        run_type,
        min_runs=min_runs,
        min_time=min_time,
        max_time=flags["max_secs"],
        max_runs=MAX_RUNS,
        delay=flags["run_delay"],
        frequency=flags["run_frequency"],
    )


def measure(
    loaded: LoadedModel,
    inputs: Sequence[Array],
    phases: Phases,
    listeners: ListenerGroup,
    *,
    keep_outputs: bool,
) -> Measurement:
    """Run both phases on a model whose `inputs` are already set. `listeners` hear of each run."""
    try:
        warmup_ns = run_phase(loaded, phases.warmup, listeners).wall_ns
        regular_ns = run_phase(loaded, phases.regular, listeners).wall_ns
    except RunError as error:
        raise _with_upstream_hint(error, loaded.entry) from None
    memory = memory_of(loaded)
    resident_kib = _resident_kib(loaded.session.pid)
    if keep_outputs and warmup_ns.size + regular_ns.size == 0:
        raise UsageError("there are no outputs to write, because nothing was run")
    return Measurement(
        entry=loaded.entry,
        input_bytes=_input_bytes(loaded.entry, inputs),
        startup_us=loaded.startup_ns // 1000,
        warmup_ns=warmup_ns,
        regular_ns=regular_ns,
        memory=memory,
        resident_kib=resident_kib,
        outputs=loaded.outputs() if keep_outputs else [],
    )


def _with_upstream_hint(error: RunError, entry: Entry) -> RunError:
    """Give a failed invoke a hint that names benchmark_model's flags, where one would help."""
    if error.kind == "timeout":
        return reworded(error, hint="If the model is only slow, raise --max_secs.")
    ports = suspects(entry, error)
    if not ports:
        return error
    hint = (
        f"The values of {listed(ports, 3)} may be the cause. Set valid ones with "
        "--input_layer_value_range or --input_layer_value_files."
    )
    return reworded(error, hint=hint)


def _input_bytes(entry: Entry, inputs: Sequence[Array]) -> int:
    pairs = zip(entry.inputs, inputs, strict=True)
    return sum(len(dtypes.encode(values, port.tensor.type)) for port, values in pairs)


def _resident_kib(pid: int | None) -> dict[str, int]:
    if sys.platform != "linux":
        return {}
    try:
        status = Path(f"/proc/{pid}/status").read_text(errors="replace")
    except OSError:
        return {}
    return {key: int(kib) for key, kib in re.findall(r"(VmRSS|Rss\w+):\s*(\d+)", status)}
