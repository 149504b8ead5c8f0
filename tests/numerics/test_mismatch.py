import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from litegauge.model.graph import Quantization, Tensor
from litegauge.numerics.check import Check
from litegauge.numerics.mismatch import describe_difference, find_mismatch
from litegauge.numerics.tolerance import Tolerance

FLOATS = arrays(np.float64, 4, elements=st.sampled_from([0, 1, 1.25, -3, np.nan, np.inf, -np.inf]))


@given(FLOATS, FLOATS, st.sampled_from([0, 0.25, 4]), st.sampled_from([0, 0.25]))
def test_every_way_of_asking_agrees_with_numpy(base, test, atol, rtol):
    tolerance = Tolerance(atol, rtol)
    passes = np.allclose(test, base, rtol, atol, equal_nan=True)
    sentence = Check().judge(base, test, Tensor("y", "float64", (4,)), lambda: tolerance)
    assert (find_mismatch(base, test, tolerance) is None) == passes
    assert (describe_difference(base, test, tolerance) is None) == passes
    assert (sentence is None) == passes


def test_the_worst_element_is_named_and_integers_do_not_wrap():
    base = np.array([[0, 5], [-128, 1]], np.int8)
    test = np.array([[1, 9], [127, 1]], np.int8)
    tensor = Tensor("y", "int8", (2, 2), Quantization((0.5,), (0,)))
    assert describe_difference(base, test, Tolerance(1)) == (
        "is 127 at [1, 0], not -128: off by 255, with 2 of 4 values beyond atol 1"
    )
    assert Check().judge(base, test, tensor, lambda: Tolerance(1)) == (
        "element 2 of 'y' is 127, not -128: off by 255 steps, with 1 step allowed"
    )
