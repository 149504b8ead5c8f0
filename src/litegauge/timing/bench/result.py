"""What `bench` returns."""

from typing import Any

from litegauge.results.records import Machine, ModelInfo, Record, Result
from litegauge.results.table import MainTable
from litegauge.tensors.input_info import InputInfo
from litegauge.timing.delegation import Delegation
from litegauge.timing.memory import Memory
from litegauge.timing.memory_parts import MemoryParts
from litegauge.timing.stats import Latency, UpstreamStat

_COLUMNS = (
    "model",
    "names.label",
    "names.backend",
    "row.threads",
    "row.latency.median_ns",
    "row.latency.median_low_ns",
    "row.latency.median_high_ns",
    "row.latency.mean_ns",
    "row.latency.std_ns",
    "row.latency.min_ns",
    "row.latency.p90_ns",
    "row.latency.p99_ns",
    "row.latency.max_ns",
    "row.latency.count as runs",
    "row.cpu_latency.median_ns as cpu_median_ns",
    "row.speedup",
    "row.startup_ns",
    "row.first_inference_ns",
    "row.throughput_mib_per_s",
    "row.memory.load_bytes",
    "row.memory.peak_bytes",
    "row.arena_used_bytes",
    "row.delegation.delegated_ops",
    "row.delegation.total_ops",
    "row.over_budget",
    "error",
)


class ProcessSamples(Record, frozen=True):
    """One process's raw times: its startup, and its warm-up and timed runs in their order."""

    startup_ns: int
    warmup_ns: list[int]
    samples_ns: list[int]


class Benchmark(Record, frozen=True, kw_only=True):
    """The measurements of one model on one backend with its settings.

    `latency` is by the wall clock. `cpu_latency` is of the same runs, less each one's wait for a
    CPU; it is null unless one thread does all the work and the system has a fine CPU clock.
    `cpu_share` is the share of the time for which the runtime had a CPU, and null unless it was
    found to share one.

    `host` is the machine that ran the model. `startup_ns` and `first_inference_ns` are medians
    over the processes. `call_floor_ns` is the median latency of a model with no ops, which is what
    a call from Python costs. `batched` is false if the runs went one at a time, for a listener or
    a set pace. `over_budget` says that the median is above `max_median`.
    `budget_undecided` says that it is not, but that the runs were cut short and some were above.
    A board has no `memory`, but `arena_used_bytes`: what the loaded model uses there.
    Among rows that differ only in `threads`, `speedup` is the median with the fewest over this one.
    """

    model: ModelInfo
    label: str
    backend: str
    threads: int
    settings: dict[str, Any]
    host: Machine
    inputs: list[InputInfo]
    input_bytes: int
    startup_ns: int
    first_inference_ns: int
    warmup: Latency | None
    latency: Latency
    cpu_latency: Latency | None = None
    cpu_share: float | None = None
    throughput_mib_per_s: float
    call_floor_ns: float | None
    memory: Memory | None
    memory_parts: MemoryParts | None = None
    arena_used_bytes: int | None = None
    delegation: Delegation
    batched: bool
    over_budget: bool = False
    budget_undecided: bool = False
    speedup: float | None = None
    processes: list[ProcessSamples]

    @property
    def inference_time_us(self) -> UpstreamStat:
        """The timed runs of all processes, in the statistics of TFLite's benchmark_model."""
        return UpstreamStat.of([ns for each in self.processes for ns in each.samples_ns])

    @property
    def warmup_time_us(self) -> UpstreamStat:
        """The warm-up runs of all processes, in the statistics of TFLite's benchmark_model."""
        return UpstreamStat.of([ns for each in self.processes for ns in each.warmup_ns])

    def __repr__(self) -> str:
        median = f"median {self.latency.median_ns:,.0f} ns of {self.latency.count:,} runs"
        return f"<Benchmark of {self.model.name} on {self.label}: {median}>"


class Failure(Record, frozen=True):
    """A model and a backend that gave no measurement, with the error and its exit code."""

    model: str
    label: str
    backend: str
    error: str
    hint: str
    exit_code: int


class BenchResult(Result, frozen=True, kw_only=True):
    """A benchmark or a failure for each model on each backend with its settings.

    `model` is the first model that could be read.
    """

    benchmarks: list[Benchmark]
    failures: list[Failure]

    @property
    def exit_code(self) -> int:
        """The highest exit code of the failures, or 1 if a row is over budget."""
        codes = [failure.exit_code for failure in self.failures]
        if any(row.over_budget for row in self.benchmarks):
            codes.append(1)
        return max(codes, default=0)

    def _table(self) -> MainTable:
        measured = [{"names": row, "model": row.model.name, "row": row} for row in self.benchmarks]
        failed = [{"names": row, "model": row.model, "error": row.error} for row in self.failures]
        return MainTable([*measured, *failed], _COLUMNS)
