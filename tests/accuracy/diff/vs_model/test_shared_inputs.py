"""Inputs that only one of two models can hold."""

import numpy as np
import pytest

import litegauge
from litegauge.testing import Builder

WEIGHTS = np.random.default_rng(0).normal(size=(4, 16)) / 4


def build(form):
    b = Builder()
    if form == "float":
        return b.build(b.fully_connected(b.input((1, 16)), WEIGHTS))
    if form == "int8":
        x = b.input((1, 16), "int8", scale=1 / 128)
    else:
        x = b.quantize(b.input((1, 16)), dtype="int8", scale=1 / 128)
    return b.build(b.fully_connected(x, WEIGHTS, scale=0.03))


@pytest.mark.parametrize("form", ["int8", "float ends"])
def test_int8_bytes_read_as_floats_blame_the_inputs_and_no_layer(cli, saved, tmp_path, form):
    np.random.default_rng(0).integers(-128, 128, 256, np.int8).tofile(tmp_path / "in.bin")
    files = (saved(build("float"), "a.tflite"), saved(build(form), "b.tflite"))
    outcome = cli("diff", *files, "--inputs", tmp_path / "in.bin", "--save", tmp_path / "r.json")
    result = litegauge.load(tmp_path / "r.json")
    assert (outcome.code, result.first_mismatch, result.passing_atol) == (1, None, None)
    (warning,) = [each for each in result.warnings if each.code == "input-range"]
    assert "lie far outside the range of" in warning.message
    assert "-1 to 0.992" in warning.message
    assert "--atol" not in outcome.words


def test_a_few_inputs_just_out_of_range_are_only_warned_of():
    inputs = [np.float32([[1.1, *np.linspace(-0.9, 0.9, 15)]])]
    result = litegauge.diff(build("float"), build("int8"), inputs=inputs)
    assert result.verdict == "rounding"
    assert result.warnings[0].message.startswith("6.2% of the values of input 'input_0' lie out")
