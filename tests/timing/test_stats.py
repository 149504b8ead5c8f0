import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from litegauge.timing import stats


@given(st.lists(st.integers(0, 10**12), min_size=2, max_size=200))
def test_the_summary_matches_numpy(values):
    found = stats.summarize([np.array(values)])
    figures = (found.median_ns, found.p90_ns, found.p99_ns, found.mean_ns, found.std_ns)
    expected = (*np.percentile(values, (50, 90, 99)), np.mean(values), np.std(values, ddof=1))
    assert figures == pytest.approx(expected)
    assert sum(found.histogram.counts) == found.count == len(values)


@pytest.mark.parametrize("count", [6, 7, 50, 1000, 1001, 5000])
def test_the_median_interval_matches_scipy(count):
    values = np.random.default_rng(count).permutation(count)
    expected = scipy.stats.quantile_test(values).confidence_interval(0.95)
    assert stats.median_interval(values) == pytest.approx(tuple(expected), abs=count > 1000)


def test_too_few_runs_give_no_interval():
    assert stats.median_interval(np.arange(5)) == (None, None)


def test_the_interval_covers_the_truth_despite_a_bias_in_each_process():
    random, covered = np.random.default_rng(0), 0
    for _ in range(300):
        biases = random.normal(0, 0.03, 5)
        found = stats.summarize([1e6 * random.lognormal(bias, 0.02, 50) for bias in biases])
        covered += found.median_low_ns <= 1e6 <= found.median_high_ns
    assert covered >= 0.92 * 300


def test_upstreams_eleven_fields():
    assert stats.UpstreamStat.of([2000, 9000, 4000]) == (0, 2, 4, 9, 2, 3, 15, 101, 0, 5, 2)
    assert stats.UpstreamStat.of([]) == (1, 0, 0, -(2**63), 2**63 - 1, 0, 0, 0, 1, 0, 0)
    assert stats.UpstreamStat.of([600] * 1000).avg == 0.6
