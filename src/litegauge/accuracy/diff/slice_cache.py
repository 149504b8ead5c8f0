"""A model as the slices that diff runs."""

from collections.abc import Container, Iterable, Sequence

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Operator, Subgraph, Tensor
from litegauge.model.slices import RANDOM_OPS, Activations, Slice, Slicer
from litegauge.numerics.op_tolerances import for_op, for_ops
from litegauge.numerics.tolerance import Tolerance

Group = tuple[int, ...]
Values = dict[int, Array]
_KEPT = 4  # Slices of one op. Where the data sets its shapes, each case could add another.


class Cuts:
    """A model's slices, shared by all the runtimes that step through it.

    With `stateful`, each case continues from the state that the one before it left.
    """

    def __init__(self, entry: Entry, shapes: Sequence[Sequence[int]], stateful: bool) -> None:
        self.entry, self.shapes, self.stateful = entry, shapes, stateful
        self.subgraph = entry.subgraph
        self.ops = entry.subgraph.operators
        self.slicer = Slicer(entry)
        self.tied: Group = self.slicer.inseparable_ops
        self.random = {i for i in range(len(self.ops)) if self._is_random(i)}
        self._made: dict[Group, dict[object, Slice]] = {}

    def _is_random(self, index: int) -> bool:
        ops = self.expand([index])
        return any(op.name in RANDOM_OPS and not op.option("seed") for _, op in ops)

    def is_folded(self, index: int) -> bool:
        """Whether the op reads only constants, and so gives the same in every case."""
        return any(each in self.slicer.folded for each in self.ops[index].outputs)

    def expand(self, group: Iterable[int]) -> list[tuple[Subgraph, Operator]]:
        """These ops and those that they call, each with its subgraph."""
        own = ([(self.subgraph, self.ops[i]), *self.slicer.inside(i)] for i in group)
        return [each for ops in own for each in ops]

    def tolerance(self, group: Group, output: int, values: Activations) -> Tolerance:
        """The default for a tensor that these ops make, the last of them directly."""
        ops, tensor = self.expand(group), self.subgraph.tensors[output]
        last = for_op(self.subgraph, self.ops[group[-1]], output, values)
        if len(ops) == 1:
            return last
        return Tolerance(max(last.atol, for_ops(ops, tensor, values[output]).atol))

    def get(self, group: Group, values: Activations, like: Activations) -> Slice:
        """The slice for these inputs. Its outputs are described as they are in `like`."""
        outputs = (i for op in group for i in self.ops[op].outputs if i in like)
        known = {
            i: like[i] for i in outputs if not _is_as_stored(self.subgraph.tensors[i], like[i])
        }
        known |= {i: values[i] for op in group for i in self.ops[op].inputs if i in values}
        key = tuple((i, each.shape, each.dtype) for i, each in known.items())
        made = self._made.setdefault(group, {})
        made[key] = made.pop(key) if key in made else self.slicer.cut(group, known)
        if len(made) > _KEPT:
            del made[next(iter(made))]
        return made[key]


def _is_as_stored(tensor: Tensor, values: Array) -> bool:
    return tensor.shape == values.shape and dtypes.numpy_type(tensor.type) == values.dtype


class Stretches:
    """For each tensor, the ops that ran since the last values that both sides were given."""

    def __init__(self, cuts: Cuts, refused: Container[int]) -> None:
        self._cuts, self._refused = cuts, refused
        self._behind: dict[int, int] = {}  # Sets of op indices, as bits.

    def ran(self, index: int) -> None:
        op, mask = self._cuts.ops[index], 1 << index
        for source in op.inputs:
            mask |= self._behind.get(source, 0)
        if index in self._refused or index in self._cuts.tied:
            mask = (2 << index) - 1  # Its values come from a run of the whole model.
        if not self._cuts.is_folded(index):
            self._behind.update(dict.fromkeys(op.outputs, mask))

    def end(self, tensor: int) -> None:
        self._behind.pop(tensor, None)

    def of(self, tensor: int) -> Group:
        mask, found = self._behind.get(tensor, 0), []
        while mask:
            found.append(mask.bit_length() - 1)
            mask ^= 1 << found[-1]
        return tuple(reversed(found))
