"""A result keeps its arrays when it is copied."""

import copy
import pickle

import pytest
from models import dense

import litegauge


@pytest.mark.parametrize("was_read", [False, True])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))]
)
def test_a_copy_has_the_arrays(duplicate, was_read):
    result = litegauge.inputs(dense(width=2), inputs=[[[1, 2], [3, 4]]])
    if was_read:
        assert len(result.arrays) == 1
    copied = duplicate(result)
    assert copied == result
    for each in (copied, result):
        (values,) = each.arrays.values()
        assert values.tolist() == [[[1, 2]], [[3, 4]]]
