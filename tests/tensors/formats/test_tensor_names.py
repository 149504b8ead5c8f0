"""Finding the tensors that a dump names."""

import sys

import numpy as np
import pytest

from litegauge.model.entry import select
from litegauge.tensors.formats.read import Item
from litegauge.tensors.formats.tensor_names import TensorNames
from litegauge.testing import Builder


def entry_with(count):
    b = Builder()
    x = b.input((2,), name="x")
    inner = [b.abs(x, name=f"inner{n}") for n in range(count)]
    return select(b.build(*(b.neg(each, name=f"out{n}") for n, each in enumerate(inner))))


def item(name):
    return Item.of_array("dump", np.zeros(2), name)


@pytest.mark.parametrize("name", ["out1", "OUT1", "1", "arr_1"])
def test_an_output_has_several_names(name):
    entry = entry_with(3)
    assert TensorNames(entry).find(item(name)) is entry.outputs[1]


def test_the_work_for_one_name_does_not_grow_with_the_model():
    def lines_run(count):
        names = TensorNames(entry_with(count))
        events = []

        def trace(frame, event, argument):
            events.append(event)
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            found = [names.find(item(name)).tensor.name for name in ("inner1", "out1")]
        finally:
            sys.settrace(before)
        assert found == ["inner1", "out1"]
        return len(events)

    lines_run(2)  # The first call also compiles patterns.
    assert lines_run(200) == lines_run(2)
