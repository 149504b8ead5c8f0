import re
from pathlib import Path

import models
import numpy as np
import pytest
from support import codes

import litegauge

DENSE = models.dense(64)

TABLE = """\
Too slow: the median is over 1.00 ms in 2 of 4 benchmarks.

model  backend   median   +/-  startup      peak  delegated
a      fake      902 us  0.0%  3.00 ms  4.00 MiB        0/3
a      board     910 us  0.0%  3.00 ms
b      fake     1.00 ms  0.0%  3.00 ms  5.00 MiB        0/4
b      board    1.01 ms  0.0%  3.00 ms

  this machine  Fake CPU, 4 CPUs, LiteRT 1.0
  this machine  Fake MCU, 1 CPU, TFLite Micro 1.0

Too slow: b.tflite on fake: the median of 1.00 ms is 2.00 us over 1.00 ms.

Too slow: b.tflite on board: the median of 1.01 ms is 10.0 us over 1.00 ms.
"""


def test_the_whole_table_of_a_computer_and_a_board(cli, computer, board, networks):
    backends = ("--backend", "fake", "--backend", "board")
    outcome = cli("bench", "a.tflite", "b.tflite", *backends, "--max-median", "1ms")
    assert (outcome.code, outcome.out, outcome.err) == (1, TABLE, "")
    assert (len(computer.sessions), len(board.sessions)) == (10, 2)


def test_a_row_that_failed_leaves_the_gate_undecided(cli, saved):
    paths = saved(DENSE, "good"), saved(b"", "empty")
    outcome = cli("bench", *paths, "--runs", 3, "--max-median", "9s")
    assert (outcome.code, "Within" in outcome.out) == (2, False)
    assert "Undecided" in outcome.out


@pytest.mark.parametrize(("limit", "verdict"), [("1ms", "Undecided"), ("9ms", "Within")])
def test_runs_that_ended_early_pass_only_if_the_whole_ones_do(
    cli, computer, networks, limit, verdict
):
    def slowdown(model):
        """As in a streaming model, one invoke in four runs all the ops."""
        if model.invokes % 4:
            model.cut_short += 1
            return 1
        return 5

    computer.slowdown = slowdown
    outcome = cli("bench", "a.tflite", "--backend", "fake", "--runs", 8, "--max-median", limit)
    assert outcome.code == 0
    assert [word for word in ("Undecided", "Within") if word in outcome.out] == [verdict]


def test_one_failure_keeps_the_other_rows(cli, saved):
    paths = saved(DENSE, "good"), saved(models.custom(), "odd"), saved(b"", "empty")
    outcome = cli("bench", *paths, "--threads", 1, "--threads", 2, "--runs", 3, "--json")
    assert outcome.code == 3
    assert [row["threads"] for row in outcome.json["benchmarks"]] == [1, 2]
    assert sorted(each["exit_code"] for each in outcome.json["failures"]) == [2, 2, 3, 3]
    assert "no kernel for Mystery (op 0)" in outcome.err


def test_only_the_first_case_is_timed(computer, networks):
    cases = np.zeros((3, 1, 16), np.float32)
    result = litegauge.bench("a.tflite", backend="fake", runs=1, input={"x": cases})
    assert codes(result) == ["first-case"]
    assert result.warnings[0].message == "The inputs hold 3 cases; only the first was timed."


def test_a_warning_names_its_row_if_there_are_several(computer, networks):
    result = litegauge.bench(["a.tflite", "b.tflite"], backend="fake", threads=[1, 8], runs=1)
    subjects = [warning.message.partition(":")[0] for warning in result.warnings]
    assert subjects == ["a.tflite on fake x8", "b.tflite on fake x8"]


def test_every_public_model_gives_a_result_or_a_clear_refusal(shared):
    paths = [p for p in (shared / "models").iterdir() if p.suffix in (".tflite", ".bin")]
    result = litegauge.bench(paths, runs=1, warmup=0)
    causes = {each.model.rpartition("/")[2]: each.error for each in result.failures}
    assert len(result.benchmarks) + len(causes) == len(paths)
    causes.pop("keyword_scrambled_8bit.tflite", None)  # It corrupts the heap, which may not show.
    missing = {name: error.partition("no kernel for ")[2] for name, error in causes.items()}
    signal_ops = missing.pop("audio_preprocessor_int8.tflite")
    assert signal_ops.startswith("SignalWindow (op 0), SignalFftAutoScale (op 2), SignalRfft")
    assert signal_ops.count("Signal") == 9
    assert missing == {
        "multi_add_flex.bin": "FlexAddV2 (op 0)",
        "person_detect_vela.tflite": "ethos-u (op 0)",
    }


def test_each_speedup_is_over_the_fewest_threads_of_its_own_model(cli, computer, networks):
    computer.slowdown = lambda model: 1 / model.session.config.threads**0.5
    line = ("bench", "a.tflite", "b.tflite", "--backend", "fake", "--threads", "4,1,2", "--runs", 3)
    speedups = [row["speedup"] for row in cli(*line, "--json").json["benchmarks"]]
    assert speedups == pytest.approx([2, 1, 2**0.5] * 2, rel=1e-4)
    assert re.findall(r"\S+x ", cli(*line).out) == ["2.00x ", "1.00x ", "1.41x "] * 2


def test_a_backend_without_threads_has_no_speedup(computer, board, networks):
    result = litegauge.bench("a.tflite", backend=["fake", "board"], threads=[1, 2], runs=1)
    speedups = {row["label"]: row["speedup"] for row in result.rows()}
    assert speedups == {"fake": 1, "fake x2": 1, "board": None}


def test_models_come_in_any_iterable(computer, networks, tmp_path):
    result = litegauge.bench(Path().glob("[ab].tflite"), backend="fake", runs=1)
    assert sorted(row["model"] for row in result.rows()) == ["a.tflite", "b.tflite"]
    page = litegauge.report(iter([result]), tmp_path / "page.html")
    assert page.results == [result]


def test_an_empty_iterable_is_an_error(tmp_path):
    with pytest.raises(litegauge.UsageError, match="collection of models is empty"):
        litegauge.bench(tmp_path.glob("*.tflite"))
    with pytest.raises(litegauge.UsageError, match="collection of models is empty"):
        litegauge.report([], tmp_path / "page.html")


def test_a_folder_stands_for_its_models_and_none_is_overwritten(cli, saved, tmp_path):
    (tmp_path / "sub").mkdir()
    assert "no model in the folder" in cli("bench", tmp_path).err
    paths = [saved(models.dense(), name) for name in ("m2.tflite", "m10.tflite", "sub/m.bin")]
    (tmp_path / "notes.txt").write_text("not a model")
    rows = litegauge.bench(tmp_path, runs=1).rows()
    assert [row["model"] for row in rows] == list(map(str, paths))
    for flag in ("--csv", "--save"):
        outcome = cli("bench", tmp_path, "--runs", 1, flag, paths[2])
        assert (outcome.code, paths[2].read_bytes()) == (2, bytes(models.dense()))
        assert "would destroy an input" in outcome.err
