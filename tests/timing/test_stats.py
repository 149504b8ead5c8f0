import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from litegauge.timing import stats
from litegauge.timing.bench import warnings


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 30, 999])
@pytest.mark.parametrize("confidence", [0.95, 0.99, 0.999])
def test_t_matches_scipy(confidence, freedom):
    expected = scipy.stats.t.ppf((1 + confidence) / 2, freedom)
    assert stats.t_critical(confidence, freedom) == pytest.approx(expected, rel=1e-8)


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


def test_noise_and_drift_are_noticed():
    def doubts(samples):
        found = [*warnings.noise(stats.summarize(samples), samples), *warnings.drift(samples)]
        return [notice.code for notice in found]

    steady = np.random.default_rng(0).normal(1e6, 1e3, 300)
    assert doubts([steady, steady]) == []
    assert doubts([steady, steady * 1.3]) == ["noisy"]
    assert doubts([steady * np.linspace(1, 1.2, 300)]) == ["drift"]
