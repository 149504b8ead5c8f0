"""Two models get the same real values, whichever comes first."""

import numpy as np
import pytest
from models import passing

from litegauge import UsageError
from litegauge.tensors.feed import Feed

FLOAT = passing((2,), names=("real",))
INT8 = passing((2,), "int8", names=("stored",), scale=0.5, zero_point=1)


def both(first, second, **options):
    feed = Feed(first, twin=second, **options)
    return [each.case(0)[0].tolist() for each in (feed, feed.for_twin())]


@pytest.mark.parametrize("given", [np.int8([3, -3]), np.float32([1, -2])])
def test_an_arrays_type_says_whose_values_it_holds(given):
    assert both(FLOAT, INT8, inputs=given) == [[1, -2], [3, -3]]
    assert both(INT8, FLOAT, inputs=iter([{"stored": given}])) == [[3, -3], [1, -2]]


def test_text_is_read_as_the_first_models(tmp_path):
    (tmp_path / "x.csv").write_text("3,-3")
    assert both(FLOAT, INT8, inputs=tmp_path / "x.csv") == [[3, -3], [7, -5]]
    assert both(INT8, FLOAT, inputs=tmp_path / "x.csv") == [[3, -3], [1, -2]]


def test_generated_values_are_converted():
    stored, real = both(INT8, FLOAT)
    assert real == [(value - 1) / 2 for value in stored]


@pytest.mark.parametrize("given", [None, np.zeros(4)])
def test_inputs_of_other_sizes_are_refused(given):
    with pytest.raises(UsageError, match="compared on the same inputs"):
        both(FLOAT, passing((4,)), inputs=given)
