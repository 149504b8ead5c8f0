import io
import zipfile

import pytest
from micro.networks import (
    layers,
    stateful_loop,
)

import litegauge
from litegauge import Model
from litegauge.micro.arena.offline_plan import read_plan, with_plan
from litegauge.model.builder.builder import Builder


def test_a_plan_that_strands_a_variable_is_a_blocker():
    (blocker,) = litegauge.fit(with_plan(stateful_loop(), {(0, 4): 0}), no_run=True).blockers
    assert "without memory" in blocker.message


@pytest.mark.parametrize("padding", [0, 5])
def test_the_rest_of_the_file_is_kept(padding):
    b = Builder()
    y = layers(b, b.input((1, 4)), [4])
    file = io.BytesIO(bytes(b.build(y, signature="go", metadata={"a": "b"})) + bytes(padding))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", "cat")
    old = Model(file.getvalue())
    new = with_plan(old, {(0, 3): 48})
    assert bytes(new).index(bytes(old)) % 64 == 0
    assert zipfile.ZipFile(io.BytesIO(bytes(new))).read("labels.txt") == b"cat"
    assert (read_plan(new.graph), new.graph.signatures) == ({(0, 3): 48}, old.graph.signatures)
    assert (new.graph.version, new.graph.metadata[0]) == (3, old.graph.metadata[0])
