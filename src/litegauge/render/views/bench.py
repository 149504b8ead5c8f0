"""One benchmark in full, or several as a table."""

from collections.abc import Iterator
from itertools import pairwise

from litegauge.render.blocks import Bars, Block, Facts, Table, Text
from litegauge.render.words import machine, short_names
from litegauge.results.records import Machine
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.timing.delegation import Delegation
from litegauge.units import counted, dims, duration, listed, size


def view(result: BenchResult) -> Iterator[Block]:
    rows = result.benchmarks
    if len(rows) == 1 and not result.failures:
        yield from _one(rows[0])
    else:
        yield from _several(result)
    if (budget := result.settings.get("max_median_ns")) is not None and rows:
        over = [row for row in rows if row.over_budget]
        for row in over:
            median = f"the median of {duration(row.latency.median_ns)}"
            excess = f"{duration(row.latency.median_ns - budget)} over {duration(budget)}"
            yield Text(f"Too slow: {row.model.name} on {row.label}: {median} is {excess}.", "bad")
        if not over and not result.failures:
            yield Text(f"Within the limit of {duration(budget)}.", "good")


def _one(row: Benchmark) -> Iterator[Block]:
    latency, processes = row.latency, len(row.processes)
    yield Text(f"{row.model.name} on {row.label}", "heading")
    median = duration(latency.median_ns)
    if latency.median_low_ns is not None and latency.median_high_ns is not None:
        scope = "" if processes > 1 else ", within this process"
        bounds = f"{duration(latency.median_low_ns)} to {duration(latency.median_high_ns)}"
        median += f"  (95% interval {bounds}{scope})"
    spread = (latency.min_ns, latency.p90_ns, latency.p99_ns, latency.max_ns)
    yield Facts(
        [
            ("median", median),
            ("mean", f"{duration(latency.mean_ns)}, deviation {duration(latency.std_ns)}"),
            ("spread", "min {}, p90 {}, p99 {}, max {}".format(*map(duration, spread))),
            ("runs", f"{latency.count:,} in {counted(processes, 'process', 'processes')}"),
        ]
    )
    if latency.count > 1:
        edges, counts = latency.histogram.edges_ns, latency.histogram.counts
        labels = [f"{duration(low)} to {duration(high)}" for low, high in pairwise(edges)]
        labels[-1] = f"{duration(edges[-2])} and up"
        yield Bars([(label, n, f"{n:,}") for label, n in zip(labels, counts, strict=True)])
    warmup = "none"
    if row.warmup:
        warmup = f"{counted(row.warmup.count, 'run')}, mean {duration(row.warmup.mean_ns)}"
    memory = "not available on this system"
    if row.memory:
        memory = f"+{size(row.memory.load_bytes)} at load, +{size(row.memory.peak_bytes)} at peak"
    inputs = listed((f"{each.name} {dims(each.shape)} {each.type}" for each in row.inputs), 4)
    rate = f"{1e9 / max(latency.mean_ns, 1):,.1f} runs/s"
    yield Facts(
        [
            ("startup", duration(row.startup_ns)),
            ("first inference", duration(row.first_inference_ns)),
            ("warm-up", warmup),
            ("input", f"{inputs or 'none'} ({counted(row.input_bytes, 'byte')})"),
            ("throughput", f"{row.throughput_mib_per_s:,.2f} MiB/s of input, {rate}"),
            ("memory", memory),
            ("delegated", _delegated(row.delegation)),
            ("machine", machine(row.host, row.backend)),
        ]
    )
    if row.backend == "micro":
        yield Text("These are this machine's times, not a microcontroller's.", "quiet")


def _delegated(found: Delegation) -> str:
    if found.delegated_ops is None:
        return "not all ops" if found.complete is False else "the runtime does not say"
    text = f"{found.delegated_ops:,} of {counted(found.total_ops, 'op')}"
    if found.partitions:
        text += f" in {counted(found.partitions, 'partition')}"
    if found.delegated_ops and found.remaining:
        text += f"; not op {listed(found.remaining)}"
    return text


def _several(result: BenchResult) -> Iterator[Block]:
    names = [row.model.name for row in result.benchmarks] + [each.model for each in result.failures]
    names = list(dict.fromkeys(names))
    rows: list[tuple[str, ...]] = []
    for name, short in zip(names, short_names(names), strict=True):
        found = [_row(row) for row in result.benchmarks if row.model.name == name]
        found += [(f.label, "failed", *[""] * 4) for f in result.failures if f.model == name]
        rows += [(short, *cells) for cells in found]
    headers = ("model", "backend", "median", "+/-", "startup", "peak", "delegated")
    if len(names) == 1:
        yield Text(names[0], "heading")
        yield Table(headers[1:], "wrrrrr", [row[1:] for row in rows])
    else:
        yield Table(headers, "wwrrrrr", rows)
    backends: dict[tuple[str, Machine], list[str]] = {}
    for row in result.benchmarks:
        place = row.settings.get("host") or "this machine"
        backends.setdefault((place, row.host), []).append(row.backend)
    if backends:
        yield Facts([(place, machine(host, *used)) for (place, host), used in backends.items()])


def _row(row: Benchmark) -> tuple[str, ...]:
    latency, taken = row.latency, row.delegation
    high = latency.median_high_ns
    return (
        row.label,
        duration(latency.median_ns),
        "" if high is None else f"{high / max(latency.median_ns, 1) - 1:.1%}",
        duration(row.startup_ns),
        size(row.memory.peak_bytes) if row.memory else "",
        ("partly" if taken.complete is False else "?")
        if taken.delegated_ops is None
        else f"{taken.delegated_ops}/{taken.total_ops}",
    )
