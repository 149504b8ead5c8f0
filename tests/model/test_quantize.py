"""Exact values, and properties against a model of the C arithmetic in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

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


def test_plain_tensors_take_their_type_from_their_values():
    made = [testing.tensor(each) for each in ([1.5], [True], [3], np.int16([3]), ["ab"])]
    assert [each.type for each in made] == ["float32", "bool", "int32", "int16", "string"]
    assert [each.values.tolist() for each in made] == [[1.5], [True], [3], [3], [b"ab"]]


def test_quantized_tensors_from_real_or_stored_values():
    real = testing.quantized([-1, 0, 0.25, 900], 0.5, 128, "uint8", shape=(2, 2))
    stored = testing.tensor([126, 128, 129, 255], "uint8", shape=(2, 2), scale=0.5, zero_point=128)
    for each in (real, stored):
        assert (each.values.tolist(), each.scale, each.zero_point) == (
            [[126, 128], [129, 255]],
            0.5,
            128,
        )


def test_biases():
    plain = testing.bias([1, -0.0625, 1e30], 0.5, 0.25)
    assert (plain.values.tolist(), plain.scale, plain.type) == ([8, -1, 2**31 - 1], 0.125, "int32")
    assert testing.bias([2.0**40], 0.5, 0.25, "int64").values.tolist() == [2**43]
    channels = testing.bias([1, 1], 0.1, [0.3, 0.5])
    assert channels.quantization.scales == tuple(np.float32(0.1) * np.float32([0.3, 0.5]))
    assert (channels.values.tolist(), channels.quantization.zero_points) == ([33, 20], (0, 0))
    assert testing.bias([1, 1], 1, testing.weights([[127, 254]], axis=1)).values.tolist() == [1, 1]


def test_an_all_zero_channel_gets_a_usable_scale():
    made = testing.weights([[0, 0], [-254, 1], [63.5, 0.25]])
    assert made.quantization.scales == (1, 2, 0.5)
    assert made.values.tolist() == [[0, 0], [-127, 1], [127, 1]]


@given(
    arrays.arrays(
        "float32",
        (2, 3, 1, 4),
        elements=st.integers(-(10**6), 10**6).map(lambda n: np.float32(n / 977)),
    ),
    st.integers(-4, 3),
    st.sampled_from([("int8", 127), ("int4", 7), ("int16", 32767)]),
)
def test_weights_on_any_axis(values, axis, width):
    kind, top = width
    made = testing.weights(values, kind, axis=axis)
    assert (made.quantization.axis, set(made.quantization.zero_points)) == (axis % 4, {0})
    for channel, scale in enumerate(made.quantization.scales):
        real = values.take(channel, axis).ravel()
        assert scale == (np.abs(real).max() / np.float32(top) or 1)
        expected = [c_round(each / np.float32(scale)) for each in real]
        assert made.values.take(channel, axis).ravel().tolist() == expected


def test_int4_packs_the_low_half_first():
    assert testing.pack_int4([1, -2, -8, 7, -1]) == bytes([0xE1, 0x78, 0x0F])


@given(st.lists(st.integers(-8, 7), min_size=1))
def test_int4_round_trips(values):
    made = testing.tensor(values, "int4")
    assert (made.values.tolist(), len(made.data)) == (values, (len(values) + 1) // 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: testing.tensor([1, 2, 3], shape=(2, 2)), "2x2 needs 4 values, but 3 were given"),
        (lambda: testing.quantized([1] * 5, 1, shape=(2, 2)), "needs 4 values, but 5"),
        (lambda: testing.weights([1], shape=(2, 2)), "needs 4 values, but 1"),
        (lambda: testing.tensor([128], "int8"), "int8 holds -128 to 127"),
        (lambda: testing.tensor([0.5], "int8"), "cannot store fractions"),
        (lambda: testing.pack_int4([8]), "int4 holds -8 to 7"),
        (lambda: testing.quantize([1], 0), "a scale must be a positive number"),
        (lambda: testing.quantize([np.nan], 1), "NaN"),
        (lambda: testing.quantized([1, 2, 3], [1, 2]), "do not match its shape"),
        (lambda: testing.bias([1, 2, 3], 1, [1, 2]), "3 values cannot have 2 scales"),
        (lambda: testing.weights([[1]], axis=2), "has no axis 2"),
        (lambda: testing.weights([[1]], "uint8"), "cannot be uint8"),
        (lambda: testing.scale_and_zero_point(1, 1), "is empty"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
