import models
import numpy as np
import pytest
from support import MICRO

import litegauge
from litegauge.testing import Builder


def test_work_follows_the_shape_that_ran():
    (row,) = litegauge.profile(models.dense(), shape={"x": (5, 8)}, runs=1).operators
    assert row.macs == 5 * 64


def test_a_lookup_moves_only_the_rows_that_it_takes():
    b = Builder()
    model = b.build(b.gather(np.ones((1000, 4), np.float32), b.input((2,), "int32")))
    assert litegauge.profile(model, runs=1).operators[0].moved_bytes == 32 + 8 + 32


@pytest.mark.parametrize("backend", ["builtin", MICRO])
def test_ops_that_share_a_resource_are_timed_as_one(backend):
    result = litegauge.profile(models.counter(), backend=backend, runs=3)
    first, *others = result.operators
    assert first.timed_with == [1, 2, 4]
    assert [row.index for row in others if row.median_ns is None] == [1, 2, 4]
    assert {(each.name, each.count) for each in result.types} == {("(resource ops)", 4), ("ADD", 1)}
