from unittest import mock

import numpy as np

from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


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
