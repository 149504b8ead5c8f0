"""Upstream's text for a series of times."""

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.timing.stats import UpstreamStat, microseconds


def percentiles(samples_ns: Array) -> list[int]:
    """The 5th, 50th and 95th, in microseconds and without interpolation."""
    ordered = np.sort(microseconds(samples_ns))
    return [int(ordered[len(ordered) * p // 100]) if len(ordered) else 0 for p in (5, 50, 95)]


def stat_text(samples_ns: Array) -> str:
    stat = UpstreamStat.of(samples_ns)
    if stat.empty:
        return "count=0"
    if stat.all_same:
        return f"count={stat.count} curr={stat.newest}" + "(all same)" * (stat.count > 1)
    return (
        f"count={stat.count} first={stat.first} curr={stat.newest} min={stat.min} max={stat.max} "
        f"avg={stat.avg:g} std={stat.std_deviation}"
    )


def phase_text(samples_ns: Array) -> str:
    return "{} p5={} median={} p95={}".format(stat_text(samples_ns), *percentiles(samples_ns))
