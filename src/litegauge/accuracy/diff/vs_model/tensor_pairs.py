"""Find the tensors that two models both compute."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from litegauge.accuracy.diff.vs_model.layers import Layers, is_conversion
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.model.graph import ABSENT, Tensor
from litegauge.model.storage import are_stored_alike, holds_real_values

# Ops that an export may fuse into a neighbour without changing that neighbour's constants.
_CLAMPS = ("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1")
_FUSED_INTO_READER = (*_CLAMPS, "PAD")


class ComputedTensor:
    """A tensor of one model, with the op that computes it and that op's operands."""

    def __init__(self, layers: Layers, index: int) -> None:
        self.index = index
        self.tensor = layers.tensors[index]
        self.op = layers.producers.get(index)  # None for an output that is an input or a constant.
        self.op_name = ""
        self.fused_activation = 0
        self.sources: tuple[int, ...] = ()  # The indices of all the op's inputs.
        self.input_indices: list[int] = []  # Those that vary with the model's.
        self.constants: dict[int, Tensor] = {}  # By position among the op's inputs.
        if self.op is not None:
            op = layers.ops[self.op]
            self.op_name = op.name
            self.fused_activation = op.option("fusedActivationFunction")
            self.sources = op.inputs
            self.input_indices = layers.activation_inputs(op)
            self.constants = layers.constants(op)
        self.inputs = [layers.tensors[source] for source in self.input_indices]
        # What the op writes and reads, as stored.
        self.operands = [self.tensor, *self.inputs, *self.constants.values()]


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
    # Otherwise an unmatched neighbour, such as a MUL, may have been folded into the constants.
    keeps_constants: bool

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
    matched_in_second = set(pair.matched_ops.values())
    for first_index, partner in _partners(pair).items():
        first = ComputedTensor(pair.first, first_index)
        second = ComputedTensor(pair.second, partner.tensor)
        if first.op is None:
            continue
        keeps_constants = (
            partner.has_matched_ops
            and _has_nothing_to_fold(pair.first, first, pair.matched_ops)
            and _has_nothing_to_fold(pair.second, second, matched_in_second)
        )
        yield TensorPair(
            precise=first if pair.is_first_precise else second,
            coarse=second if pair.is_first_precise else first,
            first_op=first.op,
            has_matched_ops=partner.has_matched_ops,
            must_agree=partner.must_agree,
            keeps_constants=keeps_constants,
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
        if _unmatched_names(layers, layers.readers(layers.unconverted(output)), matched):
            return True
    return False


def _has_nothing_to_fold(layers: Layers, layer: ComputedTensor, matched: Container[int]) -> bool:
    """Whether no unmatched neighbour of the op could be part of the other model's constants."""
    sources = [layers.unconverted(source) for source in layer.input_indices]
    writers = [layers.producers[source] for source in sources if source in layers.producers]
    readers = layers.readers(layers.unconverted(layer.index))
    before = _unmatched_names(layers, writers, matched)
    after = _unmatched_names(layers, readers, matched)
    return before.issubset(_FUSED_INTO_READER) and after.issubset(_CLAMPS)


def _unmatched_names(layers: Layers, indices: Iterable[int], matched: Container[int]) -> set[str]:
    """The types of those of these ops that have no match and are not conversions."""
    unmatched = [layers.ops[index] for index in indices if index not in matched]
    return {op.name for op in unmatched if not is_conversion(op)}
