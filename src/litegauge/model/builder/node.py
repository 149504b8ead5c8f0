"""The builder's handle for a tensor, with numpy's arithmetic operators."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from litegauge.model.graph import Tensor


class NodeOwner(Protocol):
    """A `Builder`, as its nodes see it."""

    def op(self, op: str, /, *inputs: "Operand") -> Any:
        """Add a builtin op, and return its output."""

    def __getattr__(self, op: str) -> Any:
        """Any other method, so that `node.builder.relu(node)` type-checks."""


@dataclass(frozen=True, eq=False)
class Node:
    """A tensor inside a `Builder`, whose methods return these.

    `+`, `-`, `*`, `/`, `@` and a unary `-` add the matching op, and return its output. The other
    operand may be a Node of the same builder, a Tensor, an array or a number.

    Args:
        builder: The Builder of the subgraph that holds the tensor.
        index: The tensor's index in that subgraph.
        tensor: Its name, type, shape and quantization.
    """

    builder: NodeOwner
    index: int
    tensor: Tensor

    __array_ufunc__ = None  # Makes `array + node` call Node's operator, not numpy's.

    @property
    def shape(self) -> tuple[int, ...]:
        """The tensor's stored shape."""
        return self.tensor.shape

    def __add__(self, other: "Operand") -> Any:
        return self.builder.op("ADD", self, other)

    def __radd__(self, other: "Operand") -> Any:
        return self.builder.op("ADD", other, self)

    def __sub__(self, other: "Operand") -> Any:
        return self.builder.op("SUB", self, other)

    def __rsub__(self, other: "Operand") -> Any:
        return self.builder.op("SUB", other, self)

    def __mul__(self, other: "Operand") -> Any:
        return self.builder.op("MUL", self, other)

    def __rmul__(self, other: "Operand") -> Any:
        return self.builder.op("MUL", other, self)

    def __truediv__(self, other: "Operand") -> Any:
        return self.builder.op("DIV", self, other)

    def __rtruediv__(self, other: "Operand") -> Any:
        return self.builder.op("DIV", other, self)

    def __matmul__(self, other: "Operand") -> Any:
        return self.builder.op("BATCH_MATMUL", self, other)

    def __neg__(self) -> Any:
        return self.builder.op("NEG", self)


# An input of an op. Plain values become a constant, and None leaves an optional input out.
Operand: TypeAlias = Node | Tensor | ArrayLike | None
