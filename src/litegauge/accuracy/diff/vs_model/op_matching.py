"""Find which ops of two models correspond."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from litegauge.accuracy.diff.vs_model.constants import constants_distance
from litegauge.accuracy.diff.vs_model.layers import Layers
from litegauge.model.graph import ABSENT, Operator, squeezed
from litegauge.numerics.op_families import MOVERS

_COMMUTATIVE = ("ADD", "MUL", "MAXIMUM", "MINIMUM", "ADD_N")
_SIZED_BY_INPUTS = ("CONCATENATION", "MAXIMUM", "MAX_POOL_2D", "MINIMUM", "PAD")
_MAX_CANDIDATES = 16  # So many ops that look alike are told apart by their constants.
_SAME_CONSTANTS = 0.5  # A `constants_distance` below this means the same weights.


def match_ops(first: Layers, second: Layers, paired_inputs: Mapping[int, int]) -> dict[int, int]:
    """Map the index of each op of the first model that has a match to that op's in the second.

    Matching ops have the same type and output shapes. Of those, one that reads the corresponding
    tensors is preferred, then one whose outputs have the same names, then one with the same
    weights. Failing all that, an op matches one that reads the same tensors in another order, or
    with another stride or padding, so that such a change is found at its op.

    `paired_inputs` maps the second model's input tensors to the first's.
    """
    return _Matcher(first, second, paired_inputs).match()


class _Keys(NamedTuple):
    """The keys by which an op is looked up, from the most telling. Each holds its type."""

    inputs: Hashable
    names: Hashable
    shapes: Hashable
    altered: Hashable  # The same for an op whose operands are swapped or whose window differs.


class _Matcher:
    """Goes through the second model's ops in order, and takes the best unmatched op for each."""

    def __init__(self, first: Layers, second: Layers, paired_inputs: Mapping[int, int]) -> None:
        self._first = first
        self._second = second
        self._to_first = dict(paired_inputs)  # The tensors that are known to correspond.
        self._first_keys: dict[int, _Keys] = {}
        # The first model's unmatched ops by key. The inner dicts serve as ordered sets.
        self._unmatched: dict[Hashable, dict[int, None]] = defaultdict(dict)
        for index in first.indices:
            op = first.ops[index]
            sources = [first.unconverted(tensor) for tensor in first.activation_inputs(op)]
            self._first_keys[index] = _keys(first, op, sources)
            for key in self._first_keys[index]:
                self._unmatched[key][index] = None

    def match(self) -> dict[int, int]:
        matched = {}
        for second_index in self._second.indices:
            op = self._second.ops[second_index]
            first_index = self._best_match(op)
            if first_index is None:
                continue
            matched[first_index] = second_index
            first_outputs = self._first.ops[first_index].outputs
            self._to_first.update(zip(op.outputs, first_outputs, strict=False))
            for key in self._first_keys[first_index]:
                del self._unmatched[key][first_index]
        return matched

    def _best_match(self, op: Operator) -> int | None:
        sources = [self._first_tensor(tensor) for tensor in self._second.activation_inputs(op)]
        keys = _keys(self._second, op, sources)
        names = _named_outputs(self._second, op)
        candidates = self._candidates(keys.inputs)
        if not candidates and names:
            candidates = self._candidates(keys.names)
        if len(candidates) == 1:
            return candidates[0]

        if candidates:
            distances = self._distances(candidates, op)
        else:
            # Type and shapes alone say little, so the weights must agree.
            distances = self._distances(self._candidates(keys.shapes), op)
            candidates = [index for index in distances if distances[index] < _SAME_CONSTANTS]
        if not candidates and ABSENT not in sources:
            candidates = self._candidates(keys.altered)
            distances = self._distances(candidates, op)

        def preference(index: int) -> tuple[float, bool]:
            has_other_names = _named_outputs(self._first, self._first.ops[index]) != names
            return round(distances[index], 1), has_other_names  # Names decide a near tie.

        return min(candidates, key=preference, default=None)

    def _candidates(self, key: Hashable) -> list[int]:
        return list(islice(self._unmatched[key], _MAX_CANDIDATES))

    def _distances(self, candidates: Sequence[int], op: Operator) -> dict[int, float]:
        """How unlike each candidate's constants are to those of the second model's `op`."""
        constants = self._second.constants(op)
        return {
            index: constants_distance(self._first.constants(self._first.ops[index]), constants)
            for index in candidates
        }

    def _first_tensor(self, second_tensor: int) -> int:
        """The first model's tensor that corresponds to one of the second's, or ABSENT."""
        for tensor in self._second.conversion_chain(second_tensor):
            if tensor in self._to_first:
                return self._first.unconverted(self._to_first[tensor])
        return ABSENT


def _keys(layers: Layers, op: Operator, sources: Sequence[int]) -> _Keys:
    """`sources` are the op's activation inputs, as tensors of the first model."""
    shapes = tuple(squeezed(tensor.shape) for tensor in layers.outputs(op))
    if op.name in _COMMUTATIVE:
        sources = sorted(sources)
    # Another stride or padding changes the size of every later map, but not its channels.
    is_defined_by_shape = op.name in MOVERS and op.name not in _SIZED_BY_INPUTS
    kept_shapes = shapes if is_defined_by_shape else tuple(shape[-1:] for shape in shapes)
    return _Keys(
        inputs=("inputs", op.name, shapes, tuple(sources)),
        names=("names", op.name, _named_outputs(layers, op)),
        shapes=("shapes", op.name, shapes),
        altered=("altered", op.name, kept_shapes, tuple(sorted(sources))),
    )


def _named_outputs(layers: Layers, op: Operator) -> tuple[Hashable, ...]:
    """The name and the shape of each output that has a name."""
    return tuple((each.name, squeezed(each.shape)) for each in layers.outputs(op) if each.name)
