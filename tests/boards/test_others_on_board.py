import models
import numpy as np
import pytest
from support import needs_micro

import litegauge
from litegauge.session.python_worker import process

MS = 1_000_000
pytestmark = needs_micro


def test_micro_runner_steps_through_a_model(port, network):
    events = []
    with litegauge.MicroRunner(network, port=port, profiler=events.append) as runner:
        runner.set_random_input(seed=1)
        assert runner.run() >= sum(event.duration_ns for event in events) > 0
        assert (runner.output().shape, events[1].name) == ((1, 6), "DEPTHWISE_CONV_2D")
        assert runner.arena_used_bytes > 8 * 8 * 4
        with pytest.raises(litegauge.UsageError, match="arena_used_bytes"):
            runner.allocations()


def test_micro_runner_keeps_its_state_through_a_reset(hostile):
    with litegauge.MicroRunner(models.counter(), port=hostile.port, baud=921_600) as runner:
        runner.set_input(np.ones(1, np.float32))
        runner.run()
        runner.run()
        hostile.reset()
        assert runner.output().tolist() == [2]


def test_evaluate_sets_the_board_beside_this_machine(port, cli, saved, tmp_path):
    model = saved(models.dense())
    inputs = np.random.default_rng(0).normal(size=(12, 8)).astype(np.float32)
    (outputs,) = litegauge.run(model, inputs=inputs).arrays.values()
    np.save(tmp_path / "x.npy", inputs)
    np.save(tmp_path / "y.npy", outputs.reshape(12, 8).argmax(1))
    data = ("--inputs", tmp_path / "x.npy", "--labels", tmp_path / "y.npy")
    result = cli("evaluate", model, *data, "--port", port, "--port", "none", "--json").json
    sides = [(side["label"], side["correct"]) for side in result["models"]]
    assert sides == [(f"board at {port}", 12), ("xnnpack", 12)]
    assert cli(*result["diff_command"].split()[1:], "--cases", 1).code == 0


def test_report_takes_every_answer_from_the_board(port, tmp_path):
    result = litegauge.report(models.dense(), tmp_path / "page.html", port=port)
    assert result.missing == []
    _, bench, profile, diff, fit = result.results
    labels = {bench.benchmarks[0].label, profile.label, diff.comparisons[0].label}
    assert labels == {fit.on_board.label} == {f"board at {port}"}
    assert "of RAM for models" in (tmp_path / "page.html").read_text()


def test_bench_starts_no_python_worker(port, cli, saved, monkeypatch):
    monkeypatch.setattr(process, "Process", None)
    assert cli("bench", saved(models.dense()), "--port", port, "--runs", 1).code == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ("inspect",),
        ("inputs",),
        ("tflm_benchmark",),
        ("benchmark_model", "--graph=model.tflite"),
        ("shrink", "-o", "small.tflite"),
        ("export", "-o", "folder"),
        ("profile", "--board", "nano33ble"),
        ("profile", "--device-log", "model.tflite"),
        ("compare", "--board", "nano33ble"),
    ],
    ids=" ".join,
)
def test_a_port_is_refused_where_nothing_runs(cli, saved, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments, saved(models.dense()), "--port", "COM3")
    assert (outcome.code, "--port" in outcome.err) == (2, True)
