import numpy as np
import pytest

from litegauge import UsageError
from litegauge.testing import assert_outputs_close

ONE = np.float32([1])
TWO = np.float32([1, 2])


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance"),
    [
        (np.float32([0.1, np.nan, -np.inf]), [0.1, np.nan, -np.inf], {}),
        (np.int8([[5, 7]]), [[6, 6]], {"atol": 1}),
        (np.float32([101, 0.5]), [100, 0], {"atol": 0.5, "rtol": 0.005}),
        ({"a": ONE, "b": TWO}, {"b": [1, 2], "a": [1]}, {}),
        ({"only": TWO}, [1, 2], {}),
        ([ONE, TWO], [[1], [1, 2]], {}),
        ({"ragged": [ONE, TWO]}, {"ragged": [ONE, TWO]}, {}),
        (np.array([b"a", b"bc"], object), [b"a", b"bc"], {}),
    ],
)
def test_close_outputs_pass(actual, expected, tolerance):
    assert assert_outputs_close(actual, expected, **tolerance) is None


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (
            np.int8([0, 127]),
            np.int8([0, -128]),
            r"is 127 at \[1\], not -128: off by 255, with 1 of",
        ),
        (np.uint64([2**63 + 2]), np.uint64([2**63]), "off by 2,"),
        (np.float32([np.nan]), [1], "is nan at"),
        (np.zeros((1, 3)), np.zeros(3), "has shape 1x3, not 3"),
        ({"a": ONE}, {"b": ONE}, "expected output 'b'; found output 'a'"),
        ({"a": ONE, "b": TWO}, {"a": ONE, "b": TWO + 3}, "output 'b' is 1.0 at"),
        ([ONE], [ONE, TWO], "expected output 0, output 1; found output 0"),
        ({}, {}, "no outputs to compare"),
        ([], [], "no outputs to compare"),
    ],
)
def test_a_difference_is_located(actual, expected, message):
    with pytest.raises(AssertionError, match=message):
        assert_outputs_close(actual, expected, atol=1)


def test_a_tolerance_cannot_be_nan():
    with pytest.raises(UsageError, match="atol"):
        assert_outputs_close(ONE, ONE, atol=float("nan"))
