"""Measure one model on one target, in fresh processes."""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.records import Host
from litegauge.session.parts import load_empty
from litegauge.session.progress import progress
from litegauge.session.target import Target
from litegauge.session.worker import Loaded, Worker
from litegauge.tensors.feed import Feed
from litegauge.timing import stats
from litegauge.timing.listeners import Audience
from litegauge.timing.loop import batched, run_phase
from litegauge.timing.params import Params
from litegauge.timing.records import Benchmark, Delegation, Memory, ProcessSamples
from litegauge.timing.schedule import Schedule

_WAVE = 8  # Workers that start together. None is timed until all of them are idle.


@dataclass
class Trial:
    """What one process measured."""

    loaded: Loaded
    warmup: Array
    samples: Array
    seconds: float
    cpu_ns: int  # That the worker had during the samples.
    memory: Memory | None


def fresh_workers(target: Target, count: int, stack: ExitStack) -> Iterator[Worker]:
    """Idle workers, which `stack` kills if they are left open."""
    for first in range(0, count, _WAVE):
        wave = [stack.enter_context(Worker(target)) for _ in range(min(_WAVE, count - first))]
        for worker in wave:
            worker.ready()
        yield from wave


def measure(
    feed: Feed, target: Target, plan: Schedule, params: Params, audience: Audience
) -> tuple[Benchmark, list[Trial]]:
    inputs, trials = feed.case(0), list[Trial]()
    task = f"{feed.entry.model.name} on {target.label}"
    floor = None
    with ExitStack() as stack:
        for number, worker in enumerate(fresh_workers(target, plan.processes, stack)):
            progress(task, number, plan.processes)
            loaded = worker.load(feed.entry, feed.shapes, weigh=True)
            loaded.hold(inputs)
            if number == 0:
                audience.tell("on_benchmark_start", params)
            try:
                trials.append(_trial(loaded, plan, audience, task, number))
            except RunError as error:
                raise feed.explain(error) from None
            if number == 0:
                host, floor = worker.host(), call_floor(worker)
            worker.close()
            if sum(trial.seconds for trial in trials) > plan.max_time:
                break
    return _benchmark(feed, target, host, trials, floor, batched(plan.regular, audience)), trials


def _trial(loaded: Loaded, plan: Schedule, audience: Audience, task: str, number: int) -> Trial:
    warmup = run_phase(
        loaded, plan.warmup, audience, lambda _: progress(task, number, plan.processes)
    )
    cpu_ns, start = loaded.worker.cpu_ns(), time.perf_counter()
    samples = run_phase(
        loaded, plan.regular, audience, lambda share: progress(task, number + share, plan.processes)
    )
    seconds, cpu_ns = time.perf_counter() - start, loaded.worker.cpu_ns() - cpu_ns
    return Trial(loaded, warmup, samples, seconds, cpu_ns, weigh(loaded))


def weigh(loaded: Loaded) -> Memory | None:
    """The memory of a model that was loaded with `weigh`, up to now."""
    baseline, after = loaded.baseline_bytes, loaded.loaded_bytes
    if baseline is None or after is None:
        return None
    peak = max(loaded.worker.call("memory", "reading its memory")[1], after)
    return Memory(baseline, max(0, after - baseline), max(0, peak - baseline))


def call_floor(worker: Worker) -> float | None:
    """What one call from Python costs on this backend. An accelerator has no such model."""
    if worker.target.accelerator != "cpu":
        return None
    return stats.median(load_empty(worker).time(300, 0.01))


def delegation(loaded: Loaded) -> Delegation:
    total, facts = len(loaded.entry.subgraph.operators), loaded.delegation
    if (taken := loaded.taken) is not None:
        remaining = [index for index in range(total) if index not in taken]
        return Delegation(total, len(taken), len(facts["partitions"]), not remaining, remaining)
    if facts.get("complete"):
        return Delegation(total, total, None, True, [])
    target = loaded.worker.target
    if target.backend in ("builtin", "reference", "micro") and not target.delegate:
        return Delegation(total, 0, 0, False, list(range(total)))
    return Delegation(total, None, None, facts.get("complete"), None)


def typical_memory(readings: list[Memory | None]) -> Memory | None:
    known = [reading for reading in readings if reading]
    figures = ([getattr(each, name) for each in known] for name in Memory.__struct_fields__)
    return Memory(*map(statistics.median_low, figures)) if known else None


def _benchmark(
    feed: Feed,
    target: Target,
    host: Host,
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
        label=target.label,
        backend=target.backend,
        threads=target.threads,
        settings=target.settings | feed.settings,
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
