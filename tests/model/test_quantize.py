"""Exact values, and properties against a model of the C arithmetic in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litegauge import UsageError, testing

REALS = st.floats(-1e6, 1e6, width=32)
SCALES = st.floats(2**-20, 100, width=32)


def c_round(value):
    exact = Fraction(float(value))
    return int(math.copysign(math.floor(abs(exact) + Fraction(1, 2)), value))


def test_halves_round_away_from_zero():
    halves = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 0.49999997]
    assert testing.quantize(halves, 1).tolist() == [-3, -2, -1, 1, 2, 3, 0]


def test_division_is_in_float32():
    assert 0.35 / 0.1 < 3.5 and float(np.float32(0.35)) / float(np.float32(0.1)) < 3.5
    assert testing.quantize([0.35], 0.1).tolist() == [4]


@pytest.mark.parametrize(
    ("kind", "symmetric", "ends"),
    [
        ("int8", False, [-128, 127]),
        ("int8", True, [-127, 127]),
        ("uint8", False, [0, 255]),
        ("uint8", True, [1, 255]),
        ("int16", False, [-32768, 32767]),
        ("int16", True, [-32767, 32767]),
        ("int32", True, [-(2**31) + 1, 2**31 - 1]),
        ("int64", True, [-(2**63) + 1, 2**63 - 1]),
    ],
)
def test_values_saturate(kind, symmetric, ends):
    stored = testing.quantize([-1e30, np.inf], 0.5, 0, kind, symmetric=symmetric)
    assert (stored.tolist(), stored.dtype.name) == (ends, kind)


@given(REALS, SCALES, st.integers(-128, 127), st.sampled_from(["int8", "uint8", "int16"]))
def test_quantize_matches_c(value, scale, zero_point, kind):
    limits = np.iinfo(kind)
    steps = c_round(np.float32(value) / np.float32(scale)) + zero_point
    assert testing.quantize(value, scale, zero_point, kind) == min(
        max(steps, limits.min), limits.max
    )


@given(SCALES, st.integers(-128, 127))
def test_dequantizing_and_quantizing_again_changes_nothing(scale, zero_point):
    stored = np.arange(-128, 128)
    real = testing.dequantize(stored, scale, zero_point)
    assert real.dtype == np.float32
    assert real[0] == np.float32(-128 - zero_point) * np.float32(scale)
    assert (testing.quantize(real, scale, zero_point) == stored).all()


def test_parameters_from_a_range():
    assert testing.scale_and_zero_point(-63.5, 64) == (0.5, -1)
    assert testing.scale_and_zero_point(-63.5, 64, "uint8") == (0.5, 127)
    assert testing.scale_and_zero_point(0, 6) == (np.float32(6) / np.float32(255), -128)
    assert testing.scale_and_zero_point(-0.25, 127.25) == (0.5, -127)
    assert testing.scale_and_zero_point(10, 265) == (1, -138)
    assert testing.symmetric_scale(-254, 3) == testing.symmetric_scale(0, 254, "uint8") == 2
    assert testing.symmetric_scale(0, 0, "int16") == 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: testing.quantize([1], 0), "a scale must be a positive number"),
        (lambda: testing.quantize([np.nan], 1), "NaN"),
        (lambda: testing.scale_and_zero_point(1, 1), "is empty"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()


@pytest.mark.parametrize("choose", [testing.scale_and_zero_point, testing.symmetric_scale])
@pytest.mark.parametrize("dtype", ["float32", np.float16, "string", "bool"])
def test_parameters_are_chosen_only_for_an_integer_type(choose, dtype):
    with pytest.raises(UsageError, match="Choose an integer type"):
        choose(-1, 1, dtype)
