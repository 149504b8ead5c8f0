"""Generated values stay within --range."""

import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder

DISTRIBUTIONS = ("uniform", "gaussian")


def model(kind="float32", shape=(20_000,), **quantization):
    b = Builder()
    return b.build(b.input(shape, kind, name="x", **quantization))


def drawn(*described, **options):
    return Feed(model(*described), **options).case(0)[0]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        ("int32", -2, 1),
        ("uint64", 2**64 - 3, 2**64 - 1),
        ("int64", -(2**63), 2 - 2**63),
        ("bool", 1, 1),
    ],
)
def test_an_integer_range_includes_both_ends(kind, low, high, distribution):
    values = drawn(kind, (500,), range={"x": (low, high)}, distribution=distribution)
    assert set(values.tolist()) == set(range(low, high + 1))


@pytest.mark.parametrize(
    ("kind", "low", "high"), [("float16", 0.1, 0.101), ("float64", -1e308, 1e308)]
)
def test_floats_stay_inside_their_range(kind, low, high):
    values = drawn(kind, range={0: (low, high)}).astype(float)
    assert low <= values.min() < values.max() <= high


def test_with_quantize_a_range_is_in_real_values():
    (info,) = Feed(
        model("int8", scale=0.5, zero_point=3), range={0: (-1, 900)}, quantize=True
    ).inputs
    assert (info.low, info.high) == (1, 127)


def test_a_real_range_that_the_input_cannot_store_is_refused():
    with pytest.raises(UsageError, match=r"lies outside its real values, -65\.5 to 62"):
        Feed(model("int8", scale=0.5, zero_point=3), range={0: (100, 900)}, quantize=True)
