"""Small models that several test modules use."""

from dataclasses import replace

import numpy as np

from litegauge import Model
from litegauge.model.builder.builder import Builder


def dense(width=8, layers=1, batch=1):
    b = Builder()
    x = b.input((batch, width), name="x")
    for layer in range(layers):
        weights = np.random.default_rng(layer).normal(size=(width, width)) / width**0.5
        x = b.fully_connected(x, weights)
    return b.build(x)


def any_length():
    """A model with a dynamic dimension that is not its batch, which earns a warning."""
    b = Builder()
    return b.build(b.input((1, -1), name="x") + 1.0)


def conv_int8():
    b = Builder()
    x = b.input((1, 8, 8, 3), "int8", scale=0.05, name="image")
    weights = np.random.default_rng(0).normal(size=(4, 3, 3, 3))
    return b.build(b.conv_2d(x, weights, stride=2, scale=0.5, name="features"))


def endless():
    """A WHILE loop whose condition is always true."""
    b = Builder()
    cond, body = b.subgraph("cond"), b.subgraph("body")
    value = cond.input((1,))
    cond.output(cond.equal(value, value))
    body.output(body.input((1,)) + 0.0)
    return b.build(b.while_(b.input((1,)), cond_subgraph_index=cond, body_subgraph_index=body))


def counter():
    """Each invoke adds its input to a resource variable, and returns the total."""
    b = Builder()
    init = b.subgraph("init")

    def handle(builder):
        return builder.var_handle(shape=(), dtype="resource", shared_name="total")

    init.assign_variable(handle(init), np.zeros(1, np.float32), outputs=[])
    b.call_once(init_subgraph_index=init, outputs=[])
    variable = handle(b)
    total = b.read_variable(variable, shape=(1,), dtype="float32") + b.input((1,))
    b.assign_variable(variable, total, outputs=[])
    return b.build(total)


def custom(code="Mystery"):
    b = Builder()
    return b.build(b.custom(code, b.input((1, 4))))


def edited(model, index, **changes):
    """The model with one tensor of subgraph 0 changed."""
    main, *others = model.graph.subgraphs
    tensors = list(main.tensors)
    tensors[index] = replace(tensors[index], **changes)
    subgraphs = (replace(main, tensors=tuple(tensors)), *others)
    return Model.from_graph(replace(model.graph, subgraphs=subgraphs))


def passing(shape, kind="float32", names=("x",), **quantization):
    """A model whose outputs are its inputs."""
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name, **quantization) for name in names))


def linear(weights):
    """One fully connected layer, with a row of weights for each output."""
    b = Builder()
    weights = np.asarray(weights, np.float32)
    return b.build(b.fully_connected(b.input((1, weights.shape[1]), name="x"), weights))
