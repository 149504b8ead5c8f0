"""Two models on the same inputs."""

from dataclasses import replace

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import Model, UsageError
from litegauge.model.graph import Quantization
from litegauge.render.views.diff import sentence
from litegauge.testing import Builder

QUANTIZED, FLOAT = Model("sample:dscnn"), Model("sample:dscnn-float")
WEIGHTS = np.random.default_rng(0).normal(size=(3, 8, 8))


def with_weights(model, op, change):
    subgraph = model.graph.subgraphs[0]
    index = subgraph.operators[op].inputs[1]
    values = subgraph.tensors[index].values.copy()
    change(values)
    return models.edited(model, index, data=memoryview(values.tobytes()))


def test_a_model_equals_itself():
    assert litegauge.diff(QUANTIZED, QUANTIZED, cases=2).verdict == "identical"


@pytest.mark.parametrize("first", [QUANTIZED, FLOAT], ids=["export", "float"])
def test_one_changed_weight_tensor_is_the_only_op_at_fault(first, tmp_path):
    changed = with_weights(QUANTIZED, 4, lambda values: np.negative(values, out=values))
    result = litegauge.diff(first, changed, cases=2, reproducer=tmp_path)
    assert (result.first_mismatch.index, result.first_mismatch.name) == (4, "CONV_2D")
    assert [op.index for op in result.comparisons[0].operators if op.verdict == "mismatch"] == [4]
    assert len(Model(tmp_path / "model.tflite").graph.subgraphs[0].operators) == 1


def test_a_changed_weight_is_found_even_if_no_case_shows_it():
    model = models.dense(layers=2)
    changed = with_weights(model, 1, lambda values: values.put(5, 9.0))
    result = litegauge.diff(model, changed, inputs=[np.zeros((1, 8))])
    assert result.first_mismatch.index == 1
    assert "1 of the 64 values" in sentence(result)


@pytest.mark.parametrize("pair", [(FLOAT, QUANTIZED), (QUANTIZED, FLOAT)])
def test_quantization_noise_is_ranked_but_is_no_mismatch(pair):
    result = litegauge.diff(*pair, cases=2)
    (found,) = result.comparisons
    ratios = [found.operators[index].snr_db for index in found.ranking]
    assert (result.verdict, len(ratios)) == ("rounding", 13)
    assert 10 < ratios[0] < 30 < ratios[5]
    assert [op.other_index for op in found.operators] == list(range(13))


@pytest.mark.parametrize("op", [3, 8])
def test_a_range_ten_times_too_narrow_ranks_first(cli, saved, op):
    index = QUANTIZED.graph.subgraphs[0].operators[op].outputs[0]
    q = QUANTIZED.graph.subgraphs[0].tensors[index].quantization
    narrow = models.edited(QUANTIZED, index, quantization=replace(q, scales=(q.scales[0] / 10,)))
    outcome = cli("diff", "sample:dscnn-float", saved(narrow), "--cases", 2, "--json")
    (found,) = outcome.json["comparisons"]
    assert (outcome.code, found["ranking"][0], found["first_mismatch"]["index"]) == (1, op, op)
    assert found["operators"][op]["clipped_share"] > 0.1


def test_an_export_that_folds_ops_is_matched_around_them(cli, saved):
    def build(folded):
        b = Builder()
        x = b.fully_connected(b.input((1, 8)), WEIGHTS[0])
        if folded:
            x = b.fully_connected(x, WEIGHTS[1] * 2, activation="relu")
        else:
            x = b.relu(b.fully_connected(x, WEIGHTS[1]) * 2.0)
        return b.build(b.fully_connected(x, WEIGHTS[2]))

    outcome = cli("diff", saved(build(False), "a.tflite"), saved(build(True), "b.tflite"))
    assert outcome.code == 0
    assert "first model: 2 (MUL), 3 (RELU)" in outcome.words


def test_a_quantized_model_with_float_ends_is_matched_through_its_conversions():
    def build(quantized):
        b = Builder()
        x = b.input((1, 8))
        x = b.quantize(x, dtype="int8", scale=0.02) if quantized else x
        x = b.fully_connected(x, WEIGHTS[0], **({"scale": 0.2} if quantized else {}))
        return b.build(b.dequantize(x, dtype="float32") if quantized else x)

    result = litegauge.diff(build(False), build(True), cases=8)
    (found,) = result.comparisons
    assert (result.verdict, found.operators[0].other_index) == ("rounding", 1)
    assert [op.name for op in found.unmatched_other] == ["QUANTIZE", "DEQUANTIZE"]
    assert result.inputs[0].high == pytest.approx(2.54)


def test_another_last_op_is_a_mismatch_of_no_matched_op():
    def build(last):
        b = Builder()
        return b.build(b.op(last, b.fully_connected(b.input((1, 8)), WEIGHTS[0])))

    result = litegauge.diff(build("TANH"), build("LOGISTIC"), cases=2)
    assert (result.verdict, result.first_mismatch) == ("mismatch", None)


def test_models_with_other_inputs_are_refused():
    with pytest.raises(UsageError, match=r"is 1x8, but .* is 1x9"):
        litegauge.diff(models.dense(8), models.dense(9))


def test_values_that_clip_are_warned_of():
    def build(quantized):
        b = Builder()
        if not quantized:
            return b.build(b.fully_connected(b.input((1, 8)), np.eye(8)))
        x = b.input((1, 8), "int8", scale=1.0, zero_point=0)
        return b.build(b.fully_connected(x, np.eye(8), scale=0.5, zero_point=0))

    # The output holds up to 63.5, so one of the eight values clips.
    inputs = [np.float32([[10, 20, 30, 40, 50, 60, -60, 70]])]
    result = litegauge.diff(build(False), build(True), inputs=inputs)
    assert (result.verdict, codes(result)) == ("rounding", ["clipping"])
    assert result.comparisons[0].operators[0].clipped_share == 1 / 8
    message = result.warnings[0].message
    assert "1% or more of the values clip in 1 layer: op 0 (FULLY_CONNECTED)." in message


@pytest.mark.parametrize("scale", [np.inf, np.nan, -1.0])
def test_an_activation_with_a_damaged_scale_is_named(scale):
    index = QUANTIZED.graph.subgraphs[0].operators[2].outputs[0]
    damaged = models.edited(QUANTIZED, index, quantization=Quantization((scale,), (0,)))
    with pytest.raises(UsageError, match=f"tensor 'layer_3' of .* has the scale {scale:g}"):
        litegauge.diff(damaged, QUANTIZED)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [np.inf, np.nan, -1.0, 0.0])
def test_a_filter_with_a_damaged_scale_is_a_mismatch_without_a_numpy_warning(scale):
    def build(scales):
        b = Builder()
        x = b.input((1, 2, 2, 4), "int8", scale=0.1)
        model = b.build(b.conv_2d(x, np.ones((2, 1, 1, 4)), scale=0.5))
        index = model.graph.subgraphs[0].operators[0].inputs[1]
        return models.edited(model, index, quantization=Quantization(scales, (0, 0)))

    result = litegauge.diff(build((0.01, 0.01)), build((0.01, scale)), cases=1)
    assert result.verdict == "mismatch"


def test_an_activation_that_only_one_model_fuses_is_no_fault_and_hides_none():
    def quantized(weights):
        b = Builder()
        x = b.input((1, 8), "int8", scale=1 / 128)
        options = {"activation": "relu", "scale": 0.03, "zero_point": -128}
        return b.build(b.fully_connected(x, weights, **options))

    b = Builder()
    unfused = b.build(b.relu(b.fully_connected(b.input((1, 8)), WEIGHTS[0])))
    assert litegauge.diff(unfused, quantized(WEIGHTS[0]), cases=4).verdict == "rounding"
    one_filter_lost = WEIGHTS[0] * (np.arange(8) != 5)[:, None]
    result = litegauge.diff(unfused, quantized(one_filter_lost), cases=4)
    assert result.first_mismatch.index == 0
    assert "in channel 5" in sentence(result)


def test_the_second_model_is_named_when_the_chosen_backend_refuses_it(saved):
    b = Builder()
    unknown = saved(b.build(b.custom("Unknown", b.input((1, 8)))), "second.tflite")
    with pytest.raises(litegauge.RunError, match=r"second\.tflite: "):
        litegauge.diff(models.dense(8), unknown, backend="builtin")
