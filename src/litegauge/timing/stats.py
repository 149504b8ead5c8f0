"""Statistics of timings."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.results.records import Record

CONFIDENCE = 0.95
_BINS = 8


class Histogram(Record, frozen=True):
    """Equal bins from the minimum to p99. The last bin takes the slower runs too."""

    edges_ns: list[float]
    counts: list[int]


class Latency(Record, frozen=True, kw_only=True):
    """A summary of one or more runs. The median's 95% interval is null if too few were made."""

    count: int
    median_ns: float
    median_low_ns: float | None
    median_high_ns: float | None
    mean_ns: float
    std_ns: float
    min_ns: int
    max_ns: int
    p90_ns: float
    p99_ns: float
    histogram: Histogram


class UpstreamStat(NamedTuple):
    """The eleven statistics of upstream's benchmark_model, in its whole microseconds."""

    empty: bool
    first: int
    newest: int
    max: int
    min: int
    count: int  # type: ignore[assignment]
    sum: int
    squared_sum: float
    all_same: bool
    avg: float
    std_deviation: int

    @classmethod
    def of(cls, samples_ns: Sequence[int] | Array) -> "UpstreamStat":
        us = microseconds(samples_ns)
        if not us.size:
            return cls(True, 0, 0, -(2**63), 2**63 - 1, 0, 0, 0.0, True, 0.0, 0)
        low, high, total = int(us.min()), int(us.max()), int(us.sum())
        squares, mean = float(np.square(us, dtype=np.float64).sum()), total / us.size
        variance = 0 if low == high else max(0, int(squares / us.size - mean**2))
        ends = int(us[0]), int(us[-1])
        deviation = math.isqrt(variance)
        return cls(False, *ends, high, low, us.size, total, squares, low == high, mean, deviation)


def microseconds(samples_ns: Sequence[int] | Array) -> Array:
    """What a microsecond clock would have read. Truncating each run would bias the mean."""
    return np.diff(np.cumsum(samples_ns, dtype=np.int64) // 1000, prepend=0)


def summarize(processes: Sequence[Array]) -> Latency:
    """Summarize the runs of each process, of which there is at least one."""
    pooled = np.concatenate(processes)
    low, high = int(pooled.min()), int(pooled.max())
    middle, p90, p99 = quantiles(pooled, (0.5, 0.9, 0.99))
    if len(processes) > 1:
        # Runs in one process share its bias, so a process is one observation.
        logs = np.log([max(1.0, median(each)) for each in processes])
        factor = math.exp(half_width(logs, CONFIDENCE))
        bounds: tuple[float | None, float | None] = (middle / factor, middle * factor)
    else:
        bounds = median_interval(pooled)
    edges = np.linspace(low, max(p99, low + _BINS), _BINS + 1)
    counts, _ = np.histogram(np.minimum(pooled, edges[-1]), edges)
    return Latency(
        count=pooled.size,
        median_ns=middle,
        median_low_ns=bounds[0],
        median_high_ns=bounds[1],
        mean_ns=float(pooled.mean()),
        std_ns=float(pooled.std(ddof=1)) if pooled.size > 1 else 0.0,
        min_ns=low,
        max_ns=high,
        p90_ns=p90,
        p99_ns=p99,
        histogram=Histogram(edges.tolist(), counts.tolist()),
    )


def quantiles(values: Array, shares: Sequence[float]) -> list[float]:
    """Linearly interpolated, as numpy.quantile is; that imports numpy.ma, which slows start-up."""
    places = np.array(shares) * (len(values) - 1)
    ordered = np.sort(values)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return [float(value) for value in below + (above - below) * (places % 1)]


def median(values: Array | Sequence[float]) -> float:
    return quantiles(np.asarray(values), (0.5,))[0]


def median_interval(values: Array) -> tuple[float, float] | tuple[None, None]:
    """The narrowest pair of order statistics that holds the median with 95% confidence."""
    n = len(values)
    if n <= 1000:
        ways = np.cumsum([math.comb(n, k) / 2**n for k in range(n // 2 + 1)])
        outside = int(np.sum(ways <= (1 - CONFIDENCE) / 2))
    else:
        outside = int((n + 1) / 2 - 0.98 * math.sqrt(n))  # The normal approximation.
    if outside < 1:
        return None, None
    ordered = np.sort(values)
    return float(ordered[outside - 1]), float(ordered[-outside])


def half_width(values: Array, confidence: float) -> float:
    """Half of Student's interval for the mean of two or more values."""
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return t_critical(confidence, len(values) - 1) * error


def t_critical(confidence: float, freedom: int) -> float:
    """The t with that probability between -t and t. It saves depending on scipy."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_within(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _t_within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) tan(angle)), a finite series for whole degrees of freedom."""
    sine, cosine = math.sin(angle), math.cos(angle)
    odd = freedom % 2
    term, total = cosine if odd else 1.0, 0.0
    for k in range(1 + odd, freedom, 2):
        total += term
        term *= cosine**2 * k / (k + 1)
    return (angle + sine * total) * 2 / math.pi if odd else sine * total
