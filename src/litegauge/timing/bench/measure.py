"""Measure one model on one target, in fresh processes."""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.progress import progress
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Session
from litegauge.session.slice_timing import load_empty
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.bench.listeners import Audience
from litegauge.timing.bench.loop import batched, run_phase
from litegauge.timing.bench.params import Params
from litegauge.timing.bench.result import Benchmark, ProcessSamples
from litegauge.timing.bench.schedule import Schedule
from litegauge.timing.delegation import delegation
from litegauge.timing.memory import Memory, memory_of, typical_memory

_WAVE = 8  # Workers that start together. None is timed until all of them are idle.


@dataclass
class Trial:
    """What one process measured."""

    loaded: LoadedModel
    warmup: Array
    samples: Array
    seconds: float
    cpu_ns: int  # That the worker had during the samples.
    memory: Memory | None


def fresh_sessions(config: RuntimeConfig, count: int, stack: ExitStack) -> Iterator[Session]:
    """Idle workers, which `stack` kills if they are left open."""
    for first in range(0, count, _WAVE):
        wave = [stack.enter_context(open_session(config)) for _ in range(min(_WAVE, count - first))]
        for session in wave:
            session.ready()
        yield from wave


def measure(
    feed: Feed, config: RuntimeConfig, plan: Schedule, params: Params, audience: Audience
) -> tuple[Benchmark, list[Trial]]:
    inputs, trials = feed.case(0), list[Trial]()
    task = f"{feed.entry.model.name} on {config.label}"
    floor = None
    with ExitStack() as stack:
        for number, session in enumerate(fresh_sessions(config, plan.processes, stack)):
            progress(task, number, plan.processes)
            loaded = session.load(feed.entry, feed.shapes, measure_memory=True)
            loaded.set_inputs(inputs)
            if number == 0:
                audience.tell("on_benchmark_start", params)
            try:
                trials.append(_trial(loaded, plan, audience, task, number))
            except RunError as error:
                raise feed.explain(error) from None
            if number == 0:
                host, floor = session.machine(), call_floor(session)
            session.close()
            if sum(trial.seconds for trial in trials) > plan.max_time:
                break
    return _benchmark(feed, config, host, trials, floor, batched(plan.regular, audience)), trials


def _trial(
    loaded: LoadedModel, plan: Schedule, audience: Audience, task: str, number: int
) -> Trial:
    warmup = run_phase(
        loaded, plan.warmup, audience, lambda _: progress(task, number, plan.processes)
    )
    cpu_ns, start = (loaded.session.cpu_ns() or 0), time.perf_counter()
    samples = run_phase(
        loaded, plan.regular, audience, lambda share: progress(task, number + share, plan.processes)
    )
    seconds, cpu_ns = time.perf_counter() - start, (loaded.session.cpu_ns() or 0) - cpu_ns
    return Trial(loaded, warmup, samples, seconds, cpu_ns, memory_of(loaded))


def call_floor(session: Session) -> float | None:
    """What one call from Python costs on this backend. An accelerator has no such model."""
    if session.config.accelerator != "cpu":
        return None
    return stats.median(load_empty(session).time(300, 0.01))


def _benchmark(
    feed: Feed,
    config: RuntimeConfig,
    host: Machine,
    trials: list[Trial],
    floor: float | None,
    in_batches: bool,
) -> Benchmark:
    latency = stats.summarize([trial.samples for trial in trials])
    warmups = [trial.warmup for trial in trials if trial.warmup.size]
    firsts = [int((trial.warmup if trial.warmup.size else trial.samples)[0]) for trial in trials]
    input_bytes = sum(each.size_bytes for each in feed.inputs)
    return Benchmark(
        model=feed.entry.model.info,
        label=config.label,
        backend=config.backend,
        threads=config.threads,
        settings=config.settings | feed.settings,
        host=host,
        inputs=feed.inputs,
        input_bytes=input_bytes,
        startup_ns=statistics.median_low(trial.loaded.startup_ns for trial in trials),
        first_inference_ns=statistics.median_low(firsts),
        warmup=stats.summarize(warmups) if warmups else None,
        latency=latency,
        throughput_mib_per_s=input_bytes / 2**20 / (max(latency.mean_ns, 1) / 1e9),
        call_floor_ns=floor,
        memory=typical_memory([trial.memory for trial in trials]),
        delegation=delegation(trials[0].loaded),
        batched=in_batches,
        processes=[
            ProcessSamples(trial.loaded.startup_ns, trial.warmup.tolist(), trial.samples.tolist())
            for trial in trials
        ],
    )
