from dataclasses import replace

import models
import pytest
from micro import networks
from micro.networks import (
    M4_CMSIS,
    M55,
    noise,
    planned,
    single,
)
from support import codes

import litegauge
from litegauge import Model
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.model.graph import Signature


def test_a_warning_does_not_block():
    for model, code in (
        (single("ABS", (4, -1)), "dynamic-shape"),
        (planned(single("ABS", (8,)), 0, 16), "plan-overlap"),
        (networks.with_old_codes(models.endless()), "unplanned-subgraph"),
    ):
        result = litegauge.fit(model, no_run=True)
        assert (codes(result), result.exit_code) == ([code], 0)


def test_another_signature_is_named():
    b = Builder()
    other = b.subgraph()
    other.output(other.abs(other.input((4,))))
    graph = b.build(b.relu(b.input((4,))), signature="main").graph
    extra = Signature("extra", 1, {"x": 0}, {"y": 1})
    model = Model.from_graph(replace(graph, signatures=(*graph.signatures, extra)))
    result = litegauge.fit(model, no_run=True)
    assert codes(result) == ["other-signatures"]
    assert "kernels and memory for signature extra too" in result.warnings[0].message
    assert result.registrations == ["AddAbs", "AddRelu"]


@pytest.mark.parametrize(("width", "found"), [(18, ["unsafe-minimum"]), (19, [])])
def test_a_row_convolution_that_stops_short_is_unsafe_on_helium(width, found):
    weights = noise(4, 1, 3, 4)
    model = single("CONV_2D", (1, 1, width, 4), "int8", weights, stride=(1, 4), padding="valid")
    result = litegauge.fit(model, no_run=True)
    assert (codes(result), result.exit_code) == (found, 0)
    for warning in result.warnings:
        assert warning.message.startswith(f"On {M55}, a convolution like op 0 (CONV_2D) ")


def rows(shape, dtype="int8", axis=None, count=1):
    """FULLY_CONNECTED ops that keep their input's dimensions."""
    b = Builder()
    x = networks.source(b, shape, dtype)
    weights = noise(shape[-1], shape[-1])
    if dtype != "float32":
        weights = constants.weights(weights, axis=axis)
    for _ in range(count):
        x = b.fully_connected(x, weights, keep_num_dims=True)
    return b.build(x)


@pytest.mark.parametrize(
    ("shape", "dtype", "axis", "halts"),
    [
        ((1, 4, 16), "int8", None, True),
        ((1, 2, 2, 16), "int8", None, True),
        ((4, 16), "int8", None, False),
        ((1, 4, 15), "int8", None, False),
        ((1, 4, 16), "int8", 0, False),
        ((1, 4, 16), "float32", None, False),
        ((1, 1, 2, 2, 16), "float32", None, True),
    ],
)
def test_the_assertions_of_the_cmsis_dense_kernel(shape, dtype, axis, halts):
    result = litegauge.fit(rows(shape, dtype, axis), no_run=True)
    assert (codes(result), result.exit_code) == (["cmsis-assertion"] if halts else [], 0)
    for warning in result.warnings:
        assert warning.message.startswith(f"On {M4_CMSIS} and {M55}, op 0 (FULLY_CONNECTED) ")


def test_the_assertion_holds_from_the_fifth_scratch_buffer():
    (warning,) = litegauge.fit(rows((1, 4, 16), count=6), no_run=True).warnings
    assert "op 1 (FULLY_CONNECTED) and 2 more " in warning.message
