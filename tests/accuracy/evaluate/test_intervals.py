import numpy as np
import pytest
from scipy import stats

from litegauge.accuracy.evaluate import intervals


@pytest.mark.parametrize("correct, count", [(0, 1), (1, 1), (0, 7), (10, 10), (3, 8), (901, 1000)])
def test_wilson_is_scipys(correct, count):
    expected = stats.binomtest(correct, count).proportion_ci(method="wilson")
    assert intervals.wilson(correct, count) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("count", [10, 50, 1000])
@pytest.mark.parametrize("lose, gain", [(0.01, 0.0), (0.01, 0.005), (0.1, 0.1), (0.3, 0.05)])
def test_the_paired_interval_holds_the_true_difference(count, lose, gain):
    draws = np.random.default_rng(0).multinomial(count, [lose, gain, 1 - lose - gain], 2000)
    spans = [intervals.paired_shares(lost, gained, count) for lost, gained, _ in draws]
    assert np.mean([low <= gain - lose <= high for low, high in spans]) > 0.94


@pytest.mark.parametrize("lost, gained", [(4, 0), (5, 0), (6, 0), (9, 5), (20, 5), (60, 50)])
def test_the_verdict_agrees_with_mcnemars_exact_test(lost, gained):
    span = intervals.paired_shares(lost, gained, 1000)
    is_worse = intervals.verdict(span, 0.01, more_is_better=True) == "worse"
    assert is_worse == (stats.binomtest(lost, lost + gained).pvalue < 0.05)


@pytest.mark.parametrize(
    "count, verdict", [(10, "inconclusive"), (200, "inconclusive"), (300, "same")]
)
def test_few_cases_without_a_change_prove_nothing(count, verdict):
    span = intervals.paired_shares(0, 0, count)
    assert intervals.verdict(span, 0.01, more_is_better=True) == verdict
