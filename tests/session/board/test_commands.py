"""`bench` and `run` on any board."""

import models
import numpy as np
import pytest
from rig.switches import HOSTILE
from support import needs_micro

import litegauge

MS = 1_000_000
pytestmark = needs_micro


def test_run_gives_the_outputs_of_tflite_micro(port):
    model = models.conv_int8()
    result = litegauge.run(model, port=port, cases=3)
    expected = litegauge.run(model, backend="micro", cases=3).arrays["features"]
    # A vendor's kernels may round differently.
    assert np.abs(result.arrays["features"].astype(int) - expected).max() <= 1
    assert result.settings["backend"] == "board"


def test_bench_records_what_the_board_says_of_itself(port, cli, saved, tmp_path):
    file = tmp_path / "result.json"
    outcome = cli("bench", saved(models.dense()), "--port", port, "--runs", 40, "--save", file)
    assert f"on board at {port}" in outcome.words
    (row,) = litegauge.load(file).benchmarks
    assert row.latency.count == 40
    assert row.latency.min_ns > 0
    assert "FULLY_CONNECTED" in row.host.board.ops
    assert min(row.host.board.ram_bytes, row.host.board.tick_hz, len(row.host.board.build)) > 0


def test_bench_tells_listeners_of_each_run(port):
    class Counter(litegauge.Listener):
        runs = 0

        def on_single_run_end(self):
            self.runs += 1

    counter = Counter()
    litegauge.bench(models.dense(), port=port, runs=4, warmup=2, listeners=[counter])
    assert counter.runs == 6


@pytest.mark.parametrize("switches", [{}, HOSTILE], ids=["clean", "hostile"])
def test_bench_gives_exactly_the_boards_times(rig, switches):
    board = rig(name="Nano", **switches)
    result = litegauge.bench(models.dense(64, layers=3), port=board.port, runs=100, warmup=1)
    (row,) = result.benchmarks
    assert (row.latency.min_ns, row.latency.max_ns, row.startup_ns) == (6 * MS, 6 * MS, MS)
    assert (row.host.name, row.host.board.clock_hz) == ("Nano", 64_000_000)
    assert board.counts.invokes == 101


def test_run_is_exact_on_a_hostile_line(rig):
    board = rig(**HOSTILE)
    model = models.dense(64, batch=8)
    (actual,) = litegauge.run(model, port=board.port, cases=3).arrays.values()
    (expected,) = litegauge.run(model, backend="micro", cases=3).arrays.values()
    assert np.array_equal(actual, expected)


def test_the_rigs_wrong_kernel_changes_the_outputs(rig):
    board = rig(wrong_op="CONV_2D")
    model = models.conv_int8()
    actual = litegauge.run(model, port=board.port).arrays["features"]
    assert not np.array_equal(actual, litegauge.run(model, backend="micro").arrays["features"])
