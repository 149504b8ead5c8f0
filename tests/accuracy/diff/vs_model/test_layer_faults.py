"""One fault in a quantized layer is found at that layer, and a healthy layer passes."""

from dataclasses import replace

import models
import numpy as np
import pytest

import litegauge
from litegauge.render.views.diff import sentence
from litegauge.testing import Builder, bias, weights

RANDOM = np.random.default_rng(0)
FILTERS = RANDOM.normal(size=(4, 32, 3, 3, 32)) / 12
FILTERS[:, 1] *= 1e-5  # Trained models have filters that are tiny,
FILTERS[:, 2] = 0  # and dead ones.
BIASES = RANDOM.normal(size=(4, 32)) / 4
SHAPE = (1, 6, 6, 32)
PEAKS = (3.0, 3.2, 2.4, 2.8)  # Where the range of each layer ends.


def build(dtype="int8", axis=0, **middle):
    """Four convolutions. The other keywords change the second."""
    b = Builder()
    is_float = dtype in ("float32", "hybrid")
    steps = 32767 if dtype == "int16" else 127
    x = b.input(SHAPE) if is_float else b.input(SHAPE, dtype, scale=1 / steps)
    for layer, peak in enumerate(PEAKS):
        options = {"filters": FILTERS[layer], "bias": BIASES[layer], "activation": "relu"}
        if dtype == "int8":
            options |= {"scale": peak / 255, "zero_point": -128}
        if dtype == "int16":
            options |= {"scale": peak / steps, "zero_point": 0}
        if layer == 1:
            options |= middle
        filters = options.pop("filters")
        offsets = options.pop("bias")
        if dtype != "float32":
            filters = weights(filters, axis=axis)
        if not is_float:
            bias_type = "int64" if dtype == "int16" else "int32"
            offsets = bias(offsets, x.tensor.scale, filters, bias_type)
        x = b.conv_2d(x, filters, offsets, **options)
    return b.build(x)


def changed(values, place, value):
    values = values.copy()
    values[place] = value
    return values


def with_scale(model, index, factor):
    quantization = model.graph.subgraphs[0].tensors[index].quantization
    scales = (quantization.scales[0] * factor, *quantization.scales[1:])
    return models.edited(model, index, quantization=replace(quantization, scales=scales))


FLOAT = build("float32")
INT8 = build()
MIDDLE = INT8.graph.subgraphs[0].operators[1]
FAULTS = {
    "zeroed filter": (build(filters=changed(FILTERS[1], 31, 0)), "in channel 31"),
    "one weight": (build(filters=changed(FILTERS[1], (7, 0, 0, 0), 0.25)), "in channel 7"),
    "bias": (build(bias=changed(BIASES[1], 9, BIASES[1, 9] + 0.2)), "the bias of channel 9"),
    "weight scale": (with_scale(INT8, MIDDLE.inputs[1], 1.25), "in channel 0"),
    "output scale": (with_scale(INT8, MIDDLE.outputs[0], 2), "expects another scale"),
    "zero point": (build(zero_point=40), "its zero point is 40"),
    "activation": (build(activation="relu_n1_to_1"), "its activation is RELU in one model"),
    "padding": (build(padding="valid"), "has the shape 1x4x4x32"),
    "stride": (build(stride=2), "has the shape 1x3x3x32"),
    "dilation": (build(dilation=2), "more than quantization explains"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_at_its_op_against_the_float_twin(fault):
    faulty, words = FAULTS[fault]
    result = litegauge.diff(FLOAT, faulty, cases=2)
    assert result.first_mismatch.index == 1
    assert words in sentence(result)


@pytest.mark.parametrize("fault", ["output scale", "zero point", "stride"])
def test_a_fault_is_found_at_its_op_against_the_int8_model(fault):
    faulty, _ = FAULTS[fault]
    assert litegauge.diff(INT8, faulty, cases=2).first_mismatch.index == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLOAT, INT8),
        (FLOAT, build(axis=None)),
        (FLOAT, build("int16")),
        (FLOAT, build("hybrid")),
        (INT8, build(axis=None)),
    ],
    ids=["per channel", "per tensor", "int16", "hybrid", "both int8"],
)
def test_a_healthy_pair_with_tiny_and_dead_filters_passes(first, second):
    assert litegauge.diff(first, second, cases=2).verdict == "rounding"


def test_a_bias_that_is_corrected_for_the_rounded_weights_passes():
    stored = weights(FILTERS[1])
    scales = np.reshape(stored.quantization.scales, (-1, 1, 1, 1))
    mean_errors = (stored.values * scales - FILTERS[1]).sum(axis=(1, 2, 3)) * PEAKS[0] / 3
    corrected = build(bias=BIASES[1] - mean_errors)
    assert np.abs(mean_errors).max() > PEAKS[1] / 255  # A step of the output.
    assert litegauge.diff(FLOAT, corrected, cases=2).verdict == "rounding"


def test_the_only_range_that_does_not_suit_given_inputs_is_too_narrow():
    narrow = build(scale=1.3 / 255)
    inputs = np.random.default_rng(1).uniform(-1, 1, (2, *SHAPE)).astype(np.float32)
    result = litegauge.diff(FLOAT, narrow, inputs=[inputs])
    assert result.first_mismatch.index == 1
    assert "those of the other layers suit these inputs" in sentence(result)
    # Generated inputs make the layers of healthy models clip as much.
    assert litegauge.diff(FLOAT, narrow, cases=2).verdict == "rounding"


@pytest.mark.parametrize("op", [8, 9], ids=["before the pooling", "the pooling"])
def test_a_scale_that_a_pooling_does_not_keep_is_blamed_on_the_op_that_has_it(op):
    model = litegauge.Model("sample:dscnn")
    faulty = with_scale(model, model.graph.subgraphs[0].operators[op].outputs[0], 2)
    assert litegauge.diff("sample:dscnn-float", faulty, cases=1).first_mismatch.index == op


def test_a_padding_before_a_shortcut_is_found_at_its_op():
    def residual(padding):
        b = Builder()
        x = b.conv_2d(b.input(SHAPE), FILTERS[0], padding=padding)
        return b.build(b.add(x, b.conv_2d(x, FILTERS[1])))

    assert litegauge.diff(residual("same"), residual("valid"), cases=1).first_mismatch.index == 0


def test_swapped_operands_are_found_at_their_op_whatever_it_is_named():
    def difference(swapped):
        b = Builder()
        x = b.input((1, 8))
        operands = [b.abs(x), b.neg(x)]
        if swapped:
            operands.reverse()
        return b.build(b.tanh(b.sub(*operands, name=f"swapped_{swapped}")))

    assert litegauge.diff(difference(False), difference(True), cases=1).first_mismatch.index == 2


def test_one_misplaced_channel_is_not_lost_among_many():
    def gather(dtype, last):
        b = Builder()
        x = b.input((8, 128), dtype, scale=0.01 if dtype == "int8" else None)
        return b.build(b.gather(x, [*range(127), last], axis=1))

    result = litegauge.diff(gather("float32", 127), gather("int8", 0), cases=2)
    assert "op 0 (GATHER): channel 127 is typically off by" in sentence(result)


@pytest.mark.parametrize(("factor", "blamed"), [(4, 3), (1.1, None)])
def test_a_last_layer_that_alone_rounds_far_more_coarsely_is_a_fault(factor, blamed):
    output = INT8.graph.subgraphs[0].outputs[0]
    mismatch = litegauge.diff(INT8, with_scale(INT8, output, factor), cases=2).first_mismatch
    assert (mismatch.index if mismatch else None) == blamed
