"""One op cut out of a model is a model. Slices give per-op time, error and support."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from litegauge.model import dtypes, edit
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Operator, Subgraph, Tensor, op_label

RANDOM_OPS = ("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")

# The run-time values of a subgraph's tensors, by their index in it.
Activations = Mapping[int, Array]


@dataclass(frozen=True)
class Slice:
    """A derived model. `inputs` and `outputs` give each port's tensor index in the original."""

    entry: Entry
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    def case(self, values: Activations) -> list[Array]:
        return [values[index] for index in self.inputs]


class Slicer:
    """Cuts up the subgraph of one entry. A slice costs only its own tensors and weights."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._graph, self._subgraph = entry.model.graph, entry.subgraph
        # Tensors that follow from constants alone, such as weights behind a DEQUANTIZE.
        self.folded: set[int] = set()
        self.folded_ops: list[int] = []
        tensors = self._subgraph.tensors
        read = (i for op in self._subgraph.operators for i in set(op.inputs) if i != ABSENT)
        self._users = Counter(i for i in read if tensors[i].variable)
        for number, op in enumerate(self._subgraph.operators):
            sources = [index for index in op.inputs if index != ABSENT]
            is_pure = sources and not (op.custom or op.subgraphs or op.name in RANDOM_OPS)
            if is_pure and all(
                index in self.folded or (tensors[index].constant and not tensors[index].variable)
                for index in sources
            ):
                self.folded.update(i for i in op.outputs if i != ABSENT and _readable(tensors[i]))
                self.folded_ops += [number] * bool(self.folded.intersection(op.outputs))

    def exposed(self) -> Slice:
        """The whole subgraph, with every op's output as an output, but for the `folded` ones.

        That is the one way to read activations that works on every backend. A runtime may plan
        and fuse this model differently, so it says nothing of faults of the whole graph.
        """
        subgraph = self._subgraph
        made = (index for op in subgraph.operators for index in op.outputs if index != ABSENT)
        readable = (i for i in made if _readable(subgraph.tensors[i]) and i not in self.folded)
        outputs = tuple(dict.fromkeys((*readable, *subgraph.outputs)))
        main = replace(subgraph, outputs=outputs)
        return Slice(self._entry(main, self.entry.model.name), subgraph.inputs, outputs)

    @cached_property
    def inseparable_ops(self) -> tuple[int, ...]:
        """The ops that cannot run alone, mostly because they share state. They make one slice."""
        count = len(self._subgraph.operators)
        return tuple(index for index in range(count) if self.obstacle(index))

    def obstacle(self, index: int) -> str | None:
        """Why that op cannot run alone, or None if it can."""
        op = self._subgraph.operators[index]
        if op.name == "CALL_ONCE":
            return "it sets up state for other ops"
        if any(self._users[i] > 1 for i in op.inputs):
            return "it shares a variable with other ops"
        touched = self._subgraph.present((*op.inputs, *op.outputs))
        for number in self._graph.reachable(replace(self._subgraph, operators=(op,))):
            touched += self._graph.subgraphs[number].tensors
        if any(tensor.type in dtypes.HANDLES for tensor in touched):
            return "it shares a resource with other ops"
        return None if self._subgraph.present(op.outputs) else "it has no output"

    def inside(self, index: int) -> list[tuple[Subgraph, Operator]]:
        """The ops that this op calls, directly or not, each with its subgraph."""
        if not (op := self._subgraph.operators[index]).subgraphs:
            return []
        called = self._graph.reachable(replace(self._subgraph, operators=(op,)))
        parts = (self._graph.subgraphs[number] for number in called)
        return [(part, each) for part in parts for each in part.operators]

    def cut(self, indices: Sequence[int], values: Activations | None = None) -> Slice:
        """A model of these ops alone, in which each of their outputs is an output.

        Tensors take the types and shapes that they have in `values`, since a stored one may be a
        placeholder or wrong, and `folded` ones become constants. Variables start afresh.
        """
        source, is_known, values = self._subgraph, values is not None, values or {}
        operators = [source.operators[index] for index in indices]
        listed = (i for op in operators for i in (*op.inputs, *op.outputs, *op.intermediates))
        used = [i for i in listed if i != ABSENT]
        blocks = [i for index in used for i in _block_tensors(source.tensors[index]).values()]
        used += [i for i in blocks if i < len(source.tensors)]
        number = {old: new for new, old in enumerate(dict.fromkeys(used))}
        made = dict.fromkeys(i for op in operators for i in op.outputs if i != ABSENT)
        tensors = {
            i: _as_run(source.tensors[i], values.get(i), i in self.folded and i not in made)
            for i in number
        }
        read = dict.fromkeys(i for op in operators for i in op.inputs if i != ABSENT)
        inputs = tuple(
            i
            for i in read
            if i not in made and not (tensors[i].constant or tensors[i].variable)
            # What nothing writes, such as a custom op's scratch space, has no values to give.
            if i in values or not is_known
        )
        outputs = tuple(i for i in made if _readable(tensors[i]))
        main = Subgraph(
            tensors=tuple(_reblocked(tensor, number) for tensor in tensors.values()),
            operators=tuple(_renumbered(op, number) for op in operators),
            inputs=tuple(number[i] for i in inputs),
            outputs=tuple(number[i] for i in outputs),
            name=source.name,
        )
        label = op_label(self.entry.index, indices[0], operators[0])
        return Slice(self._entry(main, f"{label} of {self.entry.model.name}"), inputs, outputs)

    def _entry(self, main: Subgraph, name: str) -> Entry:
        return select(Model.from_graph(edit.rooted(self._graph, main), name))


def _readable(tensor: Tensor) -> bool:
    return tensor.type not in dtypes.HANDLES


def _as_run(tensor: Tensor, values: Array | None, constant: bool) -> Tensor:
    if values is None or tensor.constant:
        return tensor
    is_stored_type = dtypes.numpy_type(tensor.type) == values.dtype
    kind = tensor.type if is_stored_type else dtypes.type_name(values.dtype)
    data = memoryview(dtypes.encode(values, kind)) if constant and values.size else None
    return replace(tensor, type=kind, shape=values.shape, shape_signature=None, data=data)


def _block_tensors(tensor: Tensor) -> dict[str, int]:
    """Blockwise quantization keeps its scales and zero points in other tensors."""
    details = tensor.quantization and tensor.quantization.details
    found = {name: getattr(details, name, ABSENT) for name in ("scales", "zeroPoints")}
    return {name: index for name, index in found.items() if index >= 0}


def _reblocked(tensor: Tensor, number: Mapping[int, int]) -> Tensor:
    if not (tensor.quantization and (places := _block_tensors(tensor))):
        return tensor
    details = copy.copy(tensor.quantization.details)
    vars(details).update({name: number.get(index, ABSENT) for name, index in places.items()})
    return replace(tensor, quantization=replace(tensor.quantization, details=details))


def _renumbered(op: Operator, number: Mapping[int, int]) -> Operator:
    inputs, outputs, inner = (
        tuple(number.get(index, ABSENT) for index in side)
        for side in (op.inputs, op.outputs, op.intermediates)
    )
    return replace(op, inputs=inputs, outputs=outputs, intermediates=inner)
