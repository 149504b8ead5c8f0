"""Run a model's ops alone on the tflite-micro package, to learn which of them it refuses."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from litegauge.backends import BUILTIN, MICRO
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import kernel_of
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.fit.local.arena_search import Prober
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import Tensor
from litegauge.model.slices import Slice, Slicer
from litegauge.progress import progress
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_runner import SliceRunner
from litegauge.tensors.feed import Feed

_CHECKED_BYTES = 64  # A kernel checks the values of only small constants, such as axes.


class Verdict(NamedTuple):
    """What became of an op that ran alone."""

    failure: str | None  # The cause, or None if the op ran.


RAN = Verdict(None)


class OpChecker:
    """Runs ops of one model as slices. `timeout` is for a run on LiteRT, if one is needed."""

    def __init__(self, prober: Prober, model: Model, allocator: Allocator, timeout: float) -> None:
        self._prober = prober
        self._model = model
        self._allocator = allocator
        self._timeout = timeout

    def verdicts(
        self, ops: Sequence[PlacedOp], blocked: Container[PlacedOp]
    ) -> dict[PlacedOp, Verdict]:
        """Run each op alone. An op about which that tells nothing gets no verdict.

        The `blocked` ops are expected to fail, so their failures are taken at face value.
        """
        by_likeness: dict[Hashable, Verdict | None] = {}
        verdicts = {}
        for done, op in enumerate(ops):
            progress("running each op alone", done, len(ops))
            key = (likeness(op), self._allocator.unsized.get(op))
            if key not in by_likeness:
                by_likeness[key] = self._run_alone(op, is_blocked=op in blocked)
            verdict = by_likeness[key]
            if verdict is not None:
                verdicts[op] = verdict
        return verdicts

    def is_called(self, op: PlacedOp) -> bool:
        """Whether an invoke can reach the op. Otherwise the op only has to prepare."""
        return op.place.subgraph in self._called_subgraphs

    def _run_alone(self, op: PlacedOp, *, is_blocked: bool) -> Verdict | None:
        piece = self._slice(op)
        if piece is None:
            return None
        feed = feed_if_possible(piece.entry.model) if self.is_called(op) else None
        inputs = feed.case(0) if feed else None
        error = self._prober.failure(piece.entry, inputs)
        if error is None:
            was_left_uninvoked = feed is None and self.is_called(op)
            return None if was_left_uninvoked else RAN
        if is_blocked or not feed or not inputs or error.phase != "invoke":
            return Verdict(cause_of(error))

        # Generated values can be wrong for one op, as an index can. Its real ones cannot.
        real_inputs = self._real_inputs(op, piece, inputs)
        if real_inputs is None:
            return None if may_be_the_values(feed, error) else Verdict(cause_of(error))
        error = self._prober.failure(piece.entry, real_inputs)
        return Verdict(cause_of(error)) if error else RAN

    def _slice(self, op: PlacedOp) -> Slice | None:
        """The op as a model, with the shapes that TFLite Micro uses. None if it cannot be one."""
        subgraph, index = op.place
        slicer = self._slicers[subgraph]
        # The ops in a called subgraph are tried on their own. An op that is malformed or has no
        # kernel fails at load, so it needs neither those nor any state.
        needs_others = bool(op.op.subgraphs or slicer.obstacle(index))
        if needs_others and op not in self._allocator.unsized:
            return None
        try:
            piece = slicer.slice_of([index])
            return _with_shapes_of(self._allocator.graph.subgraphs[subgraph].tensors, piece)
        except UsageError:
            return None

    def _real_inputs(
        self, op: PlacedOp, piece: Slice, generated: list[Array]
    ) -> list[Array] | None:
        """The op's inputs when LiteRT runs the whole model, if they all suit the slice."""
        if op.place.subgraph != 0:
            return None
        real_inputs = []
        for index, like in zip(piece.inputs, generated, strict=True):
            values = self._activations.get(index)
            if values is None or values.shape != like.shape or values.dtype != like.dtype:
                return None
            real_inputs.append(values)
        return real_inputs

    @cached_property
    def _called_subgraphs(self) -> set[int]:
        graph = self._model.graph
        return {0, *graph.reachable(graph.subgraphs[0])}

    @cached_property
    def _slicers(self) -> list[Slicer]:
        count = len(self._model.graph.subgraphs)
        return [Slicer(Entry(self._model, number, None, (), ())) for number in range(count)]

    @cached_property
    def _activations(self) -> dict[int, Array]:
        """Subgraph 0's values on LiteRT, or none if it cannot run the model."""
        try:
            with open_session(RuntimeConfig(BUILTIN.name, timeout=self._timeout)) as session:
                runner = SliceRunner(session, Slicer(select(self._model)))
                return runner.activations(Feed(self._model).case(0))
        except LitegaugeError:
            return {}


def likeness(op: PlacedOp) -> Hashable:
    """A key that is equal for ops that are alike in all that a kernel checks."""
    operator = op.op
    if kernel_of(operator) is None:
        return op.name, operator.custom
    options = (repr(getattr(operator.options, "__dict__", None)), operator.custom_options)
    operands = tuple(_tensor_likeness(tensor) for tensor in (*op.inputs, *op.outputs))
    return op.name, options, operands, operator.intermediates, op.place.subgraph


def _tensor_likeness(tensor: Tensor | None) -> Hashable:
    if tensor is None:
        return None
    first_bytes = None if tensor.data is None else bytes(tensor.data[:_CHECKED_BYTES])
    return tensor.type, tensor.shape, tensor.quantization, tensor.variable, first_bytes


def _with_shapes_of(prepared: Sequence[Tensor], piece: Slice) -> Slice:
    """Give a slice's ports the shapes that the kernels leave, as with a RESHAPE's -1 resolved.

    Changing the slice, and not the model that it is cut from, saves a copy of all the weights.
    """
    main = piece.entry.subgraph
    tensors = list(main.tensors)
    for own, original in zip(main.inputs + main.outputs, piece.inputs + piece.outputs, strict=True):
        if tensors[own].shape != prepared[original].shape:
            tensors[own] = replace(tensors[own], shape=prepared[original].shape)
    if tuple(tensors) == main.tensors:
        return piece
    model = piece.entry.model
    subgraphs = (replace(main, tensors=tuple(tensors)), *model.graph.subgraphs[1:])
    reshaped = Model.from_graph(replace(model.graph, subgraphs=subgraphs), model.name)
    return replace(piece, entry=select(reshaped))


def feed_if_possible(model: Model) -> Feed | None:
    """A feed for the model, or None if no values can be made and the model can only be loaded."""
    main = model.graph.subgraphs[0]
    for tensor in main.present(main.inputs):
        if dtypes.bits(tensor.type) is None or -1 in tensor.shape:
            return None
    try:
        return Feed(model)
    except UsageError:
        return None


def may_be_the_values(feed: Feed, error: RunError) -> bool:
    """Whether the feed's generated values, and not the model, may have caused a failure."""
    return error.phase == "invoke" and feed.explain(error) is not error


def cause_of(error: RunError) -> str:
    """The runtime's own reason for a failure, without the number that an op has in a slice."""
    if error.kind in ("crash", "timeout"):
        return error.message.replace(MICRO.name, MICRO.runtime.name, 1)
    return f"TFLite Micro refuses it: {error.reason.rstrip('.')}"
