"""A failure names every missing op, and the shape or the recursion that is to blame."""

import models
import numpy as np
import pytest
from support import MICRO, needs_linux, needs_micro

import litegauge
from litegauge.testing import Builder


def failure(command, model, **options):
    with pytest.raises(litegauge.RunError) as caught:
        command(model, **options)
    return caught.value


# On Windows, it refuses the string input before it looks at the ops.
COMPILED = pytest.param("compiled", marks=needs_linux)


@pytest.mark.parametrize("backend", ["xnnpack", "reference", COMPILED, MICRO])
def test_every_missing_op_is_named_once(backend):
    b = Builder()
    tokens = b.custom("text.Tokenize", b.input((1,), "string"), shape=(1, 8), dtype="float32")
    model = b.build(b.custom("FlexErf", b.custom("FlexErf", b.relu(tokens))))
    error = failure(litegauge.run, model, backend=backend)
    assert "no kernel for text.Tokenize (op 0), FlexErf (op 2)" in error.message
    assert "op 3" not in error.message
    assert "FlexErf: The model has Flex ops" in error.hint
    assert (error.kind, error.phase) == ("unsupported", "load")


@needs_micro
def test_missing_builtins_are_named_and_a_custom_op_with_a_kernel_is_not():
    b = Builder()
    x = b.custom("CIRCULAR_BUFFER", b.tile(b.input((1, 4)), [1, 2]))
    error = failure(litegauge.run, b.build(b.custom("Mystery", b.pow(x, 2))), backend="micro")
    assert error.reason == "it has no kernel for TILE (op 0), POW (op 2), Mystery (op 3)"


def needs_8_by_8():
    b = Builder()
    image = b.input((-1, -1, -1, 1), name="image")
    return b.build(b.reshape(b.relu(image), [1, 64], shape=(1, 64)))


@pytest.mark.parametrize("command", ["bench", "run", "profile", "diff", "compare"])
def test_a_placeholder_shape_is_blamed_and_not_the_backend(cli, saved, command):
    path = saved(needs_8_by_8())
    outcome = cli(command, path, *([path] if command == "compare" else []))
    assert outcome.code == 3
    assert "as 1x1x1x1, which does not suit op 1 (RESHAPE)" in outcome.err
    assert "--shape image=NxNxNx1" in outcome.err
    assert "--backend" not in outcome.err


def test_a_given_shape_is_blamed_only_if_it_is_wrong():
    error = failure(litegauge.run, needs_8_by_8(), shape={"image": (1, 4, 4, 1)})
    assert "as 1x4x4x1, which does not suit" in error.hint
    assert litegauge.run(needs_8_by_8(), shape={"image": (1, 8, 8, 1)}).outputs[0].shape == [1, 64]


def test_a_dynamic_batch_is_not_blamed_for_a_bad_index():
    b = Builder()
    model = b.build(b.gather(np.ones((3, 2), np.float32), b.input((-1, 2), "int32", name="i")))
    assert "--shape" not in failure(litegauge.run, model, range={"i": (9, 9)}).hint


@needs_linux  # Under Wine, the overflowing stack hangs.
def test_recursion_is_blamed_and_not_the_inputs():
    graph = models.endless().graph
    graph.subgraphs[0].operators[0].options.bodySubgraphIndex = 0
    error = failure(litegauge.diff, litegauge.Model.from_graph(graph))
    assert error.hint.startswith("The subgraphs call each other")
    assert "--range" not in error.hint
