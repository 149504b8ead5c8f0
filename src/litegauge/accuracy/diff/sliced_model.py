"""A model with the slices that diff runs of it, and their default tolerances."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from litegauge.model import dtypes
from litegauge.model.analysis.state import RANDOM_OPS
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Operator, Subgraph, Tensor
from litegauge.model.slices import Activations, Slice, Slicer
from litegauge.numerics.op_families import Ops, amplifies
from litegauge.numerics.op_tolerances import for_op, for_ops
from litegauge.numerics.tolerance import Tolerance

OpGroup: TypeAlias = tuple[int, ...]  # Op indices, in the order in which the ops run.
Values: TypeAlias = dict[int, Array]  # By tensor index.

# Where the data sets an op's shapes, each case could need another slice of it.
_CACHED_SLICES_PER_OP = 4


class SlicedModel:
    """One model's slices, made on demand and shared by all the backends that run it.

    Args:
        entry: The model, and the subgraph of it that runs.
        shapes: The shapes of its inputs.
        stateful: Each case continues from the state that the one before it left.
    """

    def __init__(self, entry: Entry, shapes: Sequence[Sequence[int]], stateful: bool) -> None:
        self.entry = entry
        self.file = entry.model
        self.name = entry.model.name
        self.shapes = shapes
        self.stateful = stateful
        self.resets = not stateful  # For the case at hand: a new WAV file starts afresh too.
        self.tensors = entry.subgraph.tensors
        self.ops = entry.subgraph.operators
        self.slicer = Slicer(entry)
        # The ops that cannot run alone, mostly because they share state. They make one slice.
        self.inseparable_ops: OpGroup = self.slicer.inseparable_ops
        # The ops that draw random numbers without a seed, or call one that does.
        self.random_ops = {index for index in range(len(self.ops)) if self._is_random(index)}
        # By ops, then by their tensors' shapes and types, with the least recently used first.
        self._slices: dict[OpGroup, dict[object, Slice]] = {}

    def is_folded(self, index: int) -> bool:
        """Whether the op reads only constants, and so gives the same in every case."""
        return any(output in self.slicer.folded for output in self.ops[index].outputs)

    def with_called_ops(self, indices: Iterable[int]) -> Ops:
        """These ops and those in the subgraphs that they call."""
        found: list[tuple[Subgraph, Operator]] = []
        for index in indices:
            found.append((self.entry.subgraph, self.ops[index]))
            found += self.slicer.called_ops(index)
        return found

    def all_ops(self) -> Ops:
        """Every op that an invoke may run, in any subgraph."""
        return self.with_called_ops(range(len(self.ops)))

    def calls_amplifying_ops(self, index: int) -> bool:
        """Whether rounding can grow inside this op, as in a loop over quantized ops."""
        return amplifies(self.slicer.called_ops(index))

    def default_tolerance(
        self, ops: OpGroup, output: int, values: Activations, *, in_float16: bool = False
    ) -> Tolerance:
        """The tolerance for the tensor `output` of the last of these ops, which run in a row."""
        of_last_op = for_op(
            self.entry.subgraph, self.ops[ops[-1]], output, values, in_float16=in_float16
        )
        involved = self.with_called_ops(ops)
        if len(involved) == 1:
            return of_last_op
        of_all_ops = for_ops(involved, self.tensors[output], values[output])
        return Tolerance(max(of_last_op.atol, of_all_ops.atol))

    def slice_for(self, ops: OpGroup, values: Activations, other_run: Activations) -> Slice:
        """The slice of these ops that takes its inputs from `values`.

        Its outputs have the shapes and types that they have in `other_run`, if they are there.
        """
        actual = self._outputs_unlike_stored(ops, other_run)
        for index in ops:
            actual |= {i: values[i] for i in self.ops[index].inputs if i in values}
        key = tuple((tensor, array.shape, array.dtype) for tensor, array in actual.items())

        cache = self._slices.setdefault(ops, {})
        piece = cache.pop(key) if key in cache else self.slicer.slice_of(ops, actual)
        cache[key] = piece
        if len(cache) > _CACHED_SLICES_PER_OP:
            del cache[next(iter(cache))]
        return piece

    def _outputs_unlike_stored(self, ops: OpGroup, values: Activations) -> Values:
        """The outputs of these ops whose shape or type is not the one in the model file."""
        found = {}
        for index in ops:
            for output in self.ops[index].outputs:
                if output in values and not _is_as_stored(self.tensors[output], values[output]):
                    found[output] = values[output]
        return found

    def _is_random(self, index: int) -> bool:
        ops = self.with_called_ops([index])
        return any(op.name in RANDOM_OPS and not op.option("seed") for _, op in ops)


def _is_as_stored(tensor: Tensor, values: Array) -> bool:
    return tensor.shape == values.shape and dtypes.numpy_type(tensor.type) == values.dtype
