"""Given values find their inputs."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def model(kind="float32", shape=(2, 3), names=("x",), **quantization):
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name, **quantization) for name in names))


def test_each_input_needs_values_unless_given_alone(tmp_path):
    made = model(shape=(2,), names=("left", "right"))
    np.savez(tmp_path / "x.npz", left=[1, 2])
    with pytest.raises(UsageError, match="has no values for input 'right'"):
        Feed(made, inputs=tmp_path / "x.npz")
    feed = Feed(made, input={"left": tmp_path / "x.npz"}, cases=2)
    assert [left.tolist() for left, _ in feed] == [[1, 2], [1, 2]]
    assert [each.source for each in feed.inputs] == ["given", "default"]
    np.savez(tmp_path / "x.npz", left=[1, 2], rigth=[1, 2])
    with pytest.raises(UsageError, match="Did you mean 'right'"):
        Feed(made, inputs=tmp_path / "x.npz")
    with pytest.raises(UsageError, match="differ in their number of cases"):
        Feed(made, inputs=[np.ones((2, 2)), np.ones((3, 2))])


def test_nested_lists_of_unequal_lengths_name_their_input():
    with pytest.raises(UsageError, match="the values given for input 'x' are not a regular array"):
        Feed(model(), input={"x": [[1], [1, 2]]})
