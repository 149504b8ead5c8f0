import json

import models
import pytest
from support import codes, needs_micro

import litegauge

MS = 1_000_000
pytestmark = needs_micro


def test_bench_speaks_of_the_board_and_not_of_a_computer(port, cli, saved):
    words = cli("bench", saved(models.dense()), "--port", port, "--runs", 8).words
    for phrase in ("8, by the board's clock", "bytes in use", "bytes in RAM", "of RAM for models"):
        assert phrase in words
    for phrase in ("process", "CPU", "not available", "delegated"):
        assert phrase not in words


def test_bench_makes_a_table_of_several_models(port, cli, saved):
    files = [saved(models.dense(layers=count), f"{count}.tflite") for count in (1, 2)]
    words = cli("bench", *files, "--port", port, "--runs", 2).words
    assert words.count(" arena") == 2
    assert "this machine" not in words


def test_a_slow_model_gets_few_runs(rig):
    board = rig(invoke_seconds=0.2, op_ticks=200_000)
    result = litegauge.bench(models.dense(), port=board.port)
    assert (board.counts.invokes, codes(result)) == (1 + 6, [])
    assert result.benchmarks[0].latency.median_low_ns == 200 * MS


def test_a_coarse_counter_is_warned_of_and_widens_a_ratio(rig):
    port = rig(tick_hz=1000, op_ticks=10).port
    assert codes(litegauge.bench(models.dense(), port=port, runs=2)) == ["coarse-clock"]
    assert litegauge.compare(models.dense(), port=port).verdict == "inconclusive"


def test_profile_has_every_op_and_names_its_method(port, network, tmp_path):
    result = litegauge.profile(network, port=port, runs=3, trace=tmp_path / "trace.json")
    assert min(op.median_ns for op in result.operators) > 0
    assert 0.9 * result.total_ns < result.sum_ns <= 1.01 * result.total_ns
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert events[1]["args"]["name"] == "ops, timed by the runtime's profiler"


def test_profile_is_exact_on_a_hostile_line(hostile, network):
    result = litegauge.profile(network, port=hostile.port, runs=5)
    assert [op.median_ns / MS for op in result.operators] == [1, 2, 3, 4, 5]


def test_compare_takes_two_models_on_one_board(port, cli, saved):
    files = [saved(models.dense(32, layers=count), f"{count}.tflite") for count in (1, 3)]
    words = cli("compare", *files, "--port", port, "--by-op", "--max-time", 2).words
    assert words.startswith("Slower: ")
    assert "arena in use" in words
    assert "process" not in words


def test_compare_sends_each_model_once_to_a_board_that_holds_only_one(rig):
    a, b = models.dense(64, layers=2), models.dense(64, layers=3)
    board = rig(ram_bytes=60 * 1024)
    result = litegauge.compare(a, b, port=board.port)
    assert (result.ratio, result.interleaved) == (pytest.approx(2), False)
    assert board.counts.received_bytes < 1.2 * (a.size_bytes + b.size_bytes)


def test_compare_takes_two_boards(rig, hostile):
    ports = [hostile.port, rig(name="Slow", op_ticks=1100).port]
    result = litegauge.compare(models.dense(32), port=ports, fail_if_slower="5%")
    assert (result.ratio, result.gate) == (pytest.approx(1.1), "failed")
    assert (result.b.host.board.name, result.outputs.identical) == ("Slow", True)


def test_compare_warns_if_only_one_model_is_in_flash(rig):
    a, b = models.dense(), models.dense(layers=2)
    assert "flash-and-ram" in codes(litegauge.compare(a, b, port=rig(flash_model=bytes(a)).port))


def test_saved_results_of_boards_are_as_close_as_their_runs(rig):
    ports = [rig(op_ticks=ticks).port for ticks in (1000, 1030)]
    a, b = (litegauge.bench(models.dense(), port=port, runs=6) for port in ports)
    result = litegauge.compare(a, b, fail_if_slower="2%")
    assert (result.gate, codes(result)) == ("failed", [])
    assert (result.ratio_low, result.ratio_high) == pytest.approx((1029 / 1001, 1031 / 999))
    single = litegauge.bench(models.dense(), port=ports[1], runs=1)
    assert litegauge.compare(a, single).verdict == "inconclusive"
