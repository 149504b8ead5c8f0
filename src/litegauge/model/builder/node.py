"""A tensor inside a builder, with numpy's arithmetic operators."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from litegauge.model.graph import Tensor

if TYPE_CHECKING:
    from litegauge.model.builder.builder import Builder


@dataclass(frozen=True, eq=False)
class Node:
    """A tensor inside a builder. `+`, `-`, `*`, `/` and `@` add the matching op."""

    builder: "Builder"
    index: int
    tensor: Tensor

    __array_ufunc__ = None  # Makes `array + node` call our operator, not numpy's.

    @property
    def shape(self) -> tuple[int, ...]:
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


Operand: TypeAlias = Node | Tensor | ArrayLike | None
