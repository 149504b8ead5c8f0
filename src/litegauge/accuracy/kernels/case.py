"""A generated case: named by its op, type, seed and number, and built only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from litegauge.accuracy.kernels.draw import Draw
from litegauge.accuracy.kernels.recipes import RECIPES
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import Tensor
from litegauge.units import dims


@dataclass(frozen=True)
class KernelCase:
    """A generated one-op model with values for its inputs, as `kernel_cases` returns it.

    Its four arguments decide it wholly: it is the same whatever other cases are made.

    Args:
        op: The op's name, such as "CONV_2D".
        type: The type of the op's main input: "float32", "int8" or "int16".
        seed: The seed of the cases.
        number: Its position among the cases of this op and type, from 0.
    """

    op: str
    type: str
    seed: int
    number: int
    # Set only while minimizing: the choices to replay, and which values to draw for them.
    _choices: tuple[tuple[str, int], ...] | None = field(default=None, repr=False)
    _salt: int = field(default=0, repr=False)

    def __str__(self) -> str:
        return f"{self.op}-{self.type}-{self.number}"

    @property
    def __name__(self) -> str:
        """pytest names a parameter after this."""
        return str(self)

    @property
    def model(self) -> Model:
        """The one-op model."""
        return build(self).entry.model

    @property
    def inputs(self) -> list[Array]:
        """A new copy of the values for each of the model's inputs."""
        return [values.copy() for values in build(self).inputs]

    @property
    def description(self) -> str:
        """The op's operands, options and outputs, in a line."""
        return build(self).description


@dataclass(frozen=True)
class BuiltCase:
    """What a case's recipe made, and the choices that it made it from."""

    entry: Entry
    inputs: list[Array]
    choices: Mapping[str, int]
    description: str


@lru_cache(maxsize=4)  # Not kept on the case, of which a test suite holds thousands.
def build(case: KernelCase) -> BuiltCase:
    """Follow the recipe of a case's op."""
    replayed = None if case._choices is None else dict(case._choices)
    draw = Draw(case.op, case.type, f"{case} {case.seed}", replayed, case._salt)
    result = RECIPES[case.op].function(draw)
    outputs = result if isinstance(result, list) else [result]
    entry = select(Model(draw.builder.build(*outputs), name=str(case)))
    return BuiltCase(entry, draw.inputs, draw.choices, _describe_op(entry, draw.options))


def _describe_op(entry: Entry, options: Mapping[str, Any]) -> str:
    (op,) = entry.subgraph.operators
    arguments = [_describe_tensor(tensor) for tensor in entry.subgraph.present(op.inputs)]
    arguments += [f"{name}={value}" for name, value in options.items()]
    outputs = [_describe_tensor(port.tensor) for port in entry.outputs]
    return f"{', '.join(arguments)} -> {', '.join(outputs)}"


def _describe_tensor(tensor: Tensor) -> str:
    """Give the values of an operand such as an axis, and the shape and scale of any other."""
    if tensor.constant and tensor.type == "int32" and not tensor.quantized:
        return str(tensor.values.tolist())
    shape = dims(tensor.shape)
    if tensor.constant:
        shape = f"const {shape}"
    if not tensor.quantized:
        return shape
    if tensor.quantization and len(tensor.quantization.scales) > 1:
        return f"{shape} (per channel)"
    zero_point = f", zero {tensor.zero_point}" if tensor.zero_point else ""
    return f"{shape} (scale {tensor.scale:.3g}{zero_point})"
