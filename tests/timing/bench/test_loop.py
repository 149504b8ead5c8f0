import time

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import Listener

DENSE = models.dense(64)


@pytest.mark.parametrize("pace", [{"delay": "30ms"}, {"frequency": 33}])
def test_paced_runs_start_no_sooner_than_asked(pace):
    starts = []
    listener = Listener(on_single_run_start=lambda _: starts.append(time.perf_counter()))
    litegauge.bench(DENSE, runs=4, warmup=0, listeners=[listener], **pace)
    assert starts[-1] - starts[0] >= 0.085


@pytest.mark.parametrize(
    ("pace", "gap_ns"), [({"delay": "5ms"}, 5_902_000), ({"frequency": 200}, 5_000_000)]
)
def test_a_delay_follows_each_run_and_a_frequency_includes_it(computer, networks, pace, gap_ns):
    starts = []
    listener = Listener(on_single_run_start=lambda _: starts.append(computer.clock.ns))
    litegauge.bench("a.tflite", backend="fake", runs=4, warmup=0, listeners=[listener], **pace)
    assert np.diff(starts).tolist() == [gap_ns] * 3


def test_the_time_limit_stops_the_runs_and_says_so():
    result = litegauge.bench(DENSE, runs=1000, delay=0.02, max_time=0.05)
    assert result.benchmarks[0].latency.count <= 3
    assert "max-time" in codes(result)
