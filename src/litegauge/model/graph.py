"""A model as immutable values. Edit one with `dataclasses.replace`, then write it.

Each `extra` holds the schema's fields that litegauge only carries through a rewrite.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from litegauge.errors import UsageError
from litegauge.model import dtypes, schema
from litegauge.model.dtypes import Array
from litegauge.units import dims

ABSENT = -1  # The index of an optional input that is left out.
DYNAMIC = -1  # The size of a dimension that is known only at run time.


@dataclass(frozen=True)
class Quantization:
    """real = (stored - zero_point) * scale, with one pair per tensor or per channel of `axis`."""

    scales: tuple[float, ...] = ()
    zero_points: tuple[int, ...] = ()
    axis: int = 0
    min: tuple[float, ...] = ()
    max: tuple[float, ...] = ()
    details: Any = None  # The schema's object for blockwise or custom quantization.


@dataclass(frozen=True, eq=False)
class Tensor:
    """A tensor's description, with its bytes if it is a constant.

    `tensor`, `quantized`, `weights`, `bias` and `placeholder` make one from plain values.

    Args:
        name: Its name in the model. It may be empty, and need not be unique.
        type: The schema's element type in lower case, such as 'int8'.
        shape: The stored shape, in which a dynamic dimension has a placeholder size.
        quantization: Its `scales` and `zero_points`, and their `axis` if there are several.
        data: A constant's bytes as the model stores them, or None.
        variable: Whether it keeps an op's state from one invoke to the next.
        shape_signature: The shape with -1 for each dynamic dimension, or None.
        extra: The schema's other fields, such as 'sparsity', which a rewrite keeps as they are.
    """

    name: str
    type: str
    shape: tuple[int, ...]
    quantization: Quantization | None = None
    data: memoryview | None = field(default=None, repr=False)
    variable: bool = False
    shape_signature: tuple[int, ...] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def count(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """Dense size in bytes; 0 for strings and handles, whose size the shape does not give."""
        element_bits = dtypes.bits(self.type)
        if element_bits is None:
            return 0
        return (self.count * element_bits + 7) // 8

    @property
    def constant(self) -> bool:
        """Whether the model gives its values, in `data` or in an external buffer."""
        return self.data is not None or "externalBuffer" in self.extra

    @property
    def quantized(self) -> bool:
        """Whether the stored integers stand for real values."""
        if self.quantization is None:
            return False
        return any(self.quantization.scales) and dtypes.is_integer(self.type)

    @property
    def scale(self) -> float:
        """The first scale, or 1 if the tensor is not quantized."""
        if self.quantization and self.quantized:
            return self.quantization.scales[0]
        return 1.0

    @property
    def zero_point(self) -> int:
        """The first zero point, or 0 if the tensor is not quantized."""
        if self.quantization and self.quantized and self.quantization.zero_points:
            return self.quantization.zero_points[0]
        return 0

    @property
    def dynamic(self) -> bool:
        """Whether the exporter left a dimension open. `shape` then holds a placeholder."""
        return DYNAMIC in (self.shape_signature or ())

    @property
    def values(self) -> Array:
        """A constant's stored values, as an array of its shape.

        Raises:
            UsageError: The tensor has no data, is sparse, or has too few bytes for its shape.
        """
        if self.data is None or "sparsity" in self.extra:
            raise UsageError(f"tensor '{self.name}' has no dense constant values")
        try:
            return dtypes.decode(self.data, self.type, self.count).reshape(self.shape)
        except ValueError:
            raise UsageError(
                f"the {len(self.data):,} bytes of tensor '{self.name}' are not "
                f"{dims(self.shape)} {self.type} values"
            ) from None


@dataclass(frozen=True, eq=False)
class Operator:
    """One op, whose operands are indices into the tensors of its subgraph."""

    name: str  # The builtin's name, or the custom code if `custom` is set.
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    options: Any = None  # The schema's options object, such as Conv2DOptionsT.
    custom: bool = False
    custom_options: bytes | None = None
    version: int = 1
    intermediates: tuple[int, ...] = ()
    # Only `deprecated_builtin_code` names the op, which changes how TFLite Micro plans it.
    old_code_only: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def option(self, name: str, default: Any = 0) -> Any:
        """An option by the schema object's name for it, such as 'strideW'."""
        value = getattr(self.options, name, None)
        return default if value is None else value

    @property
    def subgraph_options(self) -> dict[str, int | list[int]]:
        """The options that refer to subgraphs, each with its index or list of indices."""
        found: dict[str, int | list[int]] = {}
        for name, value in getattr(self.options, "__dict__", {}).items():
            names_subgraphs = "subgraph" in name.lower() or name == "calledComputations"
            if names_subgraphs and value is not None:
                found[name] = value if isinstance(value, int) else [int(each) for each in value]
        return found

    @property
    def subgraphs(self) -> list[int]:
        """The subgraphs that the op calls, in the schema's order: then, else; cond, body."""
        called = []
        for value in self.subgraph_options.values():
            called += [value] if isinstance(value, int) else value
        return called


@dataclass(frozen=True, eq=False)
class Subgraph:
    """Ops in the order that they run, and their tensors. `inputs` and `outputs` index those."""

    tensors: tuple[Tensor, ...]
    operators: tuple[Operator, ...]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    name: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def input(self, op: Operator, position: int) -> Tensor | None:
        """An op's input, or None if it is left out."""
        index = op.inputs[position] if position < len(op.inputs) else ABSENT
        return None if index == ABSENT else self.tensors[index]

    def present(self, indices: tuple[int, ...]) -> list[Tensor]:
        """The tensors at these indices, less any that are ABSENT."""
        return [self.tensors[index] for index in indices if index != ABSENT]


@dataclass(frozen=True)
class Signature:
    """A name for one subgraph. `inputs` and `outputs` map keys to its tensors' indices."""

    key: str
    subgraph: int
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Graph:
    """The whole content of a .tflite flatbuffer."""

    subgraphs: tuple[Subgraph, ...]
    signatures: tuple[Signature, ...] = ()
    metadata: tuple[tuple[str, memoryview], ...] = ()  # Each entry's name and bytes.
    description: str = ""
    version: int = schema.VERSION
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def operators(self) -> Iterator[tuple[int, int, Operator]]:
        """Yield every op, after its subgraph's index and its own."""
        for subgraph_index, subgraph in enumerate(self.subgraphs):
            for index, op in enumerate(subgraph.operators):
                yield subgraph_index, index, op

    def reachable(self, start: Subgraph) -> list[int]:
        """The indices of the subgraphs that `start` calls, directly or not."""
        found: dict[int, None] = {}  # A set that keeps its order.
        pending = [start]
        while pending:
            for op in pending.pop().operators:
                for index in op.subgraphs:
                    if index not in found:
                        found[index] = None
                        pending.append(self.subgraphs[index])
        return list(found)


def op_label(subgraph: int, index: int, op: Operator) -> str:
    """An op as messages name it, such as 'op 3 (ADD) of subgraph 1'."""
    label = f"op {index} ({op.name})"
    return f"{label} of subgraph {subgraph}" if subgraph else label


def squeezed(shape: Iterable[int]) -> tuple[int, ...]:
    """A shape without its dimensions of 1, which do not change the order of the elements."""
    return tuple(size for size in shape if size != 1)


def needs_shape(tensor: Tensor) -> bool:
    """Whether a dimension is open, other than a batch that runs as 1, as most models' does."""
    is_open = [size < 0 for size in tensor.shape_signature or tensor.shape]
    if len(is_open) > 1 and placeholder_shape(tensor)[:1] == (1,):
        return any(is_open[1:])
    return any(is_open)


def placeholder_shape(tensor: Tensor) -> tuple[int, ...]:
    """The shape that an input runs with unless the user sets another."""
    return tuple(1 if size < 0 else size for size in tensor.shape)
