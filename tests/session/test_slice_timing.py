from unittest import mock

import numpy as np
import pytest
from support import needs_micro

from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder, tensor


def test_an_op_that_calls_subgraphs_is_timed_with_the_delegate_inside_them():
    b = Builder()
    then, other = b.subgraph(), b.subgraph()
    for branch in (then, other):
        branch.output(branch.fully_connected(branch.input((1, 8)), np.ones((8, 8))))
    branches = {"then_subgraph_index": then, "else_subgraph_index": other}
    feed = Feed(b.build(b.if_(b.input((1,), "bool"), b.input((1, 8)), **branches)))
    with open_session(RuntimeConfig("xnnpack")) as session:
        whole = session.load(feed.entry)
        with mock.patch.object(session, "load", wraps=session.load) as load:
            timer = SliceTimer(whole, feed.shapes)
            timer.load(feed.case(0))
            (part,) = timer.slices
    assert whole.delegated_ops == set()
    load.assert_any_call(part.slice.entry, delegated=True)


def with_packed_weights(dtype):
    """DEQUANTIZE and TRANSPOSE of the weights, then FULLY_CONNECTED."""
    b = Builder()
    if dtype == "float16":
        stored = b.constant(np.ones((8, 8), np.float16))
    else:
        stored = b.constant(tensor(np.ones((8, 8), np.int8), "int8", scale=0.5, zero_point=0))
    weights = b.transpose(b.dequantize(stored), np.array([1, 0], np.int32))
    return b.build(b.fully_connected(b.input((1, 8)), weights))


@pytest.mark.parametrize(
    ("backend", "dtype", "run_once"),
    [
        ("xnnpack", "float16", {0}),
        ("xnnpack", "int8", {0}),
        ("builtin", "float16", {0}),
        ("compiled", "float16", {0}),
        pytest.param("micro", "int8", set(), marks=needs_micro),
    ],
)
def test_weights_that_the_runtime_unpacks_once_are_not_timed(backend, dtype, run_once):
    feed = Feed(with_packed_weights(dtype))
    with open_session(RuntimeConfig(backend)) as session:
        timer = SliceTimer(session.load(feed.entry), feed.shapes)
        timer.load(feed.case(0))
    assert (timer.run_once, timer.failures) == (run_once, {})
    assert {each.indices[0] for each in timer.slices} == {0, 1, 2} - run_once
