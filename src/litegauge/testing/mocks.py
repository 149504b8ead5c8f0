"""TFLite Micro's test fixtures, field for field.

They use the schema's own objects, because litegauge's writer would merge their buffers and fill in
both of their operator code fields.
"""

from typing import Any, Literal

import flatbuffers

from litegauge.errors import UsageError, choices
from litegauge.model.file import Model
from litegauge.model.schema import IDENTIFIER, OP_CODES, TYPE_CODES, fb

_WEIGHT = [21]
# The data of each mock model's buffers.
_BUFFERS = {
    "simple": [None, _WEIGHT],
    "complex": [None, None, _WEIGHT, None, _WEIGHT, None, _WEIGHT],
    "2019": [None, _WEIGHT],
}
_QUANTIZATIONS: dict[str, dict[str, Any] | None] = {
    "none": None,
    "empty": {},
    "full": {"min": [0.1], "max": [0.2], "scale": [0.3], "zeroPoint": [100]},
}


def mock_model(kind: Literal["simple", "complex", "2019"] = "simple") -> Model:
    """Make one of the mock models of TFLite Micro's tests.

    Their op is the custom op `mock_custom`, which no runtime has until a test registers it.

    Args:
        kind: 'simple' for GetSimpleMockModel, 'complex' for GetComplexMockModel, or '2019' for
            the one-op GetMockModel of that year.

    Returns:
        The model.

    Raises:
        UsageError: There is no such kind.
    """
    name = str(kind)  # 2019 may come as a number.
    if name not in _BUFFERS:
        raise UsageError(f"there is no mock model '{kind}'", choices(name, _BUFFERS))
    opcode = fb.OperatorCodeT(customCode="mock_custom", version=0)
    if name == "2019":  # There was only the field that has since been deprecated.
        opcode.deprecatedBuiltinCode = OP_CODES["CUSTOM"]
    else:
        opcode.builtinCode = OP_CODES["CUSTOM"]
    model = fb.ModelT(
        version=0,
        operatorCodes=[opcode],
        subgraphs=[_subgraph(name)],
        description="test_model",
        buffers=[fb.BufferT(data) for data in _BUFFERS[name]],
    )
    return Model(_packed(model, IDENTIFIER), name=f"{name} mock model")


def mock_tensor(
    size: int, quantization: Literal["none", "empty", "full"] = "none", *, variable: bool = False
) -> bytes:
    """Make a flatbuffer whose root is one int32 Tensor table, named 'test_tensor'.

    Args:
        size: The tensor's only dimension.
        quantization: 'none' for no quantization table, 'empty' for one without fields, or 'full'
            for one with a min of 0.1, a max of 0.2, a scale of 0.3 and a zero point of 100.
        variable: Whether it is a variable tensor.

    Returns:
        The flatbuffer's bytes.

    Raises:
        UsageError: There is no such quantization.
    """
    if quantization not in _QUANTIZATIONS:
        hint = choices(quantization, _QUANTIZATIONS)
        raise UsageError(f"there is no quantization '{quantization}'", hint)
    tensor = _tensor("test_tensor", variable=variable)
    tensor.shape = [size]
    fields = _QUANTIZATIONS[quantization]
    if fields is not None:
        tensor.quantization = fb.QuantizationParametersT(**fields)
    return _packed(tensor)


def mock_buffers() -> bytes:
    """Make a flatbuffer whose root is a vector of one empty Buffer table.

    Returns:
        The flatbuffer's bytes.
    """
    builder = flatbuffers.Builder()
    buffer = fb.BufferT().Pack(builder)
    fb.ModelStartBuffersVector(builder, 1)
    builder.PrependUOffsetTRelative(buffer)
    builder.Finish(builder.EndVector())
    return bytes(builder.Output())


def _subgraph(kind: str) -> Any:
    if kind == "complex":
        return _chained_ops()
    if kind == "2019":
        return _parallel_ops("uint8", ["test_output_tensor"])
    return _parallel_ops("int8", ["test_output_tensor", "test_output2_tensor"])


def _parallel_ops(weight_type: str, output_names: list[str]) -> Any:
    """An op for each output. All read the same input and weight."""
    tensors = [_tensor("test_input_tensor"), _tensor("test_weight_tensor", weight_type, buffer=1)]
    tensors += [_tensor(name) for name in output_names]
    outputs = list(range(2, len(tensors)))
    operators = [fb.OperatorT(inputs=[0, 1], outputs=[index]) for index in outputs]
    return fb.SubGraphT(
        tensors=tensors, inputs=[0], outputs=outputs, operators=operators, name="test_subgraph"
    )


def _chained_ops() -> Any:
    """Three ops in a row, each with a variable and a weight."""
    tensors = [_tensor("test_input_tensor_1")]
    operators = []
    for number in (1, 2, 3):
        first = len(tensors) - 1
        tensors += [
            _tensor(f"test_variable_tensor_{number}", buffer=1, variable=True),
            _tensor(f"test_weight_tensor_{number}", "int8", buffer=2),
            _tensor(f"test_output_tensor_{number}"),
        ]
        operators.append(fb.OperatorT(inputs=[first, first + 1, first + 2], outputs=[first + 3]))
    outputs = [len(tensors) - 1]
    return fb.SubGraphT(
        tensors=tensors, inputs=[0], outputs=outputs, operators=operators, name="test_subgraph"
    )


def _tensor(name: str, dtype: str = "int32", *, buffer: int = 0, variable: bool = False) -> Any:
    return fb.TensorT(
        shape=[1], type=TYPE_CODES[dtype], buffer=buffer, name=name, isVariable=variable
    )


def _packed(root: Any, identifier: bytes | None = None) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(root.Pack(builder), identifier)
    return bytes(builder.Output())
