import pytest
from support import codes

import litegauge
from litegauge.cli.main import run

pytestmark = pytest.mark.usefixtures("networks")


@pytest.mark.parametrize("command", ["bench", "profile"])
def test_a_runtime_that_shared_its_cpu_is_noticed(computer, command):
    computer.cpu_share = 0.6
    result = getattr(litegauge, command)("a.tflite", backend="fake")
    assert codes(result) == ["shared-cpu"]
    assert "a CPU for only 60% of the timed runs" in result.warnings[0].message


def test_bench_shows_cpu_time_beside_the_wall_time(computer, capsys):
    computer.cpu_share = 0.25
    computer.has_cpu_clock = True
    (row,) = litegauge.bench("a.tflite", backend="fake", runs=10).benchmarks
    assert (row.latency.median_ns, row.cpu_latency.median_ns) == (902_000, 225_500)
    assert row.cpu_share == 0.25
    assert run(["bench", "a.tflite", "--backend", "fake"]) == 0
    assert "  CPU time  226 us  (the median without" in capsys.readouterr().out


def test_a_profile_is_by_cpu_time_and_says_so(computer):
    computer.cpu_share = 0.5
    computer.has_cpu_clock = True
    result = litegauge.profile("a.tflite", backend="fake")
    assert [op.median_ns for op in result.operators] == [200_000, 50_000, 200_000]
    assert (result.total_ns, result.is_cpu_time) == (451_000, True)
    assert "These figures are CPU time" in result.warnings[0].message


@pytest.mark.parametrize(("threads", "median_ns"), [([1, 1], 451_000), ([1, 2], 902_000)])
def test_a_comparison_is_by_cpu_time_only_if_both_sides_have_it(computer, threads, median_ns):
    computer.cpu_share = 0.5
    computer.has_cpu_clock = True
    result = litegauge.compare("a.tflite", "b.tflite", backend="fake", threads=threads, processes=4)
    assert (result.a.median_ns, result.ratio) == (median_ns, pytest.approx(1002 / 902))
    assert codes(result) == ["shared-cpu"]
    assert result.is_cpu_time == ("CPU time" in result.warnings[0].message) == (threads == [1, 1])


def test_a_short_measurement_is_not_judged(computer):
    computer.cpu_share = 0.6
    assert codes(litegauge.bench("a.tflite", backend="fake", runs=100)) == []


@pytest.mark.parametrize("command", ["bench", "profile"])
def test_a_board_shares_no_cpu(board, command):
    result = getattr(litegauge, command)("a.tflite", backend="board", runs=1000)
    assert codes(result) == []
