"""Carry the shapes of a subgraph's inputs through its ops, as LiteRT does when it loads a model.

A stored shape may be stale, or hold a placeholder. It counts only for an op without a shape rule,
and only while that op's inputs have their stored shapes too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from litegauge.model import dtypes
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import ABSENT, DYNAMIC, Operator, Subgraph, Tensor
from litegauge.model.shapes import Shape, output_shapes
from litegauge.model.shapes.shape_values import shape_values


class Misfit(NamedTuple):
    """An op whose inputs have shapes that it cannot take."""

    position: int  # Among the ops of its subgraph.
    op: Operator
    reason: str


class Inferred(NamedTuple):
    """The shapes that a subgraph would run with."""

    # Its tensors have those shapes. One that is still `dynamic` has a shape that cannot be known.
    subgraph: Subgraph
    misfit: Misfit | None  # The first, if the inputs' shapes may be the cause.


def infer_shapes(subgraph: Subgraph, input_shapes: Sequence[Sequence[int]]) -> Inferred:
    """Find the shape of every tensor. A dimension of -1 in `input_shapes` is not known."""
    walk = _Walk(subgraph, input_shapes)
    for position, op in enumerate(subgraph.operators):
        walk.visit(position, op)
    return Inferred(replace(subgraph, tensors=tuple(walk.tensors)), walk.misfit)


def declared_shape(tensor: Tensor) -> Shape:
    """The stored shape, with -1 for each dimension that the exporter left open."""
    if tensor.shape_signature and tensor.dynamic:
        return tensor.shape_signature
    return tensor.shape


def is_declared(shape: Sequence[int], tensor: Tensor) -> bool:
    """Whether the exporter allowed for this shape of the tensor."""
    declared = declared_shape(tensor)
    if len(shape) != len(declared):
        return False
    return all(wanted in (DYNAMIC, size) for wanted, size in zip(declared, shape, strict=True))


def unknown_shape(tensor: Tensor) -> Shape:
    """A shape that says nothing of any of the tensor's dimensions."""
    return (DYNAMIC,) * max(len(tensor.shape), 1)


class _Walk:
    """The tensors of a subgraph, as far as its ops have been visited."""

    def __init__(self, subgraph: Subgraph, input_shapes: Sequence[Sequence[int]]) -> None:
        self._stored = subgraph.tensors
        self.tensors = list(subgraph.tensors)
        self.misfit: Misfit | None = None
        # Beside `tensors`, so that a value that was worked out never counts as a weight.
        self._with_values = list(subgraph.tensors)
        self._changed: set[int] = set()  # Tensors that may differ from what the exporter saw.
        self._has_chosen_shapes = False
        for index, shape in zip(subgraph.inputs, input_shapes, strict=True):
            self._set_shape(index, tuple(shape))
            if tuple(shape) != declared_shape(self._stored[index]):
                self._has_chosen_shapes = True

    def visit(self, position: int, op: Operator) -> None:
        outputs = [index for index in op.outputs if index != ABSENT]
        bound = BoundOp.of(op, self._with_values)
        can_trust_stored = self._changed.isdisjoint(op.inputs)
        try:
            shapes = _shapes_by_rule(bound)
        except ValueError as error:
            shapes = None
            # With the exporter's own shapes, it is likelier that the rule is too strict.
            if self._has_chosen_shapes:
                can_trust_stored = False
                self.misfit = self.misfit or Misfit(position, op, str(error))

        if shapes is not None:
            self._set_outputs(bound, outputs, shapes)
            return
        fallback = declared_shape if can_trust_stored else unknown_shape
        for index in outputs:
            self._set_shape(index, fallback(self._stored[index]))
        if not can_trust_stored:
            self._changed.update(outputs)

    def _set_outputs(self, op: BoundOp, outputs: list[int], shapes: list[Shape]) -> None:
        for index, shape in zip(outputs, shapes, strict=True):
            self._set_shape(index, shape)
        if not self._changed.isdisjoint(op.op.inputs):
            self._changed.update(outputs)  # Even in their stored shapes, they may hold other sizes.
        for index, values in zip(outputs, shape_values(op, shapes) or (), strict=False):
            tensor = self.tensors[index]
            data = memoryview(dtypes.encode(values, tensor.type))
            self._with_values[index] = replace(tensor, data=data)

    def _set_shape(self, index: int, shape: Shape) -> None:
        tensor = self._stored[index]
        if shape not in (tensor.shape, declared_shape(tensor)):
            self._changed.add(index)
        if min(shape, default=0) < 0:
            tensor = replace(tensor, shape_signature=tuple(max(size, DYNAMIC) for size in shape))
        elif shape != tensor.shape or tensor.dynamic:
            tensor = replace(tensor, shape=shape, shape_signature=None)
        self.tensors[index] = tensor
        self._with_values[index] = tensor


def _shapes_by_rule(op: BoundOp) -> list[Shape] | None:
    """The outputs' shapes, or None if no rule tells. Raises ValueError for a misfit."""
    if op.name == "WHILE":
        return None  # A loop may change its variables' shapes.
    if any(tensor.dynamic and not tensor.variable for tensor in op.inputs if tensor):
        return None
    shapes = output_shapes(op.op, op.inputs)
    if shapes is None or len(shapes) != len(op.outputs):
        return None
    if any(size < 0 for shape in shapes for size in shape):
        raise ValueError("its output would have a negative size")
    return shapes
