"""Built models run as written, and mistakes in building them are named."""

import numpy as np
import pytest
from flatbuffers import flexbuffers
from support import BACKENDS, MICRO, needs_micro

import litegauge
from litegauge import Model, UsageError, testing
from litegauge.model.builder import op_options
from litegauge.model.schema import OP_CODES
from litegauge.testing import Builder


def only(model, *inputs, **keywords):
    (values,) = litegauge.run(model, inputs=list(inputs), **keywords).arrays.values()
    return values


def reread(model):
    return Model(bytes(model)).graph


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_quantized_convolution_in_five_lines(backend):
    b = Builder()
    x = b.input((1, 3, 3, 1), "int8", scale=0.5, zero_point=-1)
    filters = np.array([1, 0, 2])[:, None, None, None] * np.ones((3, 2, 2, 1))
    y = b.conv_2d(x, filters, [0, 3, -20], padding="valid", activation="relu", scale=1)
    model = b.build(y)
    real = np.arange(9.0).reshape(1, 3, 3, 1)
    found = only(model, real, quantize=True, backend=backend)
    assert found.reshape(4, 3).T.tolist() == [[8, 12, 20, 24], [3] * 4, [0, 4, 20, 28]]


@pytest.mark.parametrize("backend", ["reference", MICRO])
def test_int4_weights_run(backend):
    b = Builder()
    w = testing.weights([[7, -7, 1, 0], [0, 3, 0, -2]], "int4", axis=None)
    model = b.build(b.fully_connected(b.input((1, 4), "int8", scale=1), w))
    assert only(model, [1, 2, 3, 4], backend=backend).tolist() == [[-4, -2]]


def test_every_builtin_op_is_written_with_its_options():
    b = Builder()
    x = b.input((1, 2, 2, 1))
    names = [
        name for name in OP_CODES if name not in ("CUSTOM", "PLACEHOLDER_FOR_GREATER_OP_CODES")
    ]
    made = [b.op(name, x, x, x, outputs=[testing.placeholder([1])]) for name in names]
    ops = reread(b.build(*made)).subgraphs[0].operators
    assert [op.name for op in ops] == names
    assert [op.options is not None for op in ops if op_options.fields(op.name)].count(False) == 0


def test_options_by_keyword():
    b = Builder()
    x = b.input((1, 9, 9, 1))
    y = b.conv_2d(x, np.ones((1, 1, 1, 1)), stride=(2, 3), dilation_w_factor=4, padding="VALID")
    z = b.stablehlo_composite(y, name_="mine", version_=5, name="z", version=2, shape=[1])
    conv, composite = reread(b.build(z)).subgraphs[0].operators
    fields = ("strideH", "strideW", "dilationHFactor", "dilationWFactor", "padding")
    assert [conv.option(name) for name in fields] == [2, 3, 1, 4, 1]
    assert (composite.option("name"), composite.option("version")) == (b"mine", 5)
    assert composite.version == 2


@needs_micro
def test_a_custom_op_gets_its_options_as_a_flexbuffer():
    b = Builder()
    x = b.input([4], "int16")
    window = testing.tensor([2, 4, 6, 8], "int16")
    model = b.build(b.custom("SignalWindow", x, window, options={"shift": 1}))
    assert flexbuffers.Loads(reread(model).subgraphs[0].operators[0].custom_options) == {"shift": 1}
    assert only(model, [10] * 4, backend="micro").tolist() == [10, 20, 30, 40]


@pytest.mark.parametrize("backend", ["xnnpack", MICRO])
def test_control_flow(backend):
    b = Builder()
    cond, body, then, otherwise = (b.subgraph() for _ in range(4))
    cond.output(cond.less(cond.input([1]), 100))
    body.output(body.input([1]) * 2)
    then.output(then.input([1]) + 1)
    otherwise.output(-otherwise.input([1]))
    y = b.while_(b.input([1]), cond_subgraph_index=cond, body_subgraph_index=body)
    z = b.if_(b.input([1], "bool"), y, then_subgraph_index=then, else_subgraph_index=otherwise)
    found = only(b.build(z), [[3], [5]], [[True], [False]], backend=backend)
    assert found.tolist() == [[193], [-160]]


def test_signatures_metadata_and_description():
    b = Builder()
    other = b.subgraph()
    other.output(half=other.input([1], name="y") / 2, signature="halve")
    twice = b.input([1], name="x") * 2
    model = b.build(twice=twice, signature="double", metadata={"k": "v"}, description="d")
    graph = reread(model)
    assert [(name, bytes(data)) for name, data in graph.metadata] == [("k", b"v")]
    assert graph.description == "d"
    assert litegauge.run(model, signature="halve", inputs={"y": [3]}).arrays == {"half": 1.5}
    assert litegauge.run(model, signature="double", inputs={"x": [3]}).arrays == {"twice": 6}


def test_a_shared_constant_is_stored_once():
    b = Builder()
    x = b.input([1000])
    c = b.constant(np.ones(1000), "float32")
    assert b.build(x + c, x * c).size_bytes < 2 * 4000


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, x: b.op("CONV2D", x), "Did you mean 'CONV_2D'"),
        (lambda b, x: b.softmax(x, betta=2), "Did you mean 'beta'"),
        (lambda b, x: b.add(x, x, activation="rellu"), "Did you mean 'RELU'"),
        (lambda b, x: x + np.ones(3), "ADD cannot take 1x4, 3"),
        (lambda b, x: b.unique(x), "Give shape="),
        (lambda b, x: b.quantize(x), "needs the output's scale="),
        (lambda b, x: x + Builder().input([1]), "belongs to another"),
        (lambda b, x: b.input(4), "4 is not a shape"),
        (lambda b, x: b.input([1], "int9"), "not a tensor type"),
        (lambda b, x: b.input([1], "int8", scale=-1), "a scale must be a positive number"),
        (lambda b, x: b.input([1], name="input_0"), "already an input 'input_0'"),
        (lambda b, x: b.softmax(x, beta="one"), "option beta of SOFTMAX takes a number, not 'one'"),
        (lambda b, x: b.max_pool_2d(x, stride=1.5), "stride_h of MAX_POOL_2D takes a whole number"),
        (lambda b, x: b.conv_2d(b.input((1, 4, 4, 3)), np.ones((2, 1, 1, 2))), "3 channels"),
        (lambda b, x: b.concatenation(x, np.ones((2, 3))), "differ on another axis"),
        (lambda b, x: x @ np.ones((3, 2)), "BATCH_MATMUL cannot take 1x4, 3x2"),
    ],
)
def test_mistakes_are_named(mistake, message):
    b = Builder()
    with pytest.raises(UsageError, match=message):
        mistake(b, b.input((1, 4)))


def test_a_misspelt_method_gets_a_suggestion():
    with pytest.raises(AttributeError, match="Did you mean 'conv_2d'"):
        Builder().conv2d()
