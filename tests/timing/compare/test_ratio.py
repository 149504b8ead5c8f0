import math

import numpy as np
import pytest
from scipy import stats as scipy_stats

from litegauge.timing.compare.ratio import (
    Ratio,
    pair_log_ratio,
    paired_ratio,
    sequential_ratio,
    unpaired_ratio,
)


def simulated_pairs(chance, true_ratio, count=20):
    """Pairs whose blocks share a drift, with a bias for each process and rare large outliers."""
    for _ in range(count):
        drift = np.exp(np.cumsum(chance.normal(0, 0.01, 32))).reshape(16, 2)
        spikes = np.where(chance.random((16, 2)) < 0.05, chance.uniform(1.5, 6, (16, 2)), 1)
        bias = np.exp(chance.standard_t(4, 2) * 0.004)
        blocks = 1e5 * drift * spikes * bias * (1, true_ratio)
        yield pair_log_ratio(list(zip("AB" * len(blocks), blocks.ravel(), strict=True)))


def test_the_interval_is_students():
    logs = np.random.default_rng(0).normal(0.02, 0.01, 9)
    expected = scipy_stats.ttest_1samp(logs, 0).confidence_interval(0.99)
    ratio = paired_ratio(list(logs))
    assert np.log([ratio.low, ratio.high]) == pytest.approx(tuple(expected), rel=1e-9)


def test_a_pair_is_summed_up_by_its_interquartile_mean():
    a, b = np.random.default_rng(1).uniform(100, 200, (2, 14))
    turns = list(zip("AB" * 14, np.column_stack([a, b]).ravel(), strict=True))
    logs = np.log([*(b / a), *(b[:-1] / a[1:])])
    assert pair_log_ratio(turns) == pytest.approx(scipy_stats.trim_mean(logs, 0.25))


@pytest.mark.parametrize("order", ["ABABA", "BABAB", "ABBA", "ABABBABA"])
def test_a_steady_drift_cancels_whichever_side_begins(order):
    turns = [(side, {"A": 100, "B": 102}[side] * 1.05**step) for step, side in enumerate(order)]
    assert pair_log_ratio(turns) == pytest.approx(math.log(1.02))


def test_saved_results_get_welchs_interval_with_whole_degrees_of_freedom():
    chance = np.random.default_rng(2)
    a, b = chance.normal(100, 1, 5), chance.normal(110, 4, 8)
    test = scipy_stats.ttest_ind(np.log(b), np.log(a), equal_var=False)
    low, high = test.confidence_interval(0.99)
    widening = scipy_stats.t.ppf(0.995, int(test.df)) / scipy_stats.t.ppf(0.995, test.df)
    ratio = unpaired_ratio(a, b)
    assert math.log(ratio.value) == pytest.approx((low + high) / 2)
    assert math.log(ratio.high / ratio.low) == pytest.approx((high - low) * widening)


@pytest.mark.parametrize("true_ratio", [1.0, 1.01, 1.02])
def test_stopping_early_keeps_the_stated_confidence(true_ratio):
    chance = np.random.default_rng(3)
    found = [sequential_ratio(simulated_pairs(chance, true_ratio), 0.01, None) for _ in range(400)]
    misses = sum(not ratio.low <= true_ratio <= ratio.high for ratio in found)
    assert misses <= scipy_stats.binom.ppf(0.99, 400, 0.01)
    if true_ratio == 1.02:
        assert np.mean([ratio.verdict(0.01) == "slower" for ratio in found]) >= 0.9


def test_a_plain_difference_stops_at_the_first_look():
    pairs = simulated_pairs(np.random.default_rng(4), 1.5)
    assert sequential_ratio(pairs, 0.01, None).verdict(0.01) == "slower"
    assert len(list(pairs)) == 14


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.995, 1.005, "same"),
        (1.002, 1.008, "same"),
        (1.002, 1.02, "slower"),
        (0.9, 0.999, "faster"),
        (0.995, 1.02, "inconclusive"),
    ],
)
def test_verdicts(low, high, verdict):
    assert Ratio((low + high) / 2, low, high).verdict(0.01) == verdict


@pytest.mark.parametrize(
    ("ratio", "gate", "settles"),
    [
        (Ratio(1.0, 0.995, 1.005), None, True),
        (Ratio(1.02, 1.002, 1.04), None, True),
        (Ratio(0.98, 0.96, 0.998), None, True),
        (Ratio(1.007, 1.002, 1.012), None, False),
        (Ratio(1.02, 0.99, 1.05), None, False),
        (Ratio(1.02, 1.002, 1.04), 0.03, False),
        (Ratio(1.02, 1.002, 1.04), 0.05, True),
    ],
)
def test_what_ends_a_comparison_early(ratio, gate, settles):
    assert ratio.settles(0.01, gate) == settles
