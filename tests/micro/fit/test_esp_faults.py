import models
import numpy as np
import pytest
from micro.networks import noise, single

from litegauge.hardware.targets import TARGETS
from litegauge.micro.fit.analysis import analyze
from litegauge.model.builder import constants

ESP = ["esp32", "esp32-s3", "esp32-s3-nn112", "esp32-p4"]
CMSIS = ["cortex-m4-cmsis", "cortex-m55-cmsis", "cortex-m0plus-cmsis"]
IMAGE = (1, 6, 6, 4)


def on_all_targets(model):
    return analyze(model, list(TARGETS.values()), None)


def blockers(model):
    found = on_all_targets(model).blockers_on(list(TARGETS.values()))
    return [(blocker.code, blocker.targets) for blocker in found]


def warnings(model):
    return {warning.code: warning.message for warning in on_all_targets(model).warnings}


@pytest.mark.parametrize("shape", [(1, 4, 30), (1, 1, 1, 200), (1, 1, 5), (10,)])
def test_a_softmax_that_overruns_its_scratch_is_blocked(shape):
    assert blockers(single("SOFTMAX", shape, "int8")) == [("overrun", ESP)]
    assert blockers(single("SOFTMAX", shape, "int16")) == []


@pytest.mark.parametrize(
    ("shape", "codes"), [((3, 200), []), ((1, 30, 4), []), ((1, 1, 1, 4), ["scratch-overrun"])]
)
def test_a_softmax_that_damages_nothing_is_not_blocked(shape, codes):
    model = single("SOFTMAX", shape, "int8")
    assert (blockers(model), list(warnings(model))) == ([], codes)


def test_the_arena_of_a_flat_softmax_is_not_exact():
    analysis = on_all_targets(single("SOFTMAX", (10,), "int8"))
    assert [name for name, each in TARGETS.items() if not analysis.target_fit(each).exact] == ESP


@pytest.mark.parametrize(
    ("dtype", "dilation", "found"),
    [("int8", 1, [("crash", ESP)]), ("int8", 2, []), ("float32", 1, [])],
)
def test_grouped_convolutions(dtype, dilation, found):
    model = single("CONV_2D", IMAGE, dtype, noise(4, 3, 3, 2), dilation=dilation)
    assert blockers(model) == found


@pytest.mark.parametrize(("dtype", "found"), [("int8", [("crash", ESP)]), ("int16", [])])
def test_a_convolution_without_a_bias(dtype, found):
    model = single("CONV_2D", IMAGE, dtype, noise(4, 3, 3, 4), None)
    assert (blockers(model), warnings(model)) == (found, {})


@pytest.mark.parametrize(
    ("dtype", "found", "halting"),
    [
        ("int8", [("crash", ESP)], "cortex-m4, rv32"),
        ("int16", [], ", ".join(["cortex-m4", "rv32", *ESP])),
        ("float32", [], "cortex-m4, cortex-m4-cmsis, cortex-m55-cmsis"),
    ],
)
def test_a_depthwise_convolution_without_a_bias(dtype, found, halting):
    model = single("DEPTHWISE_CONV_2D", IMAGE, dtype, noise(1, 3, 3, 4), None)
    assert blockers(model) == found
    assert warnings(model)["reference-assertion"].startswith(f"On {halting}, ")


def test_one_channel_passes_the_assertion_on_the_bias():
    model = single("DEPTHWISE_CONV_2D", (1, 6, 6, 1), "float32", noise(1, 3, 3, 1), None)
    assert warnings(model) == {}


def test_int16_dense_ops():
    per_channel = single("FULLY_CONNECTED", (1, 8), "int16", constants.weights(noise(4, 8)))
    assert blockers(per_channel) == [("unsupported-type", CMSIS), ("unsupported-type", ESP)]
    weights = constants.weights(noise(4, 8), axis=None)
    for dtype, found in (("int32", [("unsupported-type", ESP)]), ("int64", [])):
        bias = constants.bias(np.ones(4), 0.05, weights, dtype)
        assert blockers(single("FULLY_CONNECTED", (1, 8), "int16", weights, bias)) == found


@pytest.mark.parametrize("name", ESP)
def test_a_convolution_of_the_wrong_rank_is_malformed(name):
    model = models.edited(single("CONV_2D", IMAGE, "int8", noise(4, 3, 3, 4)), 0, shape=(144,))
    assert [each.code for each in analyze(model, [TARGETS[name]], None).blockers] == ["malformed"]
