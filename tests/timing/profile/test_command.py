import csv
import json

import models
import numpy as np
import pytest
from support import BACKENDS, codes, needs_micro

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder

ON_A_COMPUTER = """\
A run of a.tflite takes 902 us on fake; op 0 (FULLY_CONNECTED) is the slowest,
with 44% of the ops' time.

#  op                 time  share  cum.  MACs  MAC/s     moved
0  FULLY_CONNECTED  400 us  44.4%   44%   256   640k  1.19 KiB
1  RELU             100 us  11.1%   56%     -      -     128 B
2  FULLY_CONNECTED  400 us  44.4%  100%    64   160k     352 B

cum. is the running share, and moved the bytes that an op reads and writes.

op type          count    time  share  MACs
FULLY_CONNECTED      2  800 us  88.9%   320
RELU                 1  100 us  11.1%     -

  whole model  902 us (median of 285 runs)
  sum of rows  900 us (99.8% of the whole)
  machine      Fake CPU, 4 CPUs, LiteRT 1.0
"""
ON_A_BOARD = """\
A run of a.tflite takes 910 us on board; op 0 (FULLY_CONNECTED) is the slowest,
with 44% of the ops' time.

#  op                 time  share  cum.  MACs  MAC/s     moved
0  FULLY_CONNECTED  400 us  44.4%   44%   256   640k  1.19 KiB
1  RELU             100 us  11.1%   56%     -      -     128 B
2  FULLY_CONNECTED  400 us  44.4%  100%    64   160k     352 B

cum. is the running share, and moved the bytes that an op reads and writes.

op type          count    time  share  MACs
FULLY_CONNECTED      2  800 us  88.9%   320
RELU                 1  100 us  11.1%     -

  whole model  910 us (median of 200 runs)
  sum of rows  900 us (98.9% of the whole)
  machine      Fake MCU, 1 CPU, TFLite Micro 1.0
"""


def lopsided():
    """Op 1 does a hundred times the work of any other."""
    b = Builder()
    x = b.fully_connected(b.input((64, 2), name="x"), np.ones((256, 2)))
    return b.build(b.fully_connected(b.fully_connected(x, np.ones((256, 256))), np.ones((2, 256))))


def test_the_whole_output_on_a_computer(cli, computer, networks):
    outcome = cli("profile", "a.tflite", "--backend", "fake")
    assert (outcome.code, outcome.out, outcome.err) == (0, ON_A_COMPUTER, "")


def test_the_whole_output_on_a_board(cli, board, networks):
    outcome = cli("profile", "a.tflite", "--backend", "board")
    assert (outcome.code, outcome.out, outcome.err) == (0, ON_A_BOARD, "")


@pytest.mark.parametrize("backend", [*BACKENDS, "compiled"])
def test_each_op_has_a_row_with_its_work(cli, saved, backend):
    result = cli("profile", saved(lopsided()), "--backend", backend, "--runs", 9, "--json").json
    rows = result["operators"]
    assert [(row["index"], row["macs"]) for row in rows] == [(0, 2**15), (1, 2**22), (2, 2**15)]
    assert rows[1]["moved_bytes"] == 4 * (2 * 64 * 256 + 256 * 256 + 256)
    assert max(rows, key=lambda row: row["share"]) is rows[1]
    assert sum(row["share"] for row in rows) == pytest.approx(rows[-1]["cumulative_share"]) == 1
    assert result["sum_ns"] == pytest.approx(sum(row["median_ns"] for row in rows))
    assert {row["delegated"] for row in rows} == {backend in ("xnnpack", "compiled")}
    assert [(each["name"], each["count"]) for each in result["types"]] == [("FULLY_CONNECTED", 3)]
    assert result["runs"] == 9


@needs_micro
def test_top_csv_and_trace(cli, saved, tmp_path):
    table, trace = tmp_path / "ops.csv", tmp_path / "trace.json"
    flags = ("--backend", "micro", "--top", 1, "--csv", table, "--trace", trace, "--runs", 5)
    outcome = cli("profile", saved(lopsided()), *flags, "--save", tmp_path / "r.json")
    assert "2 more ops" in outcome.out
    assert "a computer's times" in outcome.out
    assert "sum of rows" in outcome.out
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert (len(rows), rows[0]["index"]) == (3, "1")
    spans = [each for each in json.loads(trace.read_text())["traceEvents"] if each["ph"] == "X"]
    assert spans[0]["dur"] == pytest.approx(
        litegauge.load(tmp_path / "r.json").total_ns / 1e3, 1e-4
    )
    assert [each["args"]["index"] for each in spans[1:]] == [0, 1, 2]
    assert spans[3]["ts"] == pytest.approx(spans[1]["dur"] + spans[2]["dur"])


def test_a_model_that_fails_has_no_profile(cli, saved):
    outcome = cli("profile", saved(models.custom()))
    assert (outcome.code, outcome.out) == (3, "")


@pytest.mark.parametrize(
    "keywords",
    [{"accelerator": "gpu"}, {"runs": 0}, {"top": 0}, {"sort": "name"}, {"tick_rate": 1e6}],
)
def test_bad_options_are_refused(keywords):
    with pytest.raises(UsageError):
        litegauge.profile(models.dense(), **keywords)


def test_inputs_are_refused_with_a_device_log_even_as_an_array(tmp_path):
    inputs = np.zeros((1, 8), np.float32)
    with pytest.raises(UsageError, match="--inputs has no effect"):
        litegauge.profile(models.dense(), device_log=tmp_path / "log.txt", inputs=inputs)


def test_ops_that_unpack_weights_once_share_a_line_and_keep_their_rows(cli, saved, tmp_path):
    b = Builder()
    weights = b.dequantize(b.constant(np.ones((8, 8), np.float16)))
    bias = b.dequantize(b.constant(np.ones(8, np.float16)))
    model = saved(b.build(b.fully_connected(b.input((1, 8)), weights, bias)))
    outcome = cli("profile", model, "--runs", 3, "--save", tmp_path / "profile.json")
    assert outcome.out.count("DEQUANTIZE") == 2  # The line, and the total of the type.
    assert "2 ops on constants" in outcome.out
    result = litegauge.load(tmp_path / "profile.json")
    assert "not-timed" not in codes(result)
    assert [row.name for row in result.operators] == ["DEQUANTIZE"] * 2 + ["FULLY_CONNECTED"]
    assert [row.median_ns for row in result.operators[:2]] == [0, 0]
