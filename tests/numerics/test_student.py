import pytest
import scipy.stats

from litegauge.numerics.student import t_critical


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 30, 999])
@pytest.mark.parametrize("confidence", [0.95, 0.99, 0.999])
def test_t_matches_scipy(confidence, freedom):
    expected = scipy.stats.t.ppf((1 + confidence) / 2, freedom)
    assert t_critical(confidence, freedom) == pytest.approx(expected, rel=1e-8)
