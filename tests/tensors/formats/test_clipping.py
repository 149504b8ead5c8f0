"""Real values outside a quantized input's range."""

import numpy as np
import pytest

from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def warnings(values, kind="int8", scale=1 / 128, **options):
    b = Builder()
    model = b.build(b.input(values.shape[-1:], kind, scale=scale, name="x"))
    return Feed(model, inputs=values, **options).warnings


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_pixels_that_were_not_scaled(dtype):
    (warning,) = warnings(np.arange(256).astype(dtype), quantize=True)
    assert warning.code == "clipped-values"
    assert "99.2% of the values in the given array (254 of 256)" in warning.message
    assert "run from 0 to 255, but input 'x' holds only -1 to 0.9922" in warning.message


def test_every_block_of_a_large_array_counts():
    values = np.zeros((8, 2**16))
    values[-2:] = -1.5
    (warning,) = warnings(values, quantize=True)
    assert "clipped 25% " in warning.message


@pytest.mark.parametrize("far", [255, np.inf])
def test_one_value_far_outside_is_enough(far):
    (warning,) = warnings(np.append(np.zeros(999), far), quantize=True)
    assert "clipped 0.1% " in warning.message


@pytest.mark.parametrize(("kind", "scale"), [("int8", 2**-7), ("int16", 2**-15)])
@pytest.mark.parametrize(
    "values", [np.ones(4), np.array([-1.02, 0, 1.02]), np.append(np.zeros(999), 1.5)]
)
def test_values_at_the_edge_and_rare_outliers_are_usual(values, kind, scale):
    assert warnings(values, kind, scale, quantize=True) == []


@pytest.mark.parametrize("quantize", [True, False])
def test_stored_values_are_not_clipped(quantize):
    assert warnings(np.int8([-128, 127]), quantize=quantize) == []
