"""The fixtures, read back with the schema's own accessors."""

import struct

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.model.schema import TYPE_NAMES, fb
from litegauge.testing import mock_buffers, mock_model, mock_tensor

SIMPLE = [
    ("test_input_tensor", "int32", 0, False),
    ("test_weight_tensor", "int8", 1, False),
    ("test_output_tensor", "int32", 0, False),
    ("test_output2_tensor", "int32", 0, False),
]
OLD = [SIMPLE[0], ("test_weight_tensor", "uint8", 1, False), SIMPLE[2]]
COMPLEX = [("test_input_tensor_1", "int32", 0, False)] + [
    row
    for n in "123"
    for row in [
        (f"test_variable_tensor_{n}", "int32", 1, True),
        (f"test_weight_tensor_{n}", "int8", 2, False),
        (f"test_output_tensor_{n}", "int32", 0, False),
    ]
]
CHAIN = [([0, 1, 2], [3]), ([3, 4, 5], [6]), ([6, 7, 8], [9])]


@pytest.mark.parametrize(
    ("kind", "tensors", "ops", "outputs", "buffers", "codes"),
    [
        ("2019", OLD, [([0, 1], [2])], [2], [None, [21]], (32, 0)),
        ("simple", SIMPLE, [([0, 1], [2]), ([0, 1], [3])], [2, 3], [None, [21]], (0, 32)),
        ("complex", COMPLEX, CHAIN, [9], [None, None, [21], None, [21], None, [21]], (0, 32)),
    ],
)
def test_mock_models(kind, tensors, ops, outputs, buffers, codes):
    data = bytes(mock_model(kind))
    model = fb.ModelT.InitFromPackedBuf(data)
    (graph,) = model.subgraphs
    (code,) = model.operatorCodes
    assert (data[4:8], model.version, model.description) == (b"TFL3", 0, b"test_model")
    assert (model.signatureDefs, model.metadata, graph.name) == (None, None, b"test_subgraph")
    assert (code.deprecatedBuiltinCode, code.builtinCode) == codes
    assert (code.customCode, code.version) == (b"mock_custom", 0)
    assert [None if b.data is None else list(b.data) for b in model.buffers] == buffers
    found = [(t.name.decode(), TYPE_NAMES[t.type], t.buffer, t.isVariable) for t in graph.tensors]
    assert found == tensors
    assert all(list(t.shape) == [1] and t.quantization is None for t in graph.tensors)
    assert [(list(op.inputs), list(op.outputs)) for op in graph.operators] == ops
    assert all(op.builtinOptions is None and op.customOptions is None for op in graph.operators)
    assert (list(graph.inputs), list(graph.outputs)) == ([0], outputs)


def test_lone_tensors():
    plain, variable, empty, full = map(
        fb.TensorT.InitFromPackedBuf,
        (
            mock_tensor(9),
            mock_tensor(9, variable=True),
            mock_tensor(9, "empty"),
            mock_tensor(9, "full"),
        ),
    )
    for each in (plain, variable, empty, full):
        assert (each.name, TYPE_NAMES[each.type], list(each.shape)) == (
            b"test_tensor",
            "int32",
            [9],
        )
        assert (each.buffer, each.isVariable) == (0, each is variable)
    assert plain.quantization is None
    assert vars(empty.quantization) == vars(fb.QuantizationParametersT())
    q = full.quantization
    assert [*q.min, *q.max, *q.scale, *q.zeroPoint] == [*np.float32([0.1, 0.2, 0.3]), 100]


def test_buffers_are_a_vector_of_one_empty_buffer():
    data = mock_buffers()
    (root,) = struct.unpack_from("<I", data)
    assert struct.unpack_from("<I", data, root) == (1,)
    assert fb.Buffer.GetRootAs(data, root + 4).DataIsNone()


def test_unknown_kinds():
    with pytest.raises(UsageError, match="Did you mean 'complex'"):
        mock_model("complx")
    with pytest.raises(UsageError, match="none, empty, full"):
        mock_tensor(1, "some")
