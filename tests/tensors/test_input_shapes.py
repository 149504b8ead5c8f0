"""The shapes that inputs run with."""

import numpy as np
import pytest
from support import codes

from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def model(kind="float32", shape=(20_000,), **quantization):
    b = Builder()
    return b.build(b.input(shape, kind, name="x", **quantization))


def test_a_dynamic_dimension_is_1_unless_it_is_set():
    dynamic = model(shape=(-1, 3))
    assert Feed(dynamic).shapes == [(1, 3)]
    for feed in (Feed(dynamic, shape={"x": (5, 3)}), Feed(dynamic, inputs=np.ones((5, 3)))):
        assert (feed.shapes, feed.count, feed.warnings) == ([(5, 3)], 1, [])
    fixed = Feed(dynamic, inputs=np.ones((5, 3)), resizable=False)
    assert (fixed.shapes, fixed.count) == ([(1, 3)], 5)


@pytest.mark.parametrize(
    ("shape", "warns"), [((-1, 3), False), ((-1, -1), True), ((1, -1, 3), True), ((-1,), True)]
)
def test_only_a_batch_runs_as_1_without_a_warning(shape, warns):
    assert codes(Feed(model(shape=shape))) == ["dynamic-shape"] * warns


def test_the_warning_gives_both_shapes_and_the_flag():
    (warning,) = Feed(model(shape=(3, -1))).warnings
    assert warning.code == "dynamic-shape"
    assert warning.message == (
        "Input 'x' has the dynamic shape 3x? and runs as 3x1. Set another with --shape x=3x1."
    )
