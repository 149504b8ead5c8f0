"""TFLite Micro's test fixtures, field for field.

They use the schema's own objects, because our writer would merge their buffers and fill in both
of their operator code fields.
"""

from typing import Any, Literal

import flatbuffers

from litegauge.errors import UsageError, choices
from litegauge.model.file import Model
from litegauge.model.schema import IDENTIFIER, OP_CODES, TYPE_CODES, fb

_WEIGHT = [21]
_QUANTIZATIONS: dict[str, dict[str, Any] | None] = {
    "none": None,
    "empty": {},
    "full": {"min": [0.1], "max": [0.2], "scale": [0.3], "zeroPoint": [100]},
}


def mock_model(kind: Literal["simple", "complex", "2019"] = "simple") -> Model:
    """GetSimpleMockModel, GetComplexMockModel, or the one-op GetMockModel of 2019.

    Their op is the custom op `mock_custom`, which no runtime has until a test registers it.
    """
    kinds = ("simple", "complex", "2019")
    if (name := str(kind)) not in kinds:
        raise UsageError(f"there is no mock model '{kind}'", choices(name, kinds))
    subgraph = _chain() if name == "complex" else _fan(is_old=name == "2019")
    filled = (2, 4, 6) if name == "complex" else (1,)
    # In 2019 there was only the field that is now deprecated.
    field = "deprecatedBuiltinCode" if name == "2019" else "builtinCode"
    code = fb.OperatorCodeT(customCode="mock_custom", version=0, **{field: OP_CODES["CUSTOM"]})
    model = fb.ModelT(
        version=0,
        operatorCodes=[code],
        subgraphs=[subgraph],
        description="test_model",
        buffers=[fb.BufferT(_WEIGHT if i in filled else None) for i in range(filled[-1] + 1)],
    )
    return Model(_packed(model, IDENTIFIER), name=f"{name} mock model")


def mock_tensor(
    size: int, quantization: Literal["none", "empty", "full"] = "none", *, variable: bool = False
) -> bytes:
    """A flatbuffer whose root is one int32 Tensor, with no, an empty or a full quantization."""
    if quantization not in _QUANTIZATIONS:
        hint = choices(quantization, _QUANTIZATIONS)
        raise UsageError(f"there is no quantization '{quantization}'", hint)
    tensor = _tensor("test_tensor", variable=variable)
    tensor.shape = [size]
    if (fields := _QUANTIZATIONS[quantization]) is not None:
        tensor.quantization = fb.QuantizationParametersT(**fields)
    return _packed(tensor)


def mock_buffers() -> bytes:
    """A flatbuffer whose root is a vector of one empty Buffer."""
    builder = flatbuffers.Builder()
    buffer = fb.BufferT().Pack(builder)
    fb.ModelStartBuffersVector(builder, 1)
    builder.PrependUOffsetTRelative(buffer)
    builder.Finish(builder.EndVector())
    return bytes(builder.Output())


def _fan(*, is_old: bool) -> Any:
    """Each op reads the same input and weight, and has an output of its own."""
    results = ["test_output_tensor"] + ([] if is_old else ["test_output2_tensor"])
    tensors = [
        _tensor("test_input_tensor"),
        _tensor("test_weight_tensor", "uint8" if is_old else "int8", buffer=1),
        *map(_tensor, results),
    ]
    outputs = list(range(2, len(tensors)))
    operators = [fb.OperatorT(inputs=[0, 1], outputs=[index]) for index in outputs]
    return fb.SubGraphT(tensors, [0], outputs, operators, "test_subgraph")


def _chain() -> Any:
    """Three ops in a row, each with a variable and a weight."""
    tensors = [_tensor("test_input_tensor_1")]
    for number in (1, 2, 3):
        tensors += [
            _tensor(f"test_variable_tensor_{number}", buffer=1, variable=True),
            _tensor(f"test_weight_tensor_{number}", "int8", buffer=2),
            _tensor(f"test_output_tensor_{number}"),
        ]
    operators = [fb.OperatorT(inputs=[i, i + 1, i + 2], outputs=[i + 3]) for i in (0, 3, 6)]
    return fb.SubGraphT(tensors, [0], [9], operators, "test_subgraph")


def _tensor(name: str, kind: str = "int32", *, buffer: int = 0, variable: bool = False) -> Any:
    return fb.TensorT([1], TYPE_CODES[kind], buffer, name, isVariable=variable)


def _packed(root: Any, identifier: bytes | None = None) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(root.Pack(builder), identifier)
    return bytes(builder.Output())
