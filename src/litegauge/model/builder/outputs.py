"""An op's output tensors: as the user describes them, and otherwise as its inputs imply."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes, shapes
from litegauge.model.builder import constants
from litegauge.model.builder.draft import SubgraphDraft
from litegauge.model.builder.operands import placeholder
from litegauge.model.graph import Operator, Quantization, Tensor
from litegauge.units import dims

# The scale and zero point that these kernels demand of an int8 output.
_FIXED_INT8_OUTPUTS = {
    "SOFTMAX": (1 / 256, -128),
    "LOGISTIC": (1 / 256, -128),
    "TANH": (1 / 128, 0),
    "L2_NORMALIZATION": (1 / 128, 0),
    "LOG_SOFTMAX": (16 / 256, 127),
}
_FIXED_INT16_OUTPUT = (1 / 32768, 0)  # The same for all of them.
_UINT8_SHIFT = 128  # A uint8 stores a real value as this much more than an int8 does.


class OutputKeywords(NamedTuple):
    """The keywords of `Builder.op` that describe the output. None leaves one to be inferred."""

    shape: Any
    dtype: object
    scale: ArrayLike | None
    zero_point: ArrayLike | None
    name: str


def infer_outputs(
    op: Operator, inputs: Sequence[Tensor | None], given: OutputKeywords
) -> list[Tensor]:
    """Describe each of an op's outputs. Raises UsageError if `given` does not say enough."""
    output_shapes = (
        _inferred_shapes(op, inputs) if given.shape is None else _as_shape_list(given.shape)
    )
    zero_point = 0 if given.zero_point is None else given.zero_point
    outputs = []
    for position, shape in enumerate(output_shapes):
        source = _source(op, inputs, position)
        dtype = dtypes.type_name(given.dtype or _inferred_type(op, position, source))
        name = given.name
        if name and len(output_shapes) > 1:
            name = f"{name}_{position}"
        output = placeholder(shape, dtype, scale=given.scale, zero_point=zero_point, name=name)
        if given.scale is None:
            quantization = _inferred_quantization(op, dtype, source, given.zero_point)
            output = replace(output, quantization=quantization)
        outputs.append(output)
    return outputs


def branch_outputs(branch: SubgraphDraft) -> list[Tensor]:
    """The outputs of an IF: nameless tensors without data, like the outputs of its branch."""
    results = [branch.tensors[index] for index in branch.outputs.values()]
    return [replace(tensor, name="", data=None, variable=False) for tensor in results]


def _as_shape_list(shape: Any) -> list[shapes.Shape]:
    """A list of shapes, from one shape or from several."""
    if len(shape) > 0 and isinstance(shape[0], Sequence):
        return [tuple(each) for each in shape]
    return [tuple(shape)]


def _inferred_shapes(op: Operator, inputs: Sequence[Tensor | None]) -> list[shapes.Shape]:
    try:
        found = shapes.output_shapes(op, inputs)
    except ValueError as error:
        given = ", ".join(dims(tensor.shape) for tensor in inputs if tensor) or "no inputs"
        raise UsageError(f"{op.name} cannot take {given}: {error}") from None
    if found is None:
        raise UsageError(f"the output shape of {op.name} cannot be inferred", "Give shape=.")
    return found


def _source(op: Operator, inputs: Sequence[Tensor | None], output_position: int) -> Tensor | None:
    """The input from which an output takes its type and quantization, if there is one."""
    if op.name == "READ_VARIABLE":
        return None  # Its input is only a handle.
    position = output_position if op.name == "WHILE" else shapes.data_input(op)
    return inputs[position] if position < len(inputs) else None


def _inferred_type(op: Operator, position: int, source: Tensor | None) -> str:
    fixed = shapes.fixed_type(op, position)
    if fixed:
        return fixed
    if op.name == "QUANTIZE":
        return "int8"
    return source.type if source else "float32"


def _inferred_quantization(
    op: Operator, dtype: str, source: Tensor | None, given_zero_point: ArrayLike | None
) -> Quantization | None:
    if op.name == "QUANTIZE":
        raise UsageError("QUANTIZE needs the output's scale=")
    if source is None or not source.quantized or dtype != source.type:
        return None
    scale, zero_point = _output_parameters(op, source)
    if given_zero_point is not None:
        return constants.quantization(scale, given_zero_point)
    return constants.quantization(scale, zero_point)


def _output_parameters(op: Operator, source: Tensor) -> tuple[float, int]:
    """The scale and zero point that the op's kernel demands, or else those of its input."""
    if op.name not in _FIXED_INT8_OUTPUTS:
        return source.scale, source.zero_point
    if source.type == "int16":
        return _FIXED_INT16_OUTPUT
    scale, zero_point = _FIXED_INT8_OUTPUTS[op.name]
    if source.type == "uint8":
        zero_point += _UINT8_SHIFT
    return scale, zero_point
