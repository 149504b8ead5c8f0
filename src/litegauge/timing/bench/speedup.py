"""What more threads gain: the speed-up of each row of a sweep over thread counts."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from litegauge.options.table import SWEPT
from litegauge.timing.bench.result import Benchmark


def with_speedups(rows: Sequence[Benchmark]) -> list[Benchmark]:
    """Set `speedup` in each row that has another which differs only in its thread count."""
    groups = defaultdict(list)
    for row in rows:
        groups[_all_but_threads(row)].append(row)
    return [_with_speedup(row, groups[_all_but_threads(row)]) for row in rows]


def _all_but_threads(row: Benchmark) -> tuple[object, ...]:
    return row.model, *(row.settings.get(name) for name in SWEPT if name != "threads")


def _with_speedup(row: Benchmark, group: Sequence[Benchmark]) -> Benchmark:
    if all(other.threads == row.threads for other in group):
        return row
    fewest = min(group, key=lambda other: other.threads)
    speedup = max(fewest.latency.median_ns, 1) / max(row.latency.median_ns, 1)
    return msgspec.structs.replace(row, speedup=speedup)
