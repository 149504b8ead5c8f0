"""Each defect of a model file gives its own warning."""

import hashlib
from dataclasses import replace

import models
from support import codes

import litegauge
from litegauge import Model


def defects(model):
    return codes(litegauge.inspect(model))


def test_defects_are_named():
    model = models.conv_int8()
    tensors = model.graph.subgraphs[0].tensors
    few_scales = replace(tensors[1].quantization, scales=(1.0, 1.0))
    assert defects(models.edited(model, 3, type="uint8")) == ["type-mismatch"]
    assert defects(models.edited(model, 3, shape=(1, 2, 2, 4))) == ["stale-shape"]
    assert defects(models.edited(model, 1, data=tensors[1].data[:9])) == ["buffer-size"]
    assert defects(models.edited(model, 1, data=None)) == ["unwritten-tensor"]
    assert defects(models.edited(model, 1, quantization=few_scales)) == ["bad-quantization"]


def test_a_wrong_axis_on_a_bias_is_repaired_only_in_memory(cli, saved):
    model = models.conv_int8()
    bias = model.graph.subgraphs[0].tensors[2]
    path = saved(models.edited(model, 2, quantization=replace(bias.quantization, axis=3)))
    before = path.read_bytes()
    found = cli("bench", path, "--runs", 1, "--json").json
    assert "quantized-dimension" in [warning["code"] for warning in found["warnings"]]
    assert found["model"]["sha256"] == hashlib.sha256(before).hexdigest()
    assert path.read_bytes() == before


def test_a_schema_version_other_than_3_is_quoted():
    data = bytes(Model.from_graph(replace(models.dense().graph, version=2)))
    (warning,) = litegauge.inspect(data).warnings
    assert warning.code == "schema-version"
    assert warning.message == "The model has schema version 2. LiteRT loads only version 3."
