import numpy as np
from fakes import COMPUTER
from support import codes

import litegauge
from litegauge.testing import Builder
from litegauge.timing import stats
from litegauge.timing.bench import schedule
from litegauge.timing.bench.warnings import drift_warnings, noise_warnings


def warnings_of(backend="fake", **keywords):
    result = litegauge.bench("a.tflite", backend=backend, **keywords)
    return [(warning.code, warning.message) for warning in result.warnings]


def test_noise_and_drift_are_noticed():
    def warned(samples):
        noise = noise_warnings(stats.summarize(samples), samples, COMPUTER)
        return [warning.code for warning in (*noise, *drift_warnings(samples, COMPUTER))]

    steady = np.random.default_rng(0).normal(1e6, 1e3, 300)
    assert warned([steady, steady]) == []
    assert warned([steady, steady * 1.3]) == ["noisy"]
    assert warned([steady * np.linspace(1, 1.2, 300)]) == ["drift"]


def test_a_tiny_model_is_near_the_call_floor():
    b = Builder()
    result = litegauge.bench(b.build(b.input((1,)) + 1.0), runs=200)
    assert "call-floor" in codes(result)


def test_processes_that_disagree_call_for_more_of_them(computer, networks):
    computer.slowdown = lambda model: 1 + 0.1 * model.session.number
    message = (
        "The timing is unsteady: the true median may be anywhere from 918 us to 1.28 ms. "
        "Close other programs, or raise --processes."
    )
    assert warnings_of(runs=9, processes=5) == [("noisy", message)]


def test_a_noisy_board_gets_no_advice_about_processes_or_other_programs(board, networks):
    board.slowdown = lambda model: 1 + 0.1 * (model.invokes % 3)
    message = (
        "The timing is unsteady: the true median may be anywhere from 910 us to 1.09 ms. "
        "Raise --runs."
    )
    assert warnings_of("board", runs=9) == [("noisy", message)]


def test_a_board_that_slows_down_is_not_said_to_be_shared(board, networks):
    board.slowdown = lambda model: 1.2 if model.invokes >= 200 else 1
    message = (
        "The last runs were 20% slower than the first. The device may be throttling: try --delay."
    )
    assert warnings_of("board", runs=300, warmup=0) == [("drift", message)]


def test_more_threads_than_cpus(computer, networks):
    assert warnings_of(threads=4, runs=1) == []
    message = "5 threads share 4 CPUs. Lower --threads."
    assert warnings_of(threads=5, runs=1) == [("too-many-threads", message)]


def test_a_frequency_that_the_model_is_too_slow_for(computer, networks):
    assert warnings_of(frequency=1000, runs=10) == []
    message = "It made 1,108.6 runs a second, not 2000. Lower --frequency."
    assert warnings_of(frequency=2000, runs=10) == [("frequency-missed", message)]


def test_a_minimum_time_that_needs_more_runs_than_the_limit(computer, networks, monkeypatch):
    monkeypatch.setattr(schedule, "MAX_RUNS", 1000)
    message = "It stopped at the limit of 1,000 runs. Lower --min-time."
    assert warnings_of(min_time=10) == [("max-runs", message)]
