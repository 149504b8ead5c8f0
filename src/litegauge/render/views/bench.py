"""The view of `bench`: one benchmark in full, or several as a table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath

from litegauge.backends import recorded_backend
from litegauge.render.blocks import (
    Bar,
    Bars,
    Block,
    Cut,
    Details,
    Fact,
    Facts,
    Part,
    Table,
    Text,
    facts_if_any,
)
from litegauge.render.views.bench_answer import answer, rows_not_within
from litegauge.render.views.prepared import prepared_lines
from litegauge.render.words import describe_machine, duration_range, model_place, short_names
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.timing.delegation import Delegation
from litegauge.timing.memory_parts import MemoryParts
from litegauge.timing.stats import Histogram
from litegauge.units import counted, dims, duration, listed, size

_MAX_INPUTS = 4
_TOP_ROWS = 40
_NS_PER_SECOND = 1e9
# The columns of the table, each with its letter for `Table.align`.
_ALIGNMENTS = {
    "model": "n",
    "backend": "w",
    "median": "r",
    "+/-": "r",
    "CPU time": "r",
    "speed-up": "r",
    "startup": "r",
    "peak": "r",
    "delegated": "r",
}


def view(result: BenchResult) -> Iterator[Part]:
    """Yield the answer, which is the verdict of --max-median if that was set, and the figures."""
    yield answer(result)
    if len(result.benchmarks) == 1 and not result.failures:
        yield from _in_full(result.benchmarks[0])
    else:
        yield from _table(result)
        yield from facts_if_any(_machines(result.benchmarks))
    if "prepared" not in result.settings:
        by_model = {each.model.name: each.settings for each in result.benchmarks}
        for name, settings in by_model.items():
            yield from prepared_lines(settings, name)
    problems = list(rows_not_within(result))
    if len(problems) > 1:  # A single one is the answer.
        yield from problems


def peak_memory(benchmark: Benchmark) -> str:
    """Make a table's cell for the peak memory. It is empty if memory was not measured."""
    if benchmark.arena_used_bytes is not None:
        return f"{size(benchmark.arena_used_bytes)} arena"
    return size(benchmark.memory.peak_bytes) if benchmark.memory else ""


def speedup(benchmark: Benchmark) -> str:
    """Make a table's cell for the speed-up. It is empty unless thread counts were swept."""
    return f"{benchmark.speedup:.2f}x" if benchmark.speedup else ""


def _in_full(benchmark: Benchmark) -> Iterator[Part]:
    yield _latency_facts(benchmark)
    # A board's runs are often all but equal.
    if duration(benchmark.latency.min_ns) != duration(benchmark.latency.max_ns):
        yield Details("a histogram of the runs", [_histogram(benchmark.latency.histogram)])
    yield Facts(
        [
            ("startup", duration(benchmark.startup_ns)),
            ("first inference", duration(benchmark.first_inference_ns)),
            ("warm-up", _warmup(benchmark)),
            ("input", _inputs(benchmark)),
            ("throughput", _throughput(benchmark)),
            *_where_it_ran(benchmark),
        ]
    )
    if recorded_backend(benchmark.backend).stands_in_for_device:
        yield Text("These are this machine's times, not a microcontroller's.", "quiet")


def _is_on_board(benchmark: Benchmark) -> bool:
    return recorded_backend(benchmark.backend).has_own_clock


def _where_it_ran(benchmark: Benchmark) -> Iterator[Fact]:
    machine = describe_machine(benchmark.host, benchmark.backend)
    if not _is_on_board(benchmark):
        yield "memory", _memory(benchmark)
        yield from _memory_parts(benchmark.memory_parts)
        yield "delegated", _delegation_phrase(benchmark.delegation)
        yield "machine", machine
        return
    if benchmark.arena_used_bytes is not None:
        yield "arena", f"{benchmark.arena_used_bytes:,} bytes in use"
    if benchmark.host.board:
        place = model_place(benchmark.host.board, benchmark.model)
        yield "model", f"{benchmark.model.size_bytes:,} bytes in {place}"
    yield "board", machine


def _latency_facts(benchmark: Benchmark) -> Facts:
    latency = benchmark.latency
    processes = len(benchmark.processes)
    runs = f"{latency.count:,} in {counted(processes, 'process', 'processes')}"
    scope = "" if processes > 1 else ", within this process"
    if _is_on_board(benchmark):
        runs = f"{latency.count:,}, by the board's clock"
        scope = ""
    median = duration(latency.median_ns)
    if latency.median_low_ns is not None and latency.median_high_ns is not None:
        interval = duration_range(latency.median_low_ns, latency.median_high_ns)
        median += f"  (95% interval {interval}{scope})"
    spread = (
        f"min {duration(latency.min_ns)}, p90 {duration(latency.p90_ns)}, "
        f"p99 {duration(latency.p99_ns)}, max {duration(latency.max_ns)}"
    )
    medians = [("median", median)]
    if cpu_median := _cpu_median(benchmark):
        medians.append(("CPU time", f"{cpu_median}  (the median without waiting for a CPU)"))
    return Facts(
        [
            *medians,
            ("mean", f"{duration(latency.mean_ns)}, deviation {duration(latency.std_ns)}"),
            ("spread", spread),
            ("runs", runs),
        ]
    )


def _cpu_median(benchmark: Benchmark) -> str:
    """The median by CPU time. It is empty unless the CPU was shared."""
    if benchmark.cpu_share is None or benchmark.cpu_latency is None:
        return ""
    return duration(benchmark.cpu_latency.median_ns)


def _histogram(histogram: Histogram) -> Bars:
    labels = [duration_range(low, high) for low, high in pairwise(histogram.edges_ns)]
    labels[-1] = f"{duration(histogram.edges_ns[-2])} and up"  # It takes the slower runs too.
    bins = zip(labels, histogram.counts, strict=True)
    return Bars([Bar(label, count, f"{count:,}") for label, count in bins])


def _warmup(benchmark: Benchmark) -> str:
    if not benchmark.warmup:
        return "none"
    return f"{counted(benchmark.warmup.count, 'run')}, mean {duration(benchmark.warmup.mean_ns)}"


def _inputs(benchmark: Benchmark) -> str:
    inputs = [f"{each.name} {dims(each.shape)} {each.type}" for each in benchmark.inputs]
    return f"{listed(inputs, _MAX_INPUTS) or 'none'} ({counted(benchmark.input_bytes, 'byte')})"


def _throughput(benchmark: Benchmark) -> str:
    runs_per_second = _NS_PER_SECOND / max(benchmark.latency.mean_ns, 1)
    input_rate = size(round(benchmark.throughput_mib_per_s * 2**20))
    return f"{input_rate}/s of input, {runs_per_second:,.1f} runs/s"


def _memory(benchmark: Benchmark) -> str:
    memory = benchmark.memory
    if not memory:
        return "not available on this system"
    return f"+{size(memory.load_bytes)} at load, +{size(memory.peak_bytes)} at peak"


def _memory_parts(parts: MemoryParts | None) -> Iterator[Fact]:
    if parts is None:
        return
    phrases = []
    for name in ("weights", "activations", "other"):
        key = f"{name}_bytes"
        if (count := getattr(parts, key)) is not None:
            phrases.append(f"{name} {'~' if key in parts.estimated else ''}{size(count)}")
    yield "of the peak", ", ".join(phrases) + (" (~ estimated)" if parts.estimated else "")


def _delegation_phrase(delegation: Delegation) -> str:
    if delegation.delegated_ops is None:
        return "not all ops" if delegation.complete is False else "the runtime does not say"
    phrase = f"{delegation.delegated_ops:,} of {counted(delegation.total_ops, 'op')}"
    if delegation.partitions:
        phrase += f" in {counted(delegation.partitions, 'partition')}"
    if delegation.delegated_ops and delegation.remaining:
        phrase += f"; not op {listed(delegation.remaining)}"
    return phrase


def _table(result: BenchResult) -> Iterator[Block]:
    """Yield a row for each benchmark and each failure, grouped by model."""
    rows_by_model = defaultdict(list)
    for benchmark in result.benchmarks:
        rows_by_model[benchmark.model.name].append(_row(benchmark))
    for failure in result.failures:
        rows_by_model[failure.model].append({"backend": failure.label, "median": "failed"})
    models = list(rows_by_model)
    rows = []
    for model, short_name in zip(models, short_names(models), strict=True):
        rows += [{"model": short_name, **row} for row in rows_by_model[model]]

    columns = dict(_ALIGNMENTS)
    for optional in ("+/-", "CPU time", "speed-up"):
        if not any(row.get(optional) for row in rows):
            del columns[optional]
    if result.benchmarks and all(map(_is_on_board, result.benchmarks)):
        del columns["delegated"]
    if len(models) == 1:
        del columns["model"]
    # A warning puts the model's file name before its text, and a failure has the whole path.
    names = [PurePath(model).name for model in models for _ in rows_by_model[model]]
    cut = Cut(
        "benchmark", _TOP_ROWS, names=names if len(models) > 1 else [row["backend"] for row in rows]
    )
    cells = [[row.get(header, "") for header in columns] for row in rows]
    yield Table(list(columns), "".join(columns.values()), cells, cut)


def _row(benchmark: Benchmark) -> dict[str, str]:
    latency = benchmark.latency
    uncertainty = ""
    if latency.median_high_ns is not None:
        uncertainty = f"{latency.median_high_ns / max(latency.median_ns, 1) - 1:.1%}"
    return {
        "backend": benchmark.label,
        "median": duration(latency.median_ns),
        "+/-": uncertainty,
        "CPU time": _cpu_median(benchmark),
        "speed-up": speedup(benchmark),
        "startup": duration(benchmark.startup_ns),
        "peak": peak_memory(benchmark),
        "delegated": "" if _is_on_board(benchmark) else _delegation_cell(benchmark.delegation),
    }


def _delegation_cell(delegation: Delegation) -> str:
    if delegation.delegated_ops is None:
        return "partly" if delegation.complete is False else "?"
    return f"{delegation.delegated_ops}/{delegation.total_ops}"


def _machines(benchmarks: Sequence[Benchmark]) -> Iterator[Fact]:
    """Describe each machine once, with the runtimes that ran on it."""
    backends = defaultdict(list)
    for benchmark in benchmarks:
        place = benchmark.settings.get("host") or benchmark.settings.get("port") or "this machine"
        backends[place, benchmark.host].append(benchmark.backend)
    for (place, machine), names in backends.items():
        yield place, describe_machine(machine, *names)
