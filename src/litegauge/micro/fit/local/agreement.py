"""Check what TFLite Micro computes against LiteRT's reference kernels, op by op.

The model runs once on TFLite Micro with every activation as an output. Then each op runs alone on
LiteRT, with the inputs that it had there, so that one op's error is not blamed on the next.
"""

from collections.abc import Container, Hashable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from litegauge.errors import RunError, UsageError
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import PlacedOp, arena_bytes
from litegauge.micro.fit.kernel_faults import Fault
from litegauge.micro.fit.local.op_check import likeness
from litegauge.micro.streaming import repeat_until_output
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.slices import Activations, Slicer
from litegauge.numerics import op_tolerances
from litegauge.numerics.check import Check
from litegauge.numerics.op_families import amplifies
from litegauge.numerics.tolerance import Tolerance
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.opening import RestartingSession
from litegauge.session.slice_runner import SliceRunner, run_slice
from litegauge.units import listed

MAX_UNLIKE_OPS = 1_000  # Each takes a load on LiteRT.
_MAX_ACTIVATION_BYTES = 256 * 2**20  # All are held at once.
_STATE_OPS = ("ASSIGN_VARIABLE", "CALL_ONCE", "READ_VARIABLE", "VAR_HANDLE")  # They only copy.


class Agreement(NamedTuple):
    """The ops of subgraph 0 that differ beyond rounding, and those that were not compared."""

    faults: list[Fault]
    unchecked: list[PlacedOp]

    def notes(self) -> Iterator[Notice]:
        """Yield a note that names the ops that were not compared, if there are any."""
        if self.unchecked:
            yield Notice(
                "not-compared",
                f"The outputs of {listed(self.unchecked, 2)} were not compared with those of "
                "LiteRT's reference kernels.",
            )


def check_agreement(
    micro: RestartingSession,
    reference: RestartingSession,
    model: Model,
    allocator: Allocator,
    case: list[Array],
    known_faulty: Container[PlacedOp],
) -> Agreement:
    """Compare the ops of subgraph 0 on one case, but for those that are known to be faulty."""
    ops = [op for op in allocator.ops if op.place.subgraph == 0 and op not in known_faulty]
    activation_bytes = sum(arena_bytes(tensor) for op in ops for tensor in op.outputs)
    if activation_bytes > _MAX_ACTIVATION_BYTES:
        return Agreement([], ops)
    if any(op.resolves_shape for op in ops):
        model = Model.from_graph(allocator.graph, model.name)  # No output may have a -1.
    try:
        reference.current()
        comparer = _Comparer(micro, reference, select(model), case)
    except (RunError, UsageError):
        return Agreement([], ops)

    # Ops that are alike take the same path through a kernel, so the first stands for all.
    groups: dict[Hashable, list[PlacedOp]] = {}
    for op in ops:
        if op.name not in _STATE_OPS:
            groups.setdefault(likeness(op), []).append(op)
    agreement = Agreement([], [])
    for done, alike in enumerate(groups.values()):
        progress("comparing each op with the reference kernels", done, len(groups))
        base = comparer.reference_outputs(alike[0]) if done < MAX_UNLIKE_OPS else None
        if base is None:
            agreement.unchecked.extend(alike)
            continue
        difference = comparer.difference(alike[0], base)
        if difference:
            advice = "Replace the op, or look closer with 'litegauge diff --backend micro'."
            agreement.faults.extend(Fault(op, difference, advice) for op in alike)
    agreement.unchecked.sort(key=lambda op: op.place)
    return agreement


def _is_reference_wrong(op: PlacedOp) -> bool:
    """Whether a difference in this op would be LiteRT's fault."""
    if op.name == "RSQRT":
        return op.output.type == "int16"  # It is far off for small inputs.
    if op.name == "SVDF":
        # It reads the state as int16, whatever its type is.
        return any(tensor.variable and tensor.type == "int8" for tensor in op.operands)
    return False


class _Comparer:
    """Holds the activations of one run on TFLite Micro. Making one raises if that run fails."""

    def __init__(
        self,
        micro: RestartingSession,
        reference: RestartingSession,
        entry: Entry,
        case: list[Array],
    ) -> None:
        self._reference = reference
        self._subgraph = entry.subgraph
        self._slicer = Slicer(entry)
        exposed = self._slicer.with_all_outputs()
        loaded = micro.current().load(exposed.entry)
        invoke = repeat_until_output(loaded, case)
        loaded.unload()
        self._is_first_invoke = invoke.number == 0
        self._values = dict(zip(exposed.outputs, invoke.outputs, strict=True))
        self._values.update(zip(exposed.inputs, case, strict=True))
        self._values.update(SliceRunner(micro.current(), self._slicer).constants())

    def reference_outputs(self, op: PlacedOp) -> Activations | None:
        """Run the op alone on LiteRT. Returns None if that gives no values that can be trusted."""
        if not self._is_comparable(op):
            return None
        with suppress(RunError, UsageError):
            piece = self._slicer.slice_of([op.place.index], self._values)
            loaded = self._reference.current().load(piece.entry)
            outputs = run_slice(loaded, piece, piece.case(self._values))
            loaded.unload()
            return outputs
        return None

    def difference(self, op: PlacedOp, base: Activations) -> str | None:
        """Say how the first of the op's outputs that is beyond its tolerance differs, if any is."""
        for index, wanted in base.items():
            tensor = self._subgraph.tensors[index]
            tolerance = partial(self._tolerance, op, index, base)
            difference = Check().judge(wanted, self._values[index], tensor, tolerance)
            if difference:
                return difference
        return None

    def _is_comparable(self, op: PlacedOp) -> bool:
        index = op.place.index
        if self._slicer.obstacle(index):
            return False
        if not self._is_first_invoke and any(tensor.variable for tensor in op.operands):
            return False  # A slice starts from the initial state.
        if _is_reference_wrong(op):
            return False
        # Among the quantized ops of a called subgraph, one step of rounding can grow to any size.
        return not amplifies(self._slicer.called_ops(index))

    def _tolerance(self, op: PlacedOp, output: int, base: Activations) -> Tolerance:
        called = self._slicer.called_ops(op.place.index)
        if called:
            return op_tolerances.for_ops(called, self._subgraph.tensors[output], base[output])
        inputs = {index: self._values[index] for index in op.op.inputs if index in self._values}
        return op_tolerances.for_op(self._subgraph, op.op, output, {**inputs, **base})
