"""A slice runs alone, and gives what its ops give inside the whole model."""

import models
import numpy as np
import pytest
from support import BACKENDS

from litegauge import Model
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select
from litegauge.model.graph import Quantization
from litegauge.model.schema import fb
from litegauge.model.slices import Slicer
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_runner import SliceRunner
from litegauge.tensors.feed import Feed


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_slice_gives_the_activations_of_the_whole(backend):
    feed = Feed(Model("sample:dscnn"))
    slicer = Slicer(feed.entry)
    with open_session(RuntimeConfig(backend)) as session:
        values = SliceRunner(session, slicer).activations(feed.case(0))
        for index in range(13):
            piece = slicer.slice_of([index], values)
            (outputs,) = session.load(piece.entry).run([piece.case(values)])
            np.testing.assert_array_equal(outputs[0], values[piece.outputs[0]])


def test_a_slice_carries_only_its_own_weights():
    model = models.dense(64, layers=20)
    assert Slicer(select(model)).slice_of([7]).entry.model.size_bytes < model.size_bytes / 15


def test_a_slice_takes_run_time_shapes_and_folds_constants():
    b = Builder()
    weights = b.dequantize(np.ones((3, 4), np.float16), dtype="float32")
    feed = Feed(b.build(b.fully_connected(b.input((-1, 4)), weights, None)), shape={0: (5, 4)})
    slicer = Slicer(feed.entry)
    with open_session(RuntimeConfig("builtin")) as session:
        values = SliceRunner(session, slicer, feed.shapes).activations(feed.case(0))
    piece = slicer.slice_of([1], values).entry
    assert [port.tensor.shape for port in (*piece.inputs, *piece.outputs)] == [(5, 4), (5, 3)]


def test_ops_that_share_a_resource_cannot_run_alone():
    slicer = Slicer(select(models.counter()))
    assert [slicer.obstacle(index) is None for index in range(5)] == [0, 0, 0, 1, 0]


def test_weights_that_xnnpack_unpacks_for_itself_are_traced():
    b = Builder()
    half = np.arange(12, dtype=np.float16).reshape(3, 4)
    weights = b.dequantize(half, dtype="float32")
    feed = Feed(b.build(b.fully_connected(b.input((1, 4)), weights, None)))
    with open_session(RuntimeConfig("xnnpack")) as session:
        values = SliceRunner(session, Slicer(feed.entry)).activations(feed.case(0))
    np.testing.assert_array_equal(values[weights.index], half)


def test_a_slice_keeps_the_scales_of_blockwise_weights():
    b = Builder()
    details = fb.BlockwiseQuantizationT()
    x = b.abs(b.input((1, 4)))
    details.scales = b.constant(np.float16([[2]]), name="scales").index
    details.zeroPoints = -1
    y = b.fully_connected(x, np.ones((1, 4)), None)
    index = b.build(y).graph.subgraphs[0].operators[1].inputs[1]
    model = models.edited(b.build(y), index, quantization=Quantization(details=details))
    piece = Slicer(select(model)).slice_of([1]).entry.subgraph
    kept = piece.tensors[piece.operators[0].inputs[1]].quantization.details
    assert (piece.tensors[kept.scales].name, kept.zeroPoints) == ("scales", -1)
