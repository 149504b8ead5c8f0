"""Compare two bench results that were saved earlier."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from litegauge.errors import UsageError
from litegauge.results import json_file
from litegauge.results.records import Notice
from litegauge.timing import stats
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.timing.compare.ratio import Ratio, unpaired
from litegauge.timing.compare.result import Side
from litegauge.units import listed

_SELECTORS = ("backend", "threads", "accelerator", "python", "host")
# One process says nothing of the spread between processes. On a shared machine, two plain runs of
# one model were seen to differ by up to a third.
_ALLOWANCE = 0.35


def compare_saved(
    sources: Sequence[Any],
    sets: Sequence[Mapping[str, Any]],
    options: Mapping[str, Any],
    force: bool,
    warnings: list[Notice],
) -> tuple[list[Side], Ratio, bool]:
    """The two sides, their ratio, and whether its interval was measured."""
    for name, value in options.items():
        if value is not None and value is not False and name not in _SELECTORS:
            flag = f"--{name.replace('_', '-')}"
            raise UsageError(f"{flag} needs models, not saved results", "Leave it out.")
    (a, a_facts), (b, b_facts) = map(_chosen_row, sources, sets)
    warnings += _check_alike(a_facts, b_facts, force)
    medians = [[stats.median(each.samples_ns) for each in row.processes] for row in (a, b)]
    sides = [
        Side(
            model=row.model,
            label=row.label,
            settings=row.settings,
            host=row.host,
            median_ns=stats.median(own),
            process_medians_ns=own,
            memory=row.memory,
        )
        for row, own in zip((a, b), medians, strict=True)
    ]
    return sides, *_saved_ratio(a, b, medians, warnings)


def _chosen_row(source: Any, options: Mapping[str, Any]) -> tuple[Benchmark, dict[str, Any]]:
    """The one benchmark that the options select, and how it was measured."""
    name = "the result" if isinstance(source, BenchResult) else source
    result = source if isinstance(source, BenchResult) else json_file.read(source, _bench_only)
    wanted = {key: options[key] for key in _SELECTORS if options.get(key) is not None}
    rows = [r for r in result.benchmarks if all(r.settings.get(k) == v for k, v in wanted.items())]
    if len(rows) != 1:
        held = listed(f"{Path(row.model.name).name} on {row.label}" for row in result.benchmarks)
        raise UsageError(
            f"{name} holds {len(rows)} {'such ' * bool(wanted)}benchmarks, and compare needs one",
            f"Choose with --backend or --threads. It has: {held or 'none'}.",
        )
    (row,) = rows
    if not row.processes or not all(each.samples_ns for each in row.processes):
        raise UsageError(f"{name} is a damaged bench result: it has no samples")
    method = {
        "sampling": "several processes" if len(row.processes) > 1 else "one process",
        "warm-up": "some" if row.warmup else "none",
        "delay": f"{result.settings.get('delay_s') or 0} s",
        "frequency": f"{result.settings.get('frequency_hz') or 0} Hz",
        "runs": "in batches" if row.batched else "one at a time",
    }
    host = row.host
    machine = {"CPU": host.cpu, "CPU count": host.cpu_count, "architecture": host.machine}
    return row, machine | {"system": host.system.partition(" ")[0]} | method


def _bench_only(kind: str) -> type[BenchResult]:
    if kind != "bench":
        raise UsageError(
            f"compare reads bench results, not one of '{kind}'", "Save one with bench --save."
        )
    return BenchResult


def _check_alike(a: Mapping[str, Any], b: Mapping[str, Any], force: bool) -> Iterator[Notice]:
    if unlike := "; ".join(f"{key} ({a[key]}, {b[key]})" for key in a if a[key] != b[key]):
        if not force:
            raise UsageError(
                f"the results are from unlike hosts or methods: {unlike}",
                "Measure both alike, or add --force.",
            )
        yield Notice("unlike-results", f"The ratio also reflects these differences: {unlike}.")


def _saved_ratio(
    a: Benchmark, b: Benchmark, medians: list[list[float]], warnings: list[Notice]
) -> tuple[Ratio, bool]:
    """The ratio, and whether its interval was measured rather than allowed for."""
    message = (
        "A and B were not interleaved, so any change in the machine between the two runs counts "
        "as theirs: often 4 to 9% on a shared one. Give compare the two models instead."
    )
    warnings.append(Notice("not-interleaved", message))
    if min(map(len, medians)) > 1:
        return unpaired(*medians), True
    message = (
        f"One process cannot show how much processes vary, so the interval is a fixed allowance "
        f"of {_ALLOWANCE:.0%}. Save results without --runs, or with --processes 5."
    )
    warnings.append(Notice("one-process", message))
    log = math.log(max(b.latency.median_ns, 1) / max(a.latency.median_ns, 1))
    return Ratio.around(log, math.log1p(_ALLOWANCE)), False
