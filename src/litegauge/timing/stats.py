"""Summaries of the times of many runs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.numerics.student import half_width
from litegauge.results.records import Record

_CONFIDENCE = 0.95
_NORMAL_QUANTILE = 1.96  # For that confidence.
_MAX_EXACT_COUNT = 1000  # Beyond this, the normal distribution stands in for the binomial one.
_BINS = 8
_INT64 = np.iinfo(np.int64)


class Histogram(Record, frozen=True):
    """Runs counted in equal bins from the minimum to p99. The last bin takes slower runs too."""

    edges_ns: list[float]
    counts: list[int]


class Latency(Record, frozen=True, kw_only=True):
    """A summary of the times of one or more runs.

    `median_low_ns` and `median_high_ns` bound the median with 95% confidence. They are null if
    there were too few runs.
    """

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


class Interval(NamedTuple):
    """A confidence interval. Both bounds are None if there were too few values."""

    low: float | None
    high: float | None


class UpstreamStat(NamedTuple):
    """The eleven statistics of TFLite's benchmark_model, in its whole microseconds."""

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
        """Compute the statistics of these runs, of which there may be none."""
        samples_us = microseconds(samples_ns)
        count = samples_us.size
        if not count:
            return _NO_RUNS
        fastest = int(samples_us.min())
        slowest = int(samples_us.max())
        total = int(samples_us.sum())
        squared_sum = float(np.square(samples_us, dtype=np.float64).sum())
        mean = total / count
        all_same = fastest == slowest
        variance = 0 if all_same else _variance(squared_sum, count, mean)
        return cls(
            empty=False,
            first=int(samples_us[0]),
            newest=int(samples_us[-1]),
            max=slowest,
            min=fastest,
            count=count,
            sum=total,
            squared_sum=squared_sum,
            all_same=all_same,
            avg=mean,
            std_deviation=math.isqrt(variance),
        )

    @property
    def variance(self) -> int:
        """The variance, which upstream has only in its op profile."""
        return 0 if self.all_same else _variance(self.squared_sum, self.count, self.avg)


def _variance(squared_sum: float, count: int, mean: float) -> int:
    return max(0, int(squared_sum / count - mean**2))


_NO_RUNS = UpstreamStat(
    empty=True,
    first=0,
    newest=0,
    max=_INT64.min,
    min=_INT64.max,
    count=0,
    sum=0,
    squared_sum=0.0,
    all_same=True,
    avg=0.0,
    std_deviation=0,
)


def microseconds(samples_ns: Sequence[int] | Array) -> Array:
    """The runs as a microsecond clock would have read them. Truncating each would bias the mean."""
    ends_us = np.cumsum(samples_ns, dtype=np.int64) // 1000
    return np.diff(ends_us, prepend=0)


def summarize(processes: Sequence[Array]) -> Latency:
    """Summarize the nanoseconds of the runs of one or more processes, an array for each."""
    pooled = np.concatenate(processes)
    fastest = int(pooled.min())
    middle, p90, p99 = quantiles(pooled, (0.5, 0.9, 0.99))
    if len(processes) > 1:
        interval = _interval_across_processes(middle, processes)
    else:
        interval = median_interval(pooled)
    return Latency(
        count=pooled.size,
        median_ns=middle,
        median_low_ns=interval.low,
        median_high_ns=interval.high,
        mean_ns=float(pooled.mean()),
        std_ns=float(pooled.std(ddof=1)) if pooled.size > 1 else 0.0,
        min_ns=fastest,
        max_ns=int(pooled.max()),
        p90_ns=p90,
        p99_ns=p99,
        histogram=_histogram(pooled, fastest, p99),
    )


def _interval_across_processes(middle: float, processes: Sequence[Array]) -> Interval:
    # The runs of one process share its bias, so a process is one observation.
    log_medians = np.log([max(1.0, median(samples)) for samples in processes])
    factor = math.exp(half_width(log_medians, _CONFIDENCE))
    return Interval(middle / factor, middle * factor)


def _histogram(samples: Array, low: int, high: float) -> Histogram:
    high = max(high, low + _BINS)  # No bin is narrower than a nanosecond.
    edges = np.linspace(low, high, _BINS + 1)
    counts, _ = np.histogram(np.minimum(samples, edges[-1]), edges)
    return Histogram(edges.tolist(), counts.tolist())


def quantiles(values: Array, shares: Sequence[float]) -> list[float]:
    """The quantiles at these shares from 0 to 1, interpolated linearly.

    numpy.quantile gives the same, but it imports numpy.ma, which slows start-up.
    """
    places = np.array(shares) * (len(values) - 1)
    ordered = np.sort(values)
    below = ordered[np.floor(places).astype(int)]
    above = ordered[np.ceil(places).astype(int)]
    interpolated = below + (above - below) * (places % 1)
    return [float(value) for value in interpolated]


def median(values: Array | Sequence[float]) -> float:
    """The median of one or more values."""
    return quantiles(np.asarray(values), (0.5,))[0]


def median_interval(values: Array) -> Interval:
    """The narrowest pair of order statistics that holds the median with 95% confidence."""
    n = len(values)
    # The number of values below the true median is binomial.
    if n <= _MAX_EXACT_COUNT:
        at_most_k = np.cumsum([math.comb(n, k) / 2**n for k in range(n // 2 + 1)])
        rank = int(np.sum(at_most_k <= (1 - _CONFIDENCE) / 2))
    else:
        rank = int((n + 1) / 2 - _NORMAL_QUANTILE / 2 * math.sqrt(n))
    if rank < 1:
        return Interval(None, None)
    ordered = np.sort(values)
    return Interval(float(ordered[rank - 1]), float(ordered[-rank]))
