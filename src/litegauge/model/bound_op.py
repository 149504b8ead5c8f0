"""An op together with its tensors, as the per-op rules see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from litegauge.model.graph import ABSENT, Operator, Tensor


class Malformed(ValueError):
    """An op lacks an operand, a dimension or an option that a rule reads."""


@dataclass(frozen=True, eq=False)
class BoundOp:
    """An op with the tensors that its indices refer to.

    Shape inference, input ranges and the arena's kernel table each have a rule for every op, and
    each rule takes one of these.
    """

    op: Operator
    inputs: tuple[Tensor | None, ...]  # None for an optional input that is left out.
    outputs: tuple[Tensor, ...] = ()

    @staticmethod
    def of(op: Operator, tensors: Sequence[Tensor]) -> "BoundOp":
        """Look up the op's operands among the tensors of its subgraph."""
        inputs = tuple(None if index == ABSENT else tensors[index] for index in op.inputs)
        outputs = tuple(tensors[index] for index in op.outputs if index != ABSENT)
        return BoundOp(op, inputs, outputs)

    @property
    def name(self) -> str:
        """The builtin's name, or the custom code."""
        return self.op.name

    def option(self, name: str, default: Any = 0) -> Any:
        """An option by the schema object's name for it, such as 'strideW'."""
        return self.op.option(name, default)

    def optional(self, position: int) -> Tensor | None:
        """An input, or None if it is left out."""
        return self.inputs[position] if position < len(self.inputs) else None

    def input(self, position: int) -> Tensor:
        """An input that the op must have. Raises Malformed if it is left out."""
        tensor = self.optional(position)
        if tensor is None:
            raise Malformed(f"input {position} is missing")
        return tensor

    @property
    def output(self) -> Tensor:
        """The first output. Raises Malformed if there is none."""
        if not self.outputs:
            raise Malformed("it has no output")
        return self.outputs[0]

    @property
    def operands(self) -> list[Tensor]:
        """The inputs that are present, then the outputs."""
        return [tensor for tensor in (*self.inputs, *self.outputs) if tensor is not None]
