"""Slices: ops cut out of a model and run as models, for per-op time, error and support."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from litegauge.model import dtypes, edit
from litegauge.model.analysis.state import RANDOM_OPS
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Operator, Subgraph, Tensor, op_label

# The run-time values of a subgraph's tensors, by their index in it.
Activations: TypeAlias = Mapping[int, Array]


@dataclass(frozen=True)
class Slice:
    """A model cut out of another. `inputs` and `outputs` are tensor indices in the original."""

    entry: Entry
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    def case(self, values: Activations) -> list[Array]:
        """Pick the slice's inputs from the activations of the whole model."""
        return [values[index] for index in self.inputs]


class CalledOp(NamedTuple):
    """An op that a control-flow op calls, with the subgraph that it is in."""

    subgraph: Subgraph
    op: Operator


class Slicer:
    """Makes slices of the subgraph of one entry. A slice holds only its own tensors and weights.

    Attributes:
        entry: The model and the subgraph to slice.
        folded: The indices of the tensors that follow from constants alone, such as weights
            behind a DEQUANTIZE.
        folded_ops: The indices of the ops that compute those.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._graph = entry.model.graph
        self._subgraph = entry.subgraph
        self._variable_users = _count_variable_users(self._subgraph)
        self.folded, self.folded_ops = _fold_constants(self._subgraph)

    def with_all_outputs(self) -> Slice:
        """The whole subgraph, with every op's output as an output, but for the `folded` ones.

        That is the one way to read activations that works on every backend. A runtime may plan
        and fuse this model differently, so it says nothing of faults of the whole graph.
        """
        subgraph = self._subgraph
        activations = [
            index
            for index in _written(subgraph.operators)
            if _has_values(subgraph.tensors[index]) and index not in self.folded
        ]
        return self.with_outputs(activations)

    def with_outputs(self, indices: Sequence[int]) -> Slice:
        """The whole subgraph, with the tensors at `indices` as outputs before its own."""
        outputs = _distinct([*indices, *self._subgraph.outputs])
        entry = self._as_entry(replace(self._subgraph, outputs=outputs), self.entry.model.name)
        return Slice(entry, self._subgraph.inputs, outputs)

    @cached_property
    def inseparable_ops(self) -> tuple[int, ...]:
        """The ops that cannot run alone, mostly because they share state. They make one slice."""
        count = len(self._subgraph.operators)
        return tuple(index for index in range(count) if self.obstacle(index))

    def obstacle(self, index: int) -> str | None:
        """Why the op at `index` cannot run alone, or None if it can."""
        op = self._subgraph.operators[index]
        if op.name == "CALL_ONCE":
            return "it sets up state for other ops"
        if any(self._variable_users[operand] > 1 for operand in op.inputs):
            return "it shares a variable with other ops"
        touched = self._subgraph.present((*op.inputs, *op.outputs))
        for subgraph in self._called_subgraphs(op):
            touched += subgraph.tensors
        if any(tensor.type in dtypes.HANDLES for tensor in touched):
            return "it shares a resource with other ops"
        if not self._subgraph.present(op.outputs):
            return "it has no output"
        return None

    def called_ops(self, index: int) -> list[CalledOp]:
        """The ops that the op at `index` calls, directly or not."""
        called = self._called_subgraphs(self._subgraph.operators[index])
        return [CalledOp(subgraph, op) for subgraph in called for op in subgraph.operators]

    def slice_of(self, indices: Sequence[int], values: Activations | None = None) -> Slice:
        """Make the slice of the ops at `indices`, in which each of their outputs is an output.

        Tensors take the types and shapes that they have in `values`, since a stored one may be a
        placeholder or wrong, and `folded` ones become constants. Variables start afresh.
        """
        operators = [self._subgraph.operators[index] for index in indices]
        tensors = self._tensors_of(operators, values or {})
        inputs = _inputs_of(operators, tensors)
        if values is not None:
            # What nothing writes, such as a custom op's scratch space, has no values to give.
            inputs = tuple(index for index in inputs if index in values)
        outputs = tuple(index for index in _written(operators) if _has_values(tensors[index]))
        main = edit.compacted(tensors, operators, inputs, outputs, self._subgraph.name)
        label = op_label(self.entry.index, indices[0], operators[0])
        entry = self._as_entry(main, f"{label} of {self.entry.model.name}")
        return Slice(entry, inputs, outputs)

    def _tensors_of(self, operators: Sequence[Operator], values: Activations) -> dict[int, Tensor]:
        """The tensors that these ops need, by index, as they were when the whole model ran."""
        written = set(_written(operators))
        tensors = {}
        for index in edit.used_tensors(self._subgraph, operators):
            tensor = self._subgraph.tensors[index]
            if index in values and not tensor.constant:
                freeze = index in self.folded and index not in written
                tensor = _as_observed(tensor, values[index], freeze=freeze)
            tensors[index] = tensor
        return tensors

    def _called_subgraphs(self, op: Operator) -> list[Subgraph]:
        if not op.subgraphs:
            return []
        indices = self._graph.reachable(replace(self._subgraph, operators=(op,)))
        return [self._graph.subgraphs[index] for index in indices]

    def _as_entry(self, main: Subgraph, name: str) -> Entry:
        return select(Model.from_graph(edit.rooted(self._graph, main), name))


class _Folded(NamedTuple):
    """The indices of the tensors that follow from constants alone, and of their ops."""

    tensors: set[int]
    ops: list[int]


def _fold_constants(subgraph: Subgraph) -> _Folded:
    folded = _Folded(set(), [])

    def is_fixed(index: int) -> bool:
        tensor = subgraph.tensors[index]
        return index in folded.tensors or (tensor.constant and not tensor.variable)

    for op_index, op in enumerate(subgraph.operators):
        inputs = [index for index in op.inputs if index != ABSENT]
        is_pure = not (op.custom or op.subgraphs or op.name in RANDOM_OPS)
        if not (is_pure and inputs and all(map(is_fixed, inputs))):
            continue
        outputs = [index for index in _written([op]) if _has_values(subgraph.tensors[index])]
        if outputs:
            folded.tensors.update(outputs)
            folded.ops.append(op_index)
    return folded


def _count_variable_users(subgraph: Subgraph) -> Counter[int]:
    """For each variable tensor's index, how many ops take it as an input."""
    users: Counter[int] = Counter()
    for op in subgraph.operators:
        for index in set(op.inputs):
            if index != ABSENT and subgraph.tensors[index].variable:
                users[index] += 1
    return users


def _inputs_of(operators: Sequence[Operator], tensors: Mapping[int, Tensor]) -> tuple[int, ...]:
    """The indices of the tensors that these ops read, and that must come from outside them."""
    written = set(_written(operators))
    read = _distinct(index for op in operators for index in op.inputs)
    return tuple(
        index
        for index in read
        if not (index in written or tensors[index].constant or tensors[index].variable)
    )


def _written(operators: Sequence[Operator]) -> tuple[int, ...]:
    return _distinct(index for op in operators for index in op.outputs)


def _distinct(indices: Iterable[int]) -> tuple[int, ...]:
    """Tensor indices in their order, without repeats and without ABSENT."""
    return tuple(index for index in dict.fromkeys(indices) if index != ABSENT)


def _has_values(tensor: Tensor) -> bool:
    return tensor.type not in dtypes.HANDLES


def _as_observed(tensor: Tensor, values: Array, *, freeze: bool) -> Tensor:
    """The tensor with the type and shape of `values`. With `freeze`, it is a constant of them."""
    type_name = tensor.type
    if dtypes.numpy_type(type_name) != values.dtype:
        type_name = dtypes.type_name(values.dtype)
    data = None
    if freeze and values.size:
        data = memoryview(dtypes.encode(values, type_name))
    return replace(tensor, type=type_name, shape=values.shape, shape_signature=None, data=data)
