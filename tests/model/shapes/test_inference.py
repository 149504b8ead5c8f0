"""Shapes that are carried through a graph are those that LiteRT runs with, or else unknown."""

import numpy as np
import pytest

import litegauge
from litegauge.model.shapes.inference import infer_shapes
from litegauge.testing import Builder


def output_of(model, *input_shapes):
    subgraph = infer_shapes(model.graph.subgraphs[0], input_shapes).subgraph
    return subgraph.tensors[subgraph.outputs[0]]


def batch(b, sizes):
    return b.strided_slice(sizes, [0], [1], [1], shrink_axis_mask=1)


# Ways to compute a new shape from `sizes`, the shape of a tensor with three dimensions.
NEW_SHAPES = {
    "flatten": lambda b, sizes: b.pack(batch(b, sizes), -1),
    "arithmetic": lambda b, sizes: b.pack(b.floor_div(batch(b, sizes) * 6, 2) + 0, -1),
    "unpack": lambda b, sizes: b.pack(*reversed(b.unpack(sizes))),
    "tensordot": lambda b, sizes: b.concatenation(
        b.reduce_prod(b.gather(sizes, [0, 1]), [0], keep_dims=True), b.slice(sizes, [2], [-1])
    ),
}


@pytest.mark.parametrize("way", NEW_SHAPES)
def test_a_shape_that_the_model_computes_is_followed(way):
    b = Builder()
    x = b.input((-1, 3, 4))
    new_shape = NEW_SHAPES[way](b, b.shape(x))
    model = b.build(b.reshape(x, new_shape, shape=(-1,) * new_shape.tensor.count))
    (ran,) = litegauge.run(model, backend="builtin", shape={0: (5, 3, 4)}).outputs
    output = output_of(model, (5, 3, 4))
    assert (list(output.shape), output.dynamic) == (ran.shape, False)


def test_an_op_without_a_rule_keeps_its_stored_shape_only_for_the_inputs_it_was_exported_with():
    b = Builder()
    model = b.build(b.relu(b.custom("Mystery", b.input((-1, 4)), shape=(1, 6))))
    as_exported = output_of(model, (1, 4))
    assert (as_exported.shape, as_exported.dynamic) == ((1, 6), False)
    assert output_of(model, (2, 4)).shape_signature == (-1, -1)


def test_a_placeholder_is_never_taken_for_a_shape():
    b = Builder()
    model = b.build(b.custom("Mystery", b.input((-1, 4)), shape=(-1, 6)))
    assert output_of(model, (1, 4)).shape_signature == (-1, 6)


def test_the_first_op_that_cannot_take_its_inputs_is_the_misfit():
    b = Builder()
    model = b.build(b.relu(b.fully_connected(b.relu(b.input((1, 8))), np.ones((2, 8)))))
    misfit = infer_shapes(model.graph.subgraphs[0], [(1, 7)]).misfit
    assert (misfit.position, misfit.reason) == (1, "the input does not divide into rows of 8")
    assert output_of(model, (1, 7)).dynamic
