"""A subgraph while it is being built."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from litegauge.model import dtypes
from litegauge.model.graph import ABSENT, Operator, Signature, Subgraph, Tensor


@dataclass
class SubgraphDraft:
    """The mutable counterpart of `Subgraph`, with the signature that it will have."""

    name: str
    tensors: list[Tensor] = field(default_factory=list)
    operators: list[Operator] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: dict[str, int] = field(default_factory=dict)  # By their key in the signature.
    signature_key: str | None = None

    def add_tensor(self, tensor: Tensor, stem: str = "") -> int:
        """Append a tensor and return its index. A nameless one is named `stem`_INDEX."""
        dtypes.type_name(tensor.type)  # Refuses a Tensor that was made with an unknown type.
        index = len(self.tensors)
        if not tensor.name:
            default_stem = "variable" if tensor.variable else "constant"
            tensor = replace(tensor, name=f"{stem or default_stem}_{index}")
        self.tensors.append(tensor)
        return index

    def add_operator(
        self,
        op: Operator,
        inputs: Sequence[int | Tensor | None],
        outputs: Sequence[Tensor],
        intermediates: Sequence[Tensor],
    ) -> tuple[int, ...]:
        """Append an op with its new tensors, and return the indices of its outputs.

        Each input is the index of a tensor that is there, a new tensor, or None to leave it out.
        """
        linked = replace(
            op,
            inputs=tuple(self._input_index(each) for each in inputs),
            intermediates=tuple(self.add_tensor(each, "intermediate") for each in intermediates),
            outputs=tuple(self.add_tensor(each, op.name.lower()) for each in outputs),
        )
        self.operators.append(linked)
        return linked.outputs

    def subgraph(self) -> Subgraph:
        """The subgraph as it stands."""
        return Subgraph(
            tensors=tuple(self.tensors),
            operators=tuple(self.operators),
            inputs=tuple(self.inputs),
            outputs=tuple(self.outputs.values()),
            name=self.name,
        )

    def signature(self, subgraph_index: int) -> Signature | None:
        """The subgraph's signature, if it has one. Its input keys are the tensors' names."""
        if self.signature_key is None:
            return None
        inputs = {self.tensors[index].name: index for index in self.inputs}
        return Signature(self.signature_key, subgraph_index, inputs, dict(self.outputs))

    def _input_index(self, operand: int | Tensor | None) -> int:
        if operand is None:
            return ABSENT
        if isinstance(operand, Tensor):
            return self.add_tensor(operand)
        return operand
