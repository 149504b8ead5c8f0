"""The figures of a real TFLite Micro: QEMU's Cortex-M4 with CMSIS-NN, in LITEGAUGE_TEST_PORT."""

import csv
import os

import pytest

import litegauge
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session

MLPERF_TINY = [
    "ad01_int8",
    "kws_ref_model",
    "pretrainedResnet_quant",
    "str_ww_ref_model",
    "vww_96_int8",
]


@pytest.fixture
def board_port():
    port = os.environ.get("LITEGAUGE_TEST_PORT")
    if not port:
        pytest.skip("LITEGAUGE_TEST_PORT names no board")
    return port


@pytest.fixture
def qemu_port(board_port):
    with open_session(RuntimeConfig.of({"port": board_port})) as session:
        board = session.machine().board
    if "mps2-an386" not in board.name or "CMSIS-NN" not in board.build:
        pytest.skip("the figures are those of QEMU's Cortex-M4 with CMSIS-NN")
    return board_port


def test_fit_measures_the_computed_arena(qemu_port, shared):
    result = litegauge.fit(shared / "models" / "kws_ref_model.tflite", port=qemu_port)
    computed = result.targets["cortex-m4-cmsis"].min_arena_bytes
    assert result.on_board.min_arena_bytes == computed == 22_832


def test_profile_gives_the_shares_of_the_instruction_counts(qemu_port, shared):
    name = "kws_ref_model.tflite"
    with (shared / "reference" / "cycle-truth.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["model"] == name]
    counts = [int(row["instructions"]) for row in rows if row["target"] == "m4-cmsis"]
    result = litegauge.profile(shared / "models" / name, port=qemu_port)
    expected = [count / sum(counts) for count in counts]
    assert [op.share for op in result.operators] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", MLPERF_TINY)
def test_diff_finds_no_more_than_rounding(board_port, shared, name):
    result = litegauge.diff(shared / "models" / f"{name}.tflite", port=board_port)
    assert (result.verdict in ("identical", "rounding"), result.exit_code) == (True, 0)
