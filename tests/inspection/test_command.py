import hashlib
from dataclasses import replace

import models
import numpy as np
import pytest

import litegauge
from litegauge.model.builder.builder import Builder


def codes(model):
    return [warning.code for warning in litegauge.inspect(model).warnings]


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


@pytest.mark.parametrize(("name", "macs"), [("dscnn", 2_656_768), ("mobilenet", 7_489_664)])
def test_the_samples_cost_what_the_mlperf_tiny_models_do(name, macs):
    for twin in (name, f"{name}-float"):
        result = litegauge.inspect(f"sample:{twin}")
        assert (result.macs, result.warnings) == (macs, [])


def test_a_custom_op_costs_unknown_not_zero(cli, saved):
    path = saved(models.custom())
    found = cli("inspect", path, "--json").json
    assert found["macs"] is found["operators"][0]["macs"] is None
    assert "MACs unknown" in cli("inspect", path).words


def test_placeholder_shapes_give_no_count():
    model = models.edited(models.dense(layers=2), 3, shape_signature=(-1, 8))
    assert [op.macs for op in litegauge.inspect(model).operators] == [None, None]
    batched = litegauge.inspect(models.edited(model, 0, shape_signature=(-1, 8)))
    assert (batched.macs, [w.code for w in batched.warnings]) == (128, ["dynamic-shape"])


def test_defects_are_named():
    model = models.conv_int8()
    tensors = model.graph.subgraphs[0].tensors
    few_scales = replace(tensors[1].quantization, scales=(1.0, 1.0))
    assert codes(models.edited(model, 3, type="uint8")) == ["type-mismatch"]
    assert codes(models.edited(model, 3, shape=(1, 2, 2, 4))) == ["stale-shape"]
    assert codes(models.edited(model, 1, data=tensors[1].data[:9])) == ["buffer-size"]
    assert codes(models.edited(model, 1, data=None)) == ["unwritten-tensor"]
    assert codes(models.edited(model, 1, quantization=few_scales)) == ["bad-quantization"]


def test_a_wrong_axis_on_a_bias_is_repaired_only_in_memory(cli, saved):
    model = models.conv_int8()
    bias = model.graph.subgraphs[0].tensors[2]
    path = saved(models.edited(model, 2, quantization=replace(bias.quantization, axis=3)))
    before = path.read_bytes()
    found = cli("bench", path, "--runs", 1, "--json").json
    assert "quantized-dimension" in [warning["code"] for warning in found["warnings"]]
    assert found["model"]["sha256"] == hashlib.sha256(before).hexdigest()
    assert path.read_bytes() == before


def test_other_signatures_are_listed_and_chosen():
    b = Builder()
    other = b.subgraph()
    other.output(other.input((2,), name="b") * 2.0, signature="second")
    model = b.build(b.input((1,), name="a") + 1.0, signature="first")
    assert "second" in litegauge.inspect(model).warnings[0].message
    assert litegauge.inspect(model, signature="second").operators[0].name == "MUL"
    with pytest.raises(litegauge.UsageError, match="Did you mean 'second'"):
        litegauge.inspect(model, signature="secnd")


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
    path = shared / "models" / name
    assert litegauge.inspect(path).macs == macs
    assert codes(path) == ([warning] if warning else [])
