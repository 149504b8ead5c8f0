"""Keep all of a model's slices loaded on their real activations, ready to be timed in turn."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from litegauge.backends import LITERT
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.slices import Activations, Slice, Slicer
from litegauge.progress import progress
from litegauge.session.call_floor import load_empty
from litegauge.session.protocol import LoadedModel, RunTimes
from litegauge.session.slice_runner import MAX_OPERATORS, SliceRunner

_UNPACKING_OPS = ("DEQUANTIZE", "DENSIFY")  # They turn stored weights into plain ones.


@dataclass(frozen=True)
class LoadedSlice:
    """One op, or all the ops that share state and so can only run together."""

    indices: tuple[int, ...]
    slice: Slice
    loaded: LoadedModel


class SliceTimer:
    """Times the ops of a loaded model, each as a slice in the same session.

    Call `load` first. Ops that cannot run alone are missing from `slices`, and `failures` says why.
    So are the `run_once` ops, which unpack weights that the runtime then keeps.
    """

    def __init__(self, whole: LoadedModel, shapes: Sequence[Sequence[int]] | None = None) -> None:
        self._op_count = len(whole.entry.subgraph.operators)
        if self._op_count > MAX_OPERATORS:
            raise UsageError(
                f"the model has {self._op_count:,} ops; a profile's limit is {MAX_OPERATORS:,}"
            )
        self.slices: list[LoadedSlice] = []
        self._whole = whole
        self._runner = SliceRunner(whole.session, Slicer(whole.entry), shapes, whole)
        self._empty = load_empty(whole.session)
        self._folded_ops = set(self._runner.slicer.folded_ops)
        self.run_once = {index for index in self._folded_ops if self._runs_once(index)}

    @property
    def failures(self) -> dict[int, str]:
        """The message for each op whose slice failed, even if that ended the session."""
        errors = self._runner.refused | self._runner.fatal
        return {index: error.message for index, error in errors.items()}

    def load(self, inputs: Sequence[Array], skip: Container[int] = ()) -> None:
        """Load every op but those in `skip`, with the activations that follow from `inputs`."""
        values = self._runner.activations(inputs)
        for ops in self._groups():
            progress("Cutting out the ops", ops[0], self._op_count)
            if ops[0] in skip or ops[0] in self.run_once:
                continue
            with self._runner.attempt(ops):
                piece = self._slice_of(ops, values)
                loaded = self._runner.load(ops, piece)
                loaded.set_inputs(piece.case(values))
                loaded.time(1)
                self.slices.append(LoadedSlice(ops, piece, loaded))

    def set_inputs(self, inputs: Sequence[Array]) -> None:
        """Give each slice the activations that follow from other inputs of the same shapes."""
        values = self._runner.activations(inputs)
        for each in self.slices:
            each.loaded.set_inputs(each.slice.case(values))

    def time(
        self, runs: int, seconds: float, *, with_whole: bool, rounds: int = 1
    ) -> list[RunTimes]:
        """Return the times of each slice, of the empty model and, if asked, of the whole one.

        Each gets `runs` runs, or fewer if `seconds` pass. Further rounds follow in the same list.
        """
        models = [each.loaded for each in self.slices]
        models.append(self._empty)
        if with_whole:
            models.append(self._whole)
        turns = models * rounds
        return self._whole.session.time_in_turn(turns, [runs] * len(turns), seconds)

    def _runs_once(self, index: int) -> bool:
        """Whether an op on constants costs nothing after the first invoke.

        A delegate unpacks weights at load, and LiteRT's own kernels keep what they unpacked from
        a stored constant. TFLite Micro keeps nothing.
        """
        subgraph = self._whole.entry.subgraph
        op = subgraph.operators[index]
        if op.name not in _UNPACKING_OPS:
            return False
        if self._may_be_delegated(index):
            return True
        reads_stored_weights = all(tensor.constant for tensor in subgraph.present(op.inputs))
        return reads_stored_weights and self._whole.session.config.capabilities.runtime is LITERT

    def _may_be_delegated(self, index: int) -> bool:
        delegated = self._whole.delegated_ops
        if delegated is None:
            return self._whole.session.config.has_delegate
        return index in delegated

    def _slice_of(self, ops: tuple[int, ...], values: Activations) -> Slice:
        slicer = self._runner.slicer
        if ops[0] in self._folded_ops and not self._may_be_delegated(ops[0]):
            # What an earlier op computed stays an input, as in the whole model. Given a constant
            # in its place, the kernel might skip work that it does there at each invoke.
            return slicer.slice_of(ops)
        return slicer.slice_of(ops, values)

    def _groups(self) -> list[tuple[int, ...]]:
        """The op indices of each slice, in the order of their first ops."""
        inseparable = self._runner.slicer.inseparable_ops
        alone = set(range(self._op_count)).difference(inseparable)
        groups: list[tuple[int, ...]] = [(index,) for index in alone]
        if inseparable:
            groups.append(inseparable)
        return sorted(groups)
