"""Measure one model on one config, in each of the schedule's processes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median_low

from msgspec import Struct

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.progress import progress
from litegauge.results.records import Machine
from litegauge.session.call_floor import load_empty
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import CpuUse, LoadedModel, Session
from litegauge.tensors.feed import Feed
from litegauge.timing import clock, stats
from litegauge.timing.bench.listeners import ListenerGroup
from litegauge.timing.bench.loop import is_batched, run_phase
from litegauge.timing.bench.params import Params
from litegauge.timing.bench.result import Benchmark, ProcessSamples
from litegauge.timing.bench.schedule import Schedule
from litegauge.timing.contention import cpu_use_since, short_cpu_share, short_share
from litegauge.timing.delegation import delegation_of
from litegauge.timing.memory import Memory, median_memory, memory_of
from litegauge.timing.memory_parts import Part, split, weights_and_activations

_STARTED_TOGETHER = 8  # Sessions. None is timed until all of them are idle.
_FLOOR_RUNS = 300
_FLOOR_SECONDS = 0.01


class ProcessRuns(Struct, frozen=True):
    """The runs of one process, and what else was measured around them."""

    loaded: LoadedModel
    warmup_ns: Array
    samples_ns: Array  # Of the regular runs.
    cpu_samples_ns: Array | None  # The same, less each one's wait for a CPU.
    seconds: float  # The wall-clock time of the regular runs.
    cpu_use: CpuUse | None  # During them.
    memory: Memory | None

    @property
    def first_inference_ns(self) -> int:
        """The time of the first invoke, be it a warm-up run or not."""
        runs = self.warmup_ns if self.warmup_ns.size else self.samples_ns
        return int(runs[0])


def measure(
    feed: Feed, config: RuntimeConfig, schedule: Schedule, params: Params, listeners: ListenerGroup
) -> tuple[Benchmark, list[ProcessRuns]]:
    """Time the feed's first case, and return the row together with the runs behind it."""
    inputs = feed.case(0)
    report = partial(
        progress, f"{feed.entry.model.name} on {config.label}", total=schedule.processes
    )
    processes = []
    with ExitStack() as stack:
        for number, session in enumerate(_idle_sessions(config, schedule.processes, stack)):
            report(number)
            loaded = session.load(feed.entry, feed.shapes, measure_memory=True)
            loaded.set_inputs(inputs)
            if number == 0:
                listeners.notify("on_benchmark_start", params)
            try:
                processes.append(_run_process(loaded, schedule, listeners, number, report))
            except RunError as error:
                raise feed.explain(error) from None
            if number == 0:
                machine = session.machine()
                parts = weights_and_activations(loaded, feed.shapes)
                floor_ns = _call_floor_ns(session)
            session.close()
            if sum(process.seconds for process in processes) > schedule.max_time:
                break
    batched = is_batched(schedule.regular, listeners)
    return _row(feed, config, processes, machine, floor_ns, batched, parts), processes


def _idle_sessions(config: RuntimeConfig, count: int, stack: ExitStack) -> Iterator[Session]:
    """Yield new sessions that are ready for use. `stack` ends those that are left open."""
    for first in range(0, count, _STARTED_TOGETHER):
        size = min(_STARTED_TOGETHER, count - first)
        sessions = [stack.enter_context(open_session(config)) for _ in range(size)]
        for session in sessions:
            session.ready()
        yield from sessions


def _run_process(
    loaded: LoadedModel,
    schedule: Schedule,
    listeners: ListenerGroup,
    number: int,
    report: Callable[[float], None],
) -> ProcessRuns:
    """Run both phases in process `number`. `report` takes how many processes are done."""
    warmup_ns = run_phase(loaded, schedule.warmup, listeners, lambda _: report(number)).wall_ns
    use_before = loaded.session.cpu_use()
    start = clock.now()
    samples_ns, cpu_samples_ns = run_phase(
        loaded, schedule.regular, listeners, lambda share: report(number + share)
    )
    seconds = clock.now() - start
    use = cpu_use_since(loaded.session, use_before)
    memory = memory_of(loaded)
    return ProcessRuns(loaded, warmup_ns, samples_ns, cpu_samples_ns, seconds, use, memory)


def _call_floor_ns(session: Session) -> float | None:
    """What one call from Python costs: the latency of a model with no ops."""
    if session.config.capabilities.has_own_clock:
        return None  # No such call lies inside its times.
    if session.config.accelerator != "cpu":
        return None  # It cannot run such a model.
    return stats.median(load_empty(session).time(_FLOOR_RUNS, _FLOOR_SECONDS))


def _row(
    feed: Feed,
    config: RuntimeConfig,
    processes: list[ProcessRuns],
    machine: Machine,
    floor_ns: float | None,
    batched: bool,
    parts: tuple[Part, Part],
) -> Benchmark:
    latency = stats.summarize([process.samples_ns for process in processes])
    cpu_samples = [each.cpu_samples_ns for each in processes if each.cpu_samples_ns is not None]
    cpu_latency = stats.summarize(cpu_samples) if cpu_samples else None
    warmups = [process.warmup_ns for process in processes if process.warmup_ns.size]
    input_bytes = sum(each.size_bytes for each in feed.inputs)
    mean_seconds = max(latency.mean_ns, 1) / 1e9
    memory = median_memory([process.memory for process in processes])
    return Benchmark(
        model=feed.entry.model.info,
        label=config.label,
        backend=config.backend,
        threads=config.threads,
        settings=config.settings | feed.settings,
        host=machine,
        inputs=feed.inputs,
        input_bytes=input_bytes,
        startup_ns=median_low(process.loaded.startup_ns for process in processes),
        first_inference_ns=median_low(process.first_inference_ns for process in processes),
        warmup=stats.summarize(warmups) if warmups else None,
        latency=latency,
        cpu_latency=cpu_latency,
        cpu_share=_cpu_share(processes, latency, cpu_latency),
        throughput_mib_per_s=input_bytes / 2**20 / mean_seconds,
        call_floor_ns=floor_ns,
        memory=memory,
        memory_parts=split(memory, *parts),
        arena_used_bytes=processes[0].loaded.used_bytes,
        delegation=delegation_of(processes[0].loaded),
        batched=batched,
        processes=[_raw_samples(process) for process in processes],
    )


def _cpu_share(
    processes: list[ProcessRuns], latency: stats.Latency, cpu_latency: stats.Latency | None
) -> float | None:
    """The share of the time for which the runtime had a CPU, if it had to share one."""
    share = short_cpu_share([process.cpu_use for process in processes])
    if share is None and cpu_latency:  # However brief the benchmark, its median may be spoilt.
        return short_share(cpu_latency.median_ns, latency.median_ns)
    return share


def _raw_samples(process: ProcessRuns) -> ProcessSamples:
    return ProcessSamples(
        startup_ns=process.loaded.startup_ns,
        warmup_ns=process.warmup_ns.tolist(),
        samples_ns=process.samples_ns.tolist(),
    )
