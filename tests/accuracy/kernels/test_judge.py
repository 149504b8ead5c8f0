from dataclasses import replace

import numpy as np
import pytest

import litegauge


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y[None], "has shape 1x1, not 1"),
        (lambda y: y.astype(float), "is float64, not float32"),
        (lambda y: y * np.float32("nan"), "is nan at [0]"),
    ],
)
def test_a_wrong_shape_type_or_nan_is_a_mismatch(spoil, tmp_path, change, message):
    spoil("builtin", lambda _, ran: replace(ran, outputs=[change(ran.outputs[0])]))
    result = litegauge.kernels(op="neg", backend="builtin", cases=1, atol=1e9)
    assert message in result.findings[0].message
    litegauge.save(result, tmp_path / "r.json")
    assert litegauge.load(tmp_path / "r.json") == result


def test_a_fused_bound_that_falls_between_two_steps_is_rounding():
    result = litegauge.kernels(op="max_pool_2d", type="int8", seed=5, cases=200, backend="xnnpack")
    assert (result.kernels[0].failed, result.kernels[0].max_error) == (0, 1)
