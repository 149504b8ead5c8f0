"""The shapes that inputs run with."""

import numpy as np
from support import codes

from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def model(kind="float32", shape=(20_000,), **quantization):
    b = Builder()
    return b.build(b.input(shape, kind, name="x", **quantization))


def test_a_dynamic_dimension_is_1_with_a_warning_unless_it_is_set():
    dynamic = model(shape=(-1, 3))
    assert codes(Feed(dynamic)) == ["dynamic-shape"]
    for feed in (Feed(dynamic, shape={"x": (5, 3)}), Feed(dynamic, inputs=np.ones((5, 3)))):
        assert (feed.shapes, feed.count, feed.warnings) == ([(5, 3)], 1, [])
    fixed = Feed(dynamic, inputs=np.ones((5, 3)), resizable=False)
    assert (fixed.shapes, fixed.count) == ([(1, 3)], 5)


def test_the_warning_gives_both_shapes_and_the_flag():
    (warning,) = Feed(model(shape=(-1, 3))).warnings
    assert warning.code == "dynamic-shape"
    assert warning.message == (
        "Input 'x' has the dynamic shape ?x3 and runs as 1x3. Set another with --shape x=1x3."
    )
