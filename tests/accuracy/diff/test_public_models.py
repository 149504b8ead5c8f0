"""What diff says of public models."""

import pytest
from support import needs_micro

import litegauge
from litegauge.render.views.diff import agreement, sentence


@pytest.mark.parametrize(
    "name",
    [
        "kws_ref_model",
        "kws_ref_model_float32",
        "pretrainedResnet",
        "vww_96_int8",
        "str_ww_ref_model",
        "trained_lstm_int8",
        "mobilenet_v2_quantized_1x3x224x224",
        "qwen_fc_blockwise_quantized",
    ],
)
def test_a_sound_model_has_no_mismatch(shared, name):
    result = litegauge.diff(shared / "models" / f"{name}.tflite", cases=1 if "v2" in name else 3)
    assert result.exit_code == 0
    assert all(op.own for each in result.comparisons for op in each.operators)


def test_a_large_gap_and_flips_are_accumulated_rounding(shared):
    model = shared / "models" / "pretrainedResnet_quant.tflite"
    result = litegauge.diff(model, backend="xnnpack", cases=40)
    (output,) = result.comparisons[0].outputs
    assert (result.verdict, result.passing_atol) == ("rounding", 1)
    assert output.max_error > 20
    assert output.top1_flips
    assert sentence(result).startswith("Agree: only rounding differs")
    assert "accumulated rounding" in agreement(result)


@needs_micro
def test_micro_is_12_steps_off_on_a_recording(shared):
    inputs = shared / "models" / "ad01_recording.npy"
    model = shared / "models" / "ad01_int8.tflite"
    result = litegauge.diff(model, backend="micro", inputs=inputs, quantize=True)
    assert (result.verdict, result.cases) == ("rounding", 196)
    assert result.comparisons[0].outputs[0].max_error == 12


@needs_micro
def test_a_mistyped_tensor_is_a_mismatch_on_micro(shared):
    result = litegauge.diff(shared / "models" / "add_quantized_int8.bin", backend="micro", cases=2)
    assert result.verdict == "mismatch"
    assert "type-mismatch" in [each.code for each in result.warnings]
