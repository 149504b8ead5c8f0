"""--inputs takes all the files that a shell's pattern gives."""

import numpy as np
import pytest
from models import passing

from litegauge.cli.globs import with_files_joined
from litegauge.options.values import CaseFiles, options_by_side


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    saved(passing((1,), "uint8"), "model.bin")
    for number in (1, 2, 3):
        (tmp_path / f"{number}.bin").write_bytes(bytes([number]))


@pytest.mark.parametrize(
    "words",
    [
        "model.bin --inputs 1.bin 2.bin 3.bin",
        "--inputs 1.bin 2.bin 3.bin model.bin",
        "model.bin --inputs=1.bin 2.bin --inputs 3.bin",
        "model.bin --input x=1.bin 2.bin 3.bin",
        "model.bin --input x=?.bin",
    ],
)
def test_the_files_run_in_order_and_the_model_stays_apart(cli, words):
    assert cli("inputs", *words.split(), "-o", "out.npy").code == 0
    assert np.load("out.npy").ravel().tolist() == [1, 2, 3]


@pytest.mark.parametrize("model", ["sample:dscnn", "gone.tflite", "saved.json", "b.task:m.tflite"])
def test_any_kind_of_model_may_follow(model):
    assert with_files_joined(["--inputs", "1.bin", model]) == ["--inputs", "1.bin", model]


def test_a_missing_file_is_named(cli):
    assert "cannot read 4.bin" in cli("inputs", "model.bin", "--inputs", "1.bin", "4.bin").err


def test_in_compare_two_files_of_one_flag_and_one_pair_serve_both_sides():
    for value in ((0, 255), ["0,1", "0,2", "0,3"], ([0, 0, 0], [1, 2, 3])):
        options = {"inputs": CaseFiles(["1.bin", "2.bin"]), "normalize": value}
        assert options_by_side(options) == [options, options]
    sides = options_by_side({"normalize": ["0,1", "0,2"]})
    assert sides == [{"normalize": "0,1"}, {"normalize": "0,2"}]
