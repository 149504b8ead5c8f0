"""What `inspect` reports, as JSON and as text."""

import hashlib

import models
import numpy as np
import pytest
from support import codes

import litegauge


def test_the_contract_keys(cli, saved):
    model = models.conv_int8()
    found = cli("inspect", saved(model), "--json").json
    assert (found["schema_version"], found["kind"], found["warnings"]) == (1, "inspect", [])
    assert found["model"]["sha256"] == hashlib.sha256(bytes(model)).hexdigest()
    assert found["model"]["size_bytes"] == len(bytes(model))
    assert found["macs"] == 4 * 4 * 4 * 27
    (op,) = found["operators"]
    assert (op["index"], op["name"], op["macs"], op["weight_bytes"]) == (0, "CONV_2D", 1728, 124)
    assert found["inputs"][0]["scales"] == [np.float32(0.05)]
    assert found["host"]["litert"]


def test_a_custom_op_costs_unknown_not_zero(cli, saved):
    path = saved(models.custom())
    found = cli("inspect", path, "--json").json
    assert found["macs"] is found["operators"][0]["macs"] is None
    assert "MACs unknown" in cli("inspect", path).words


def test_placeholder_shapes_give_no_count():
    model = models.edited(models.dense(layers=2), 3, shape_signature=(-1, 8))
    assert [op.macs for op in litegauge.inspect(model).operators] == [None, None]
    batched = litegauge.inspect(models.edited(model, 0, shape_signature=(-1, 8)))
    assert (batched.macs, codes(batched)) == (128, ["dynamic-shape"])


def test_a_name_cannot_steer_the_terminal(cli, saved):
    out = cli("inspect", saved(models.edited(models.dense(), 0, name="\x1b[2J[red]x"))).out
    assert "\\x1b[2J[red]x" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("name", "macs", "warning"),
    [
        ("pretrainedResnet_quant.tflite", 12_501_632, "dynamic-shape"),
        ("person_detect.tflite", 7_157_888, "quantized-dimension"),
        ("add_quantized_int8.bin", 0, "type-mismatch"),
        ("micro_speech_quantized.tflite", 336_000, None),
    ],
)
def test_public_models(shared, name, macs, warning):
    result = litegauge.inspect(shared / "models" / name)
    assert result.macs == macs
    assert codes(result) == ([warning] if warning else [])
