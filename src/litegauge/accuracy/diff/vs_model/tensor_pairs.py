"""Find the tensors that two models both compute."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from litegauge.accuracy.diff.vs_model.layers import Layers, is_conversion
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.accuracy.diff.vs_model.storage import are_stored_alike, holds_real_values
from litegauge.model.graph import ABSENT, Tensor


class ComputedTensor:
    """A tensor of one model, with the op that computes it and that op's operands."""

    def __init__(self, layers: Layers, index: int) -> None:
        self.index = index
        self.tensor = layers.tensors[index]
        self.op = layers.producers.get(index)  # None for an output that is an input or a constant.
        self.constants: dict[int, Tensor] = {}  # By position among the op's inputs.
        self.operands = [self.tensor]  # What the op writes and reads, as stored.
        if self.op is not None:
            op = layers.ops[self.op]
            self.constants = layers.constants(op)
            self.operands += [layers.tensors[source] for source in layers.activation_inputs(op)]
            self.operands += self.constants.values()


@dataclass(frozen=True)
class TensorPair:
    """A tensor that both models compute: in the more precise model, and in the coarser one."""

    precise: ComputedTensor
    coarse: ComputedTensor
    first_op: int  # The op that computes it in the first model, under which it is reported.
    has_matched_ops: bool  # Otherwise these are outputs of the models, from ops that differ.
    # Otherwise an unmatched op reads one of them. An export may have folded that op into the
    # other's, so the pair counts only in the cases in which the two agree.
    must_agree: bool

    @property
    def holds_real_values(self) -> bool:
        """Whether both stand for real numbers, and not for indices, booleans or strings."""
        return holds_real_values(self.precise.tensor) and holds_real_values(self.coarse.tensor)

    @property
    def is_requantized(self) -> bool:
        """Whether the two ops store any operand differently."""
        return not all(map(are_stored_alike, self.precise.operands, self.coarse.operands))


class _Partner(NamedTuple):
    """The second model's tensor for one of the first's. `TensorPair` explains the flags."""

    tensor: int
    has_matched_ops: bool
    must_agree: bool


def find_tensor_pairs(pair: ModelPair) -> Iterator[TensorPair]:
    """Pair the outputs of matched ops, and the two models' outputs."""
    for first_index, partner in _partners(pair).items():
        first = ComputedTensor(pair.first, first_index)
        second = ComputedTensor(pair.second, partner.tensor)
        if first.op is None:
            continue
        yield TensorPair(
            precise=first if pair.is_first_precise else second,
            coarse=second if pair.is_first_precise else first,
            first_op=first.op,
            has_matched_ops=partner.has_matched_ops,
            must_agree=partner.must_agree,
        )


def _partners(pair: ModelPair) -> dict[int, _Partner]:
    """The partner of each tensor of the first model that has one."""
    partners = _partners_from_matched_ops(pair)
    # The models' outputs must agree. If they are mere conversions of a pair, that pair is judged.
    for first, second in pair.outputs:
        second_chain = set(pair.second.conversion_chain(second.index))
        for tensor in pair.first.conversion_chain(first.index):
            if tensor in partners and partners[tensor].tensor in second_chain:
                index = partners[tensor].tensor
                partners[tensor] = _Partner(index, has_matched_ops=True, must_agree=True)
                break
        else:
            partners[first.index] = _Partner(second.index, has_matched_ops=False, must_agree=True)
    return partners


def _partners_from_matched_ops(pair: ModelPair) -> dict[int, _Partner]:
    matched_in_second = set(pair.matched_ops.values())
    partners = {}
    for first_op, second_op in pair.matched_ops.items():
        must_agree = not (
            _feeds_unmatched_op(pair.first, first_op, pair.matched_ops)
            or _feeds_unmatched_op(pair.second, second_op, matched_in_second)
        )
        first_outputs = pair.first.ops[first_op].outputs
        second_outputs = pair.second.ops[second_op].outputs
        for first, second in zip(first_outputs, second_outputs, strict=False):
            if ABSENT not in (first, second):
                partners[first] = _Partner(second, has_matched_ops=True, must_agree=must_agree)
    return partners


def _feeds_unmatched_op(layers: Layers, index: int, matched: Container[int]) -> bool:
    """Whether an op with no match, other than a conversion, reads an output of this op."""
    for output in layers.ops[index].outputs:
        for reader in layers.readers(layers.unconverted(output)):
            if reader not in matched and not is_conversion(layers.ops[reader]):
                return True
    return False
