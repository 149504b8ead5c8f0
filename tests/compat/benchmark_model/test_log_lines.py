import numpy as np

from litegauge.compat.benchmark_model.log_lines import phase_text


def test_stat_text():
    texts = [phase_text(1000 * np.array(us, np.int64)) for us in ([], [5], [5, 5], [9, 1, 4])]
    assert texts == [
        "count=0 p5=0 median=0 p95=0",
        "count=1 curr=5 p5=5 median=5 p95=5",
        "count=2 curr=5(all same) p5=5 median=5 p95=5",
        "count=3 first=9 curr=4 min=1 max=9 avg=4.66667 std=3 p5=1 median=4 p95=9",
    ]
