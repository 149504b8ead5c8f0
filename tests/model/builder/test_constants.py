"""Constant tensors hold exactly the values and scales that the converter would give them."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from litegauge import UsageError, testing


def c_round(value):
    return int(Decimal(float(value)).to_integral_value(ROUND_HALF_UP))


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
        (lambda: testing.quantized([1, 2, 3], [1, 2]), "do not match its shape"),
        (lambda: testing.bias([1, 2, 3], 1, [1, 2]), "3 values cannot have 2 scales"),
        (lambda: testing.weights([[1]], axis=2), "has no axis 2"),
        (lambda: testing.weights([[1]], "uint8"), "cannot be uint8"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
