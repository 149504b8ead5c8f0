"""A model's ops and tensors as TFLite Micro sees them when it allocates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from litegauge.hardware.struct_sizes import INT32_BYTES
from litegauge.model import dtypes, shapes
from litegauge.model.bound_op import BoundOp, Malformed
from litegauge.model.graph import ABSENT, Graph, Operator, Tensor, op_label

# These kernels compute their output's shape. All others trust the stored one.
_RESIZING_OPS = (
    "BATCH_MATMUL",
    "DEPTH_TO_SPACE",
    "EMBEDDING_LOOKUP",
    "GATHER",
    "GATHER_ND",
    "L2_POOL_2D",
    "SPACE_TO_DEPTH",
)


class Place(NamedTuple):
    """Where an op or a tensor is in a model: its subgraph, and its index in that."""

    subgraph: int
    index: int  # type: ignore[assignment]


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedOp(BoundOp):
    """An op with its operands and its place. Asking for a missing operand raises Malformed."""

    place: Place
    # It is a RESHAPE whose stored output shape holds a -1, which the kernel resolves.
    resolves_shape: bool = False
    # The shape that it computes for its output, if the stored one has another number of elements.
    computed_shape: tuple[int, ...] | None = None

    @property
    def data_input(self) -> Tensor:
        """The input that carries the data, and whose type chooses the kernel."""
        return self.input(shapes.data_input(self.op))

    @property
    def weights(self) -> Tensor:
        """Input 1: the weights, or the right-hand matrix."""
        return self.input(1)

    @property
    def is_int8(self) -> bool:
        """Whether the data input is int8."""
        return self.data_input.type == "int8"

    @property
    def is_quantized(self) -> bool:
        """Whether the data input is int8 or int16."""
        return self.data_input.type in ("int8", "int16")

    @property
    def has_placeholder_shape(self) -> bool:
        """Whether the stored shapes, which are all that TFLite Micro knows, cannot be real ones."""
        if any(length < 0 for tensor in self.operands for length in tensor.shape):
            return True
        if not self.outputs or not self.output.dynamic or self.name in _RESIZING_OPS:
            return False
        source = self.optional(0)
        if self.name == "RESHAPE" and source and source.count != self.output.count:
            return True
        return self.computed_shape is not None

    def custom_count(self, key: str) -> int:
        """Read a count from a custom op's options. Raises Malformed if there is no such count."""
        from flatbuffers import flexbuffers

        try:
            value = int(flexbuffers.GetRoot(self.op.custom_options or b"").AsMap[key].AsInt)
        except Exception:  # The reader checks nothing, so damage raises errors of every kind.
            raise Malformed(f"its option '{key}' is missing or unreadable") from None
        if value < 0:
            raise Malformed(f"its option '{key}' is {value}")
        return value

    def __str__(self) -> str:
        return op_label(self.place.subgraph, self.place.index, self.op)


def placed_tensors(graph: Graph) -> Iterator[tuple[Place, Tensor]]:
    """Yield every tensor of every subgraph with its place, in the order of the file."""
    for number, subgraph in enumerate(graph.subgraphs):
        for index, tensor in enumerate(subgraph.tensors):
            yield Place(number, index), tensor


def element_bytes(tensor: Tensor) -> int:
    """The bytes of one element in the arena, where an int4 takes a whole byte.

    A string has no size, and counts as 0.
    """
    if tensor.type == "resource":
        return INT32_BYTES
    bits = dtypes.bits(tensor.type) or 0
    return (bits + 7) // 8


def arena_bytes(tensor: Tensor) -> int:
    """The bytes of a tensor's data in the arena, before alignment."""
    return abs(tensor.count) * element_bytes(tensor)


def scale_count(tensor: Tensor) -> int:
    """The number of a tensor's scales. TFLite Micro ignores those that come without zero points."""
    quantization = tensor.quantization
    return len(quantization.scales) if quantization and quantization.zero_points else 0


def prepare_ops(graph: Graph) -> tuple[Graph, list[PlacedOp]]:
    """Follow what the kernels' Prepare functions do to the shapes of their outputs.

    Returns the graph with the shapes that they leave, and all its ops in the order of allocation.
    """
    subgraphs = []
    ops = []
    for number, subgraph in enumerate(graph.subgraphs):
        tensors = list(subgraph.tensors)
        for index, operator in enumerate(subgraph.operators):
            op = _prepare(operator, Place(number, index), tensors)
            ops.append(op)
            if op.outputs:
                first_output = next(each for each in operator.outputs if each != ABSENT)
                tensors[first_output] = op.output
        subgraphs.append(replace(subgraph, tensors=tuple(tensors)))
    return replace(graph, subgraphs=tuple(subgraphs)), ops


def _prepare(operator: Operator, place: Place, tensors: list[Tensor]) -> PlacedOp:
    stored = BoundOp.of(operator, tensors)
    if operator.custom or not stored.outputs:
        return PlacedOp(operator, stored.inputs, stored.outputs, place=place)

    output = stored.output
    resolved_shape = _resolved_shape(stored)
    if resolved_shape is not None:
        output = replace(output, shape=resolved_shape)
    computed_shape = _disagreeing_shape(stored, output)
    can_resize = operator.name in _RESIZING_OPS
    if can_resize and computed_shape is not None and math.prod(computed_shape) > output.count:
        output = replace(output, shape=computed_shape)
    return PlacedOp(
        operator,
        stored.inputs,
        tuple(output if each is stored.output else each for each in stored.outputs),
        place=place,
        resolves_shape=resolved_shape is not None,
        computed_shape=computed_shape,
    )


def _resolved_shape(op: BoundOp) -> tuple[int, ...] | None:
    """The output shape of a RESHAPE with its one -1 filled in, or None if there is none to fill."""
    source = op.optional(0)
    shape = op.output.shape
    if op.name != "RESHAPE" or source is None or shape.count(-1) != 1 or 0 in shape:
        return None
    known_count = -op.output.count
    return tuple(source.count // known_count if length == -1 else length for length in shape)


def _disagreeing_shape(op: BoundOp, output: Tensor) -> tuple[int, ...] | None:
    """The shape that follows from the inputs, if `output` has another number of elements."""
    try:
        expected = shapes.output_shapes(op.op, op.inputs)
    except ValueError:
        return None  # Whether operands that do not fit together can run is the kernel's to say.
    if not expected or math.prod(expected[0]) == output.count:
        return None
    return expected[0]
