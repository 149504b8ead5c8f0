"""New ops and tensors for a subgraph: copies of its own ops, and those that cut, pad and join."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.micro.regions.windows import Span
from litegauge.model import dtypes
from litegauge.model.builder.op_options import make_options
from litegauge.model.graph import DYNAMIC, Operator, Quantization, Subgraph, Tensor

MAX_JOINED = 10  # kMaxInputNum of TFLite Micro's CONCATENATION.
# The version of each op that brought a type. It is 1 for float32.
_VERSIONS = {
    ("STRIDED_SLICE", "int8"): 2,
    ("STRIDED_SLICE", "int16"): 2,
    ("PAD", "int8"): 2,
    ("PAD", "int16"): 3,
    ("CONCATENATION", "int8"): 2,
    ("CONCATENATION", "int16"): 3,
}


class Band(NamedTuple):
    """A tensor of the draft that holds some rows of one of the subgraph's own."""

    tensor: int  # Its index in the draft.
    span: Span


class Stock:
    """The tensors and options that the drafts of one search share.

    Making each only once is faster, and lets the costs of an op be looked up by identity.
    """

    def __init__(self) -> None:
        self._made: dict[tuple[Any, ...], Any] = {}

    def activation(self, like: Tensor, shape: tuple[int, ...]) -> Tensor:
        """A tensor of another shape, with the same type and quantization."""
        key = ("activation", like.name, like.type, id(like.quantization), like.dynamic, shape)
        if key not in self._made:
            signature = (DYNAMIC, *shape[1:]) if like.dynamic else None
            self._made[key] = replace(like, shape=shape, shape_signature=signature)
        tensor: Tensor = self._made[key]
        return tensor

    def part_of_constant(self, whole: Tensor, axis: int, span: Span) -> Tensor:
        """A constant with some of another's rows, and with their scales if they have their own."""
        key = ("part", whole, axis, span)
        if key not in self._made:
            self._made[key] = _part_of_constant(whole, axis, span)
        tensor: Tensor = self._made[key]
        return tensor

    def integers(self, values: tuple[Any, ...]) -> Tensor:
        """An int32 constant."""
        key = ("integers", values)
        if key not in self._made:
            array = np.array(values, np.int32)
            data = memoryview(dtypes.encode(array, "int32"))
            self._made[key] = Tensor("bounds", "int32", array.shape, data=data)
        tensor: Tensor = self._made[key]
        return tensor

    def options(self, op: str, **values: int) -> Any:
        """The options of an op, by the schema's names for them."""
        key = ("options", op, *values.items())
        if key not in self._made:
            self._made[key] = make_options(op, values, {})
        return self._made[key]

    def changed(self, options: Any, **values: int) -> Any:
        """A copy of an op's options with other values, by the schema object's names for them."""
        key = ("changed", options, *values.items())
        if key not in self._made:
            self._made[key] = copy.copy(options)
            vars(self._made[key]).update(values)
        return self._made[key]


class Draft:
    """Ops in the order that they run. Their new tensors are numbered after the subgraph's own."""

    def __init__(self, subgraph: Subgraph, stock: Stock) -> None:
        self.tensors = list(subgraph.tensors)
        self.operators: list[Operator] = []
        self.stock = stock
        self.computed = Counter[PlacedOp]()  # The output elements of all copies of each op.
        self._constants: dict[Tensor, int] = {}

    def constant(self, tensor: Tensor) -> int:
        """Add a constant unless it is there: even a constant has a record in the arena."""
        if tensor not in self._constants:
            self._constants[tensor] = self._add(tensor)
        return self._constants[tensor]

    def resized(self, like: int, axis: int, size: int) -> int:
        """Add an activation that differs from another in the size of one axis."""
        shape = list(self.tensors[like].shape)
        shape[axis] = size
        return self._add(self.stock.activation(self.tensors[like], tuple(shape)))

    def add_copy(self, op: PlacedOp, inputs: tuple[int, ...], output: int, options: Any) -> None:
        """Add one of the subgraph's own ops, with other operands."""
        self.operators.append(replace(op.op, inputs=inputs, outputs=(output,), options=options))
        self.computed[op] += self.tensors[output].count

    def crop(self, band: Band, axis: int, span: Span) -> Band:
        """Copy some rows out of a band, unless they are all that it has."""
        if span == band.span:
            return band
        source = self.tensors[band.tensor]
        rank = len(source.shape)
        begin = [0] * rank
        end = list(source.shape)
        begin[axis] = span.start - band.span.start
        end[axis] = span.stop - band.span.start
        strides = [1] * rank
        bounds = [self.constant(self.stock.integers(tuple(each))) for each in (begin, end, strides)]
        # The mask takes the other axes to their ends, so that LiteRT can still resize the batch.
        end_mask = sum(1 << each for each in range(rank) if each != axis % rank)
        options = self.stock.options("STRIDED_SLICE", end_mask=end_mask)
        output = self.resized(band.tensor, axis, span.size)
        # SLICE would take less of the tail, but it copies one element at a time.
        self._add_op("STRIDED_SLICE", (band.tensor, *bounds), output, options)
        return Band(output, span)

    def pad(self, index: int, paddings: tuple[tuple[int, int], ...]) -> int:
        """Surround a tensor with real zeros, which PAD stores as the zero point."""
        source = self.tensors[index]
        shape = tuple(size + sum(each) for size, each in zip(source.shape, paddings, strict=True))
        output = self._add(self.stock.activation(source, shape))
        inputs = (index, self.constant(self.stock.integers(paddings)))
        self._add_op("PAD", inputs, output, self.stock.options("PAD"))
        return output

    def join(self, parts: Sequence[int], axis: int, output: int) -> None:
        """Concatenate tensors into `output`, by way of groups if they are too many for one op."""
        if len(parts) > MAX_JOINED:
            # The first group is as small as leaves few enough parts.
            count = min(MAX_JOINED, len(parts) - MAX_JOINED + 1)
            size = sum(self.tensors[part].shape[axis] for part in parts[:count])
            group = self.resized(output, axis, size)
            self.join(parts[:count], axis, group)
            self.join([group, *parts[count:]], axis, output)
            return
        options = self.stock.options("CONCATENATION", axis=axis % len(self.tensors[output].shape))
        self._add_op("CONCATENATION", tuple(parts), output, options)

    def _add(self, tensor: Tensor) -> int:
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def _add_op(self, name: str, inputs: tuple[int, ...], output: int, options: Any) -> None:
        version = _VERSIONS.get((name, self.tensors[output].type), 1)
        self.operators.append(Operator(name, inputs, (output,), options, version=version))


def _part_of_constant(whole: Tensor, axis: int, span: Span) -> Tensor:
    values = whole.values.take(range(*span), axis)
    quantization = whole.quantization
    # Some converters give a bias the axis of its weights, which it does not have.
    if scale_count(whole) > 1 and quantization and (quantization.axis - axis) % values.ndim == 0:
        rows = slice(*span)
        scales = quantization.scales[rows]
        quantization = Quantization(scales, quantization.zero_points[rows], axis % values.ndim)
    data = memoryview(dtypes.encode(values, whole.type))
    return replace(
        whole, shape=values.shape, shape_signature=None, quantization=quantization, data=data
    )
