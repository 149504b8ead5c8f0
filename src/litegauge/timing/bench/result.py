"""What bench returns, and the summary of it that compare holds for each side."""

from typing import Any

from litegauge.results.records import Machine, ModelInfo, Record, Result
from litegauge.tensors.input_info import InputInfo
from litegauge.timing.delegation import Delegation
from litegauge.timing.memory import Memory
from litegauge.timing.stats import Latency, UpstreamStat


class ProcessSamples(Record, frozen=True):
    """One fresh process's raw measurements, in the order made."""

    startup_ns: int
    warmup_ns: list[int]
    samples_ns: list[int]


class Benchmark(Record, frozen=True, kw_only=True):
    """One model on one target."""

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
    throughput_mib_per_s: float
    call_floor_ns: float | None  # The median latency of a model with no ops.
    memory: Memory | None
    delegation: Delegation
    batched: bool
    over_budget: bool = False
    processes: list[ProcessSamples]

    @property
    def inference_time_us(self) -> UpstreamStat:
        return UpstreamStat.of([ns for each in self.processes for ns in each.samples_ns])

    @property
    def warmup_time_us(self) -> UpstreamStat:
        return UpstreamStat.of([ns for each in self.processes for ns in each.warmup_ns])

    def __repr__(self) -> str:
        median = f"median {self.latency.median_ns:,.0f} ns of {self.latency.count:,} runs"
        return f"<Benchmark of {self.model.name} on {self.label}: {median}>"


class Failure(Record, frozen=True):
    """A model and target that gave no measurement."""

    model: str
    label: str
    backend: str
    error: str
    hint: str
    exit_code: int


class BenchResult(Result, frozen=True, kw_only=True):
    """One row for each model and target. `model` is the first that could be read."""

    benchmarks: list[Benchmark]
    failures: list[Failure]

    @property
    def exit_code(self) -> int:
        over = any(row.over_budget for row in self.benchmarks)
        return max([int(over), *(failure.exit_code for failure in self.failures)])
