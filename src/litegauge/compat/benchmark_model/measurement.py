"""One benchmark_model measurement: a load and two phases of the library's loop, in one worker."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from litegauge.compat.flags import Flags
from litegauge.errors import RunError, UsageError, reworded
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.session.protocol import LoadedModel
from litegauge.tensors.ranges.propagate import suspects
from litegauge.timing.bench.listeners import Audience, RunType
from litegauge.timing.bench.loop import MAX_RUNS, Phase, run_phase
from litegauge.timing.memory import Memory, memory_of
from litegauge.timing.stats import UpstreamStat
from litegauge.units import listed

MAX_PAUSE = 86_400


@dataclass(frozen=True)
class Measurement:
    entry: Entry
    input_bytes: int
    startup_us: int
    warmup_ns: Array
    regular_ns: Array
    memory: Memory | None
    status_kib: dict[str, int]  # The worker's resident memory by kind, where Linux tells it.
    outputs: list[Array]

    @property
    def warmup(self) -> UpstreamStat:
        return UpstreamStat.of(self.warmup_ns)

    @property
    def regular(self) -> UpstreamStat:
        return UpstreamStat.of(self.regular_ns)

    @property
    def throughput_mib_per_s(self) -> float:
        stat = self.regular
        return self.input_bytes * stat.count * 1e6 / stat.sum / 2**20 if stat.sum else math.nan

    @property
    def peak_mib(self) -> float | None:
        memory = self.memory
        return (memory.baseline_bytes + memory.peak_bytes) / 2**20 if memory else None


def phases(flags: Flags) -> tuple[Phase, Phase]:
    if flags["dry_run"]:
        flags = flags.changed(warmup_runs=0, num_runs=0, warmup_min_secs=-1.0, min_secs=-1.0)
    delay, frequency = flags["run_delay"], flags["run_frequency"]
    if (1 / frequency if frequency > 0 else delay) > MAX_PAUSE:
        raise UsageError("--run_delay and --run_frequency may pause for a day at most")

    def phase(kind: RunType, runs: str, seconds: str) -> Phase:
        # A huge count beside --max_secs is a common way to say "run for that long".
        return Phase(
            kind, flags[runs], flags[seconds], flags["max_secs"], MAX_RUNS, delay, frequency
        )

    return (
        phase(RunType.WARMUP, "warmup_runs", "warmup_min_secs"),
        phase(RunType.REGULAR, "num_runs", "min_secs"),
    )


def take(
    loaded: LoadedModel,
    inputs: Sequence[Array],
    plan: tuple[Phase, Phase],
    audience: Audience,
    *,
    keep_outputs: bool,
) -> Measurement:
    try:
        samples = [run_phase(loaded, each, audience) for each in plan]
    except RunError as error:
        raise _explained(error, loaded.entry) from None
    memory, status = memory_of(loaded), _status(loaded.session.pid)
    if keep_outputs and not any(map(len, samples)):
        raise UsageError("there are no outputs to write, because nothing was run")
    kinds = [port.tensor.type for port in loaded.entry.inputs]
    return Measurement(
        entry=loaded.entry,
        input_bytes=sum(len(dtypes.encode(*pair)) for pair in zip(inputs, kinds, strict=True)),
        startup_us=loaded.startup_ns // 1000,
        warmup_ns=samples[0],
        regular_ns=samples[1],
        memory=memory,
        status_kib=status,
        outputs=loaded.outputs() if keep_outputs else [],
    )


def _explained(error: RunError, entry: Entry) -> RunError:
    if error.kind == "timeout":
        return reworded(error, hint="If the model is only slow, raise --max_secs.")
    if ports := suspects(entry, error):
        hint = (
            f"The values of {listed(ports, 3)} may be the cause. Set valid ones with "
            "--input_layer_value_range or --input_layer_value_files."
        )
        return reworded(error, hint=hint)
    return error


def _status(pid: int | None) -> dict[str, int]:
    with suppress(OSError):
        text = Path(f"/proc/{pid}/status").read_text(errors="replace")
        return {key: int(kib) for key, kib in re.findall(r"(VmRSS|Rss\w+):\s*(\d+)", text)}
    return {}
