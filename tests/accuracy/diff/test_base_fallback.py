"""What diff does when its base turns the model down."""

import models
import numpy as np
import pytest
from support import codes, needs_micro

import litegauge
from litegauge import RunError
from litegauge.model.graph import Quantization
from litegauge.model.schema import fb
from litegauge.testing import Builder, weights


def only_on_micro():
    b = Builder()
    x = b.input((1, 1, 1, 4), "int8", scale=1.0)
    return b.build(b.custom("CIRCULAR_BUFFER", x, options={"cycles_max": 1}, shape=(1, 1, 1, 4)))


def not_on_reference():
    """Only the optimized kernels take weights that are quantized in blocks."""
    b = Builder()
    details = fb.BlockwiseQuantizationT()
    details.scales = b.constant(np.ones((4, 1), np.float16)).index
    details.zeroPoints = -1
    details.blockSize = 32
    filters = weights(np.random.default_rng(0).normal(size=(4, 32)), "int4")
    model = b.build(b.fully_connected(b.input((1, 32)), filters, None))
    index = model.graph.subgraphs[0].operators[0].inputs[1]
    return models.edited(model, index, quantization=Quantization(details=details))


def not_on_micro():
    b = Builder()
    return b.build(b.tile(b.input((1, 2)), [2, 2], shape=(2, 4)))


def test_the_base_is_the_first_usual_backend_that_takes_the_model():
    result = litegauge.diff(not_on_reference(), backend="xnnpack", cases=2)
    assert (result.exit_code, result.base, codes(result)) == (0, "builtin", ["other-base"])
    assert result.warnings[0].message.startswith("The base is builtin, because reference failed")
    assert [each.backend for each in result.comparisons] == ["xnnpack"]


@needs_micro
def test_a_dump_is_checked_on_the_only_backend_that_takes_the_model():
    model = only_on_micro()
    result = litegauge.diff(model, expected=litegauge.run(model, backend="micro").arrays)
    assert (result.verdict, result.base, result.settings["base"]) == ("identical", "micro", "micro")
    assert codes(result) == ["other-base"]
    assert result.warnings[0].message.startswith("The base is micro, because reference failed")
    assert "CIRCULAR_BUFFER" in result.warnings[0].message


@needs_micro
def test_the_first_of_two_models_leaves_a_backend_that_refuses_it():
    b = Builder()
    x = b.input((1, 2))
    concatenated = b.build(b.concatenation(x, x, axis=1))
    b = Builder()
    tiled = b.build(b.tile(b.input((1, 2)), [1, 2], shape=(1, 4)))
    result = litegauge.diff(tiled, concatenated, backend="micro", cases=2)
    assert (result.verdict, result.base, codes(result)) == (
        "identical",
        "reference",
        ["other-base"],
    )
    assert result.comparisons[0].backend == "micro"


@needs_micro
def test_a_backend_under_test_is_no_fallback():
    with pytest.raises(RunError, match=r"^reference failed.*CIRCULAR_BUFFER"):
        litegauge.diff(only_on_micro(), backend="micro")


@needs_micro
def test_a_base_that_the_user_chose_has_no_fallback():
    with pytest.raises(RunError, match=r"^micro failed.*no kernel for TILE"):
        litegauge.diff(not_on_micro(), base="micro", backend="builtin")


def test_if_every_base_refuses_the_error_is_the_first_ones(no_wheel):
    with pytest.raises(RunError, match=r"^reference failed.*Mystery"):
        litegauge.diff(models.custom(), backend="builtin")
