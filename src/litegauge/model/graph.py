"""A model as immutable values. Edit one with `dataclasses.replace`, then write it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.units import dims

ABSENT = -1  # The index of an optional input that is left out.


@dataclass(frozen=True)
class Quantization:
    """real = (stored - zero_point) * scale, with one pair per tensor or per slice of `axis`."""

    scales: tuple[float, ...] = ()
    zero_points: tuple[int, ...] = ()
    axis: int = 0
    min: tuple[float, ...] = ()
    max: tuple[float, ...] = ()
    details: Any = None  # The schema's object for blockwise or custom quantization.


@dataclass(frozen=True, eq=False)
class Tensor:
    """A tensor's description, with its bytes if it is a constant."""

    name: str
    type: str
    shape: tuple[int, ...]
    quantization: Quantization | None = None
    data: memoryview | None = field(default=None, repr=False)
    variable: bool = False
    shape_signature: tuple[int, ...] | None = None
    # Schema fields that litegauge only carries through a rewrite, such as sparsity.
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """Dense size in bytes; 0 for strings and handles, whose size the shape does not give."""
        return (self.count * (dtypes.bits(self.type) or 0) + 7) // 8

    @property
    def constant(self) -> bool:
        return self.data is not None or "externalBuffer" in self.extra

    @property
    def quantized(self) -> bool:
        """Whether the stored integers stand for real values."""
        scales = self.quantization.scales if self.quantization else ()
        return any(scales) and dtypes.is_integer(self.type)

    @property
    def scale(self) -> float:
        """The first scale, or 1 if the tensor is not quantized."""
        return self.quantization.scales[0] if self.quantization and self.quantized else 1.0

    @property
    def zero_point(self) -> int:
        """The first zero point, or 0 if the tensor is not quantized."""
        points = self.quantization.zero_points if self.quantization and self.quantized else ()
        return points[0] if points else 0

    @property
    def dynamic(self) -> bool:
        """Whether the exporter left a dimension open. `shape` then holds a placeholder."""
        return -1 in (self.shape_signature or ())

    @property
    def values(self) -> Array:
        """A constant's stored values."""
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
    """One op. `name` is the builtin's name, or the custom code if `custom` is set."""

    name: str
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
        """The options that refer to subgraphs."""
        return {
            name: value if isinstance(value, int) else [int(index) for index in value]
            for name, value in getattr(self.options, "__dict__", {}).items()
            if ("subgraph" in name.lower() or name == "calledComputations") and value is not None
        }

    @property
    def subgraphs(self) -> list[int]:
        """The subgraphs that the op calls, in the schema's order: then, else; cond, body."""
        values = self.subgraph_options.values()
        return [i for value in values for i in ([value] if isinstance(value, int) else value)]


@dataclass(frozen=True, eq=False)
class Subgraph:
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
        return [self.tensors[index] for index in indices if index != ABSENT]


@dataclass(frozen=True)
class Signature:
    """A named entry point: its keys map to tensor indices of one subgraph."""

    key: str
    subgraph: int
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Graph:
    """Everything that a flatbuffer says."""

    subgraphs: tuple[Subgraph, ...]
    signatures: tuple[Signature, ...] = ()
    metadata: tuple[tuple[str, memoryview], ...] = ()
    description: str = ""
    version: int = 3
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def operators(self) -> Iterator[tuple[int, int, Operator]]:
        """Every op, with its subgraph's index and its own."""
        for number, subgraph in enumerate(self.subgraphs):
            for index, op in enumerate(subgraph.operators):
                yield number, index, op

    def reachable(self, start: Subgraph) -> list[int]:
        """The subgraphs that `start` calls, directly or not."""
        found: dict[int, None] = {}
        pending = [start]
        while pending:
            for index in (i for op in pending.pop().operators for i in op.subgraphs):
                if index not in found:
                    found[index] = None
                    pending.append(self.subgraphs[index])
        return list(found)


def op_label(subgraph: int, index: int, op: Operator) -> str:
    """An op as messages name it."""
    return f"op {index} ({op.name})" + (f" of subgraph {subgraph}" if subgraph else "")
