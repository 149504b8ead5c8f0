"""A model's ops as TFLite Micro sees them when it allocates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from litegauge.model import dtypes, shapes
from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph, Tensor, op_label

Place: TypeAlias = tuple[int, int]  # A subgraph, and the index of an op or a tensor in it.

# These kernels compute their output's shape. All others trust the stored one.
RESIZING = (
    "BATCH_MATMUL",
    "DEPTH_TO_SPACE",
    "EMBEDDING_LOOKUP",
    "GATHER",
    "GATHER_ND",
    "L2_POOL_2D",
    "SPACE_TO_DEPTH",
)


class Malformed(Exception):
    """An op lacks an operand, a dimension or an option that its kernel reads."""


@dataclass(frozen=True, eq=False)
class Node:
    """An op with its operands. A rule that asks for a missing one gets `Malformed`."""

    place: Place
    op: Operator
    inputs: tuple[Tensor | None, ...]
    outputs: tuple[Tensor, ...]
    resolved: bool = False  # A RESHAPE whose stored output shape held -1.
    computed: tuple[int, ...] | None = None  # Output 0's shape, if the stored size is not its own.

    def optional(self, position: int) -> Tensor | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def input(self, position: int) -> Tensor:
        if (tensor := self.optional(position)) is None:
            raise Malformed(f"input {position} is missing")
        return tensor

    @property
    def x(self) -> Tensor:
        """The input that carries the data, and whose type chooses the kernel."""
        return self.input(shapes.data_input(self.op))

    @property
    def w(self) -> Tensor:
        return self.input(1)

    @property
    def y(self) -> Tensor:
        if not self.outputs:
            raise Malformed("it has no output")
        return self.outputs[0]

    @property
    def operands(self) -> list[Tensor]:
        return [tensor for tensor in (*self.inputs, *self.outputs) if tensor]

    @property
    def int8(self) -> bool:
        return self.x.type == "int8"

    @property
    def quantized(self) -> bool:
        return self.x.type in ("int8", "int16")

    def setting(self, key: str) -> int:
        """A count among a custom op's options."""
        from flatbuffers import flexbuffers

        try:
            value = int(flexbuffers.GetRoot(self.op.custom_options or b"").AsMap[key].AsInt)
        except Exception:  # The reader checks nothing, so damage raises errors of every kind.
            raise Malformed(f"its option '{key}' is missing or unreadable") from None
        if value < 0:
            raise Malformed(f"its option '{key}' is {value}")
        return value

    def __str__(self) -> str:
        return op_label(*self.place, self.op)


def element_bytes(tensor: Tensor) -> int:
    """The arena never packs: an int4 takes a byte. A string has no size, and counts as 0."""
    return 4 if tensor.type == "resource" else -(-(dtypes.bits(tensor.type) or 0) // 8)


def arena_bytes(tensor: Tensor) -> int:
    return abs(tensor.count) * element_bytes(tensor)


def scale_count(tensor: Tensor) -> int:
    """TFLite Micro ignores scales that come without zero points."""
    q = tensor.quantization
    return len(q.scales) if q and q.zero_points else 0


def prepare(graph: Graph) -> tuple[Graph, list[Node]]:
    """The graph with the shapes that the kernels leave in it, and its ops in allocation order."""
    subgraphs, nodes = [], list[Node]()
    for number, subgraph in enumerate(graph.subgraphs):
        tensors = list(subgraph.tensors)
        nodes += _nodes(number, subgraph, tensors)
        subgraphs.append(replace(subgraph, tensors=tuple(tensors)))
    return replace(graph, subgraphs=tuple(subgraphs)), nodes


def _nodes(number: int, subgraph: Subgraph, tensors: list[Tensor]) -> Iterator[Node]:
    for index, op in enumerate(subgraph.operators):
        inputs = tuple(None if i == ABSENT else tensors[i] for i in op.inputs)
        made = [i for i in op.outputs if i != ABSENT]
        resolved, computed = False, None
        if made and not op.custom:
            y = tensors[made[0]]
            if op.name == "RESHAPE" and y.shape.count(-1) == 1 and y.count and any(inputs[:1]):
                rest = next(filter(None, inputs)).count // -y.count
                y = replace(y, shape=tuple(rest if n == -1 else n for n in y.shape))
                resolved = True
            computed = _disagreeing_shape(op, inputs, y)
            if computed is not None and op.name in RESIZING and math.prod(computed) > y.count:
                y = replace(y, shape=computed)
            tensors[made[0]] = y
        yield Node((number, index), op, inputs, tuple(tensors[i] for i in made), resolved, computed)


def _disagreeing_shape(
    op: Operator, inputs: tuple[Tensor | None, ...], y: Tensor
) -> tuple[int, ...] | None:
    try:
        expected = shapes.output_shapes(op, inputs)
    except ValueError:
        return None  # Whether operands that do not fit together can run is the kernel's to say.
    return expected[0] if expected and math.prod(expected[0]) != y.count else None
