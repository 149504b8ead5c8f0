"""What `inspect` reports, as JSON and as text."""

import hashlib

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge.testing import Builder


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


def dilated():
    """A dilated convolution as converters write it. With a dynamic batch they store 1, not 2."""
    b = Builder()
    x = b.space_to_batch_nd(b.input((-1, 16, 4), name="x"), [2], [[0, 0]])
    y = b.conv_2d(b.expand_dims(x, 1), np.ones((4, 1, 3, 4)))
    model = b.build(y)
    for op in model.graph.subgraphs[0].operators:
        rest = model.graph.subgraphs[0].tensors[op.outputs[0]].shape[1:]
        model = models.edited(model, op.outputs[0], shape=(1, *rest), shape_signature=(-1, *rest))
    return model


def test_macs_follow_from_the_inputs_and_not_from_stored_shapes():
    result = litegauge.inspect(dilated())
    assert (result.macs, codes(result)) == (2 * 8 * 4 * 12, [])
    assert result.operators[2].output_shapes == [[2, 1, 8, 4]]
    assert result.inputs[0].shape_signature == [-1, 16, 4]


def test_a_shape_sets_what_is_counted(cli, saved):
    found = cli("inspect", saved(dilated()), "--shape", "x=3x32x4", "--json").json
    assert (found["macs"], found["warnings"]) == (6 * 16 * 4 * 12, [])
    assert found["settings"]["shape"] == {"x": [3, 32, 4]}
    assert (found["inputs"][0]["size_bytes"], found["outputs"][0]["shape"]) == (1536, [6, 1, 16, 4])
    assert litegauge.inspect(dilated(), shape={0: (3, 32, 4)}).macs == found["macs"]


@pytest.mark.parametrize(
    ("shape", "words"), [({"y": (1, 16, 4)}, "no such input"), ({"x": (1, 4)}, "3 dimensions")]
)
def test_a_bad_shape_is_refused(shape, words):
    with pytest.raises(litegauge.UsageError, match=words):
        litegauge.inspect(dilated(), shape=shape)


def test_a_shape_that_exists_only_at_run_time_gives_no_count():
    b = Builder()
    rows = b.reshape(b.input((4, 8)), b.input((2,), "int32"), shape=(-1, 8))
    result = litegauge.inspect(b.build(b.fully_connected(rows, np.ones((3, 8)), shape=(-1, 3))))
    assert [op.macs for op in result.operators] == [0, None]
    assert result.operators[1].output_shapes == [[-1, 3]]


def test_a_placeholder_that_an_op_cannot_take_gives_no_count():
    b = Builder()
    image = b.input((-1, -1, -1, 3), name="image")
    model = b.build(b.conv_2d(image, np.ones((2, 3, 3, 3)), padding="valid", shape=(-1, -1, -1, 2)))
    result = litegauge.inspect(model)
    assert (result.macs, codes(result)) == (None, ["dynamic-shape", "shape-misfit"])
    assert "op 0 (CONV_2D)" in result.warnings[1].message
    assert litegauge.inspect(model, shape={"image": (1, 4, 4, 3)}).macs == 2 * 2 * 2 * 27


def test_a_name_cannot_steer_the_terminal(cli, saved):
    out = cli("inspect", saved(models.edited(models.dense(), 0, name="\x1b[2J[red]x"))).out
    assert "\\x1b[2J[red]x" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("name", "macs", "warning"),
    [
        ("pretrainedResnet_quant.tflite", 12_501_632, None),
        ("person_detect.tflite", 7_157_888, "quantized-dimension"),
        ("add_quantized_int8.bin", 0, "type-mismatch"),
        ("micro_speech_quantized.tflite", 336_000, None),
    ],
)
def test_public_models(shared, name, macs, warning):
    result = litegauge.inspect(shared / "models" / name)
    assert result.macs == macs
    assert codes(result) == ([warning] if warning else [])
