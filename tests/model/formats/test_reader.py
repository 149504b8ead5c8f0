"""Reading flatbuffers, whole and damaged."""

import contextlib
import hashlib
import io

import models
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import litegauge
from litegauge import Model, UsageError
from litegauge.model.formats import reader, writer
from litegauge.render import terminal
from litegauge.render.views import view

SEEDS = (bytes(models.conv_int8()), bytes(models.endless()), bytes(models.counter()))
EDITS = st.lists(st.tuples(st.integers(0, 2**16), st.integers(0, 255)), min_size=1, max_size=6)


@settings(max_examples=500)
@given(st.sampled_from(SEEDS), EDITS)
def test_a_damaged_flatbuffer_is_described_or_refused(seed, edits):
    data = bytearray(seed)
    for place, byte in edits:
        data[place % len(data)] = byte
    text = io.StringIO()
    with contextlib.suppress(UsageError):
        terminal.show(view(litegauge.inspect(data)), text)
        assert hashlib.sha256(data).hexdigest() in text.getvalue()


def test_weights_after_the_flatbuffer_are_read(monkeypatch):
    inline = models.dense(layers=2)
    monkeypatch.setattr(writer, "MAX_INLINE_BYTES", 0)
    outside = bytes(Model.from_graph(inline.graph))
    assert outside != bytes(inline)
    expected = [tensor.data for tensor in inline.graph.subgraphs[0].tensors]
    assert [tensor.data for tensor in Model(outside).graph.subgraphs[0].tensors] == expected
    with pytest.raises(UsageError, match="cut off"):
        Model(outside[:-1])


def test_too_many_ops_are_refused(monkeypatch):
    data = bytes(models.dense(layers=3))
    monkeypatch.setattr(reader, "MAX_OPERATORS", 2)
    with pytest.raises(UsageError, match="more than 2 ops"):
        Model(data)
