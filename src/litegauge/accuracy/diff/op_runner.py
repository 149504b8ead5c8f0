"""Run a model on one backend: as a whole, or op by op on any activations."""

from collections.abc import Sequence
from types import TracebackType
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.diff.sliced_model import OpGroup, SlicedModel, Values
from litegauge.errors import RunError
from litegauge.model.analysis.state import is_stateful
from litegauge.model.dtypes import Array
from litegauge.model.graph import Operator
from litegauge.model.slices import Activations, Slice
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.session.slice_runner import SliceRunner, run_slice


class CaseRun(NamedTuple):
    """What one backend computed in one case."""

    number: int
    inputs: Sequence[Array]
    outputs: Sequence[Array]  # Of the unchanged model.
    activations: Values  # Of its ops run one by one.


class OpRunner:
    """A session that runs one model case by case. `run_model` begins each case.

    Use it in a `with` block, or kill its session.

    Two parameters recur. `other_run` holds the case's activations from another run, if there is
    one. It gives the shapes of an op's outputs, and their values as a last resort. With
    `separate_state`, a slice that keeps state runs as a second copy, so that an op can run twice
    in a case and still see each case once.
    """

    def __init__(self, config: RuntimeConfig, model: SlicedModel) -> None:
        self.config = config
        self.label = config.label
        self.model = model
        self.session = open_session(config)
        self._slice_runner = SliceRunner(self.session, model.slicer, model.shapes)
        self.machine: Machine | None = None  # Known once the runtime has answered.
        self.refused = self._slice_runner.refused  # By op index: why its slice was turned down.
        self.trace_error: RunError | None = None  # Why it cannot expose the model's activations.
        self.cut_short = False  # Whether a streaming op ended this case's invoke early.
        self._loaded: dict[tuple[OpGroup, bool], LoadedModel] = {}
        self._constants: Values | None = None
        self._case: Sequence[Array] = ()
        self._trace: Values | None = None

    def __enter__(self) -> "OpRunner":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.session.__exit__(kind, error, trace)

    @property
    def whole(self) -> LoadedModel | None:
        """The unchanged model, once the runtime has accepted it."""
        return self._slice_runner.whole

    @property
    def has_loaded_model(self) -> bool:
        """Whether the runtime has accepted the unchanged model."""
        return self._slice_runner.whole is not None

    def restart(self) -> None:
        """Replace a session that has ended, to go on with slices."""
        self.session.kill()
        self.session = open_session(self.config)
        self._slice_runner.session = self.session
        self._loaded.clear()

    def run_model(self, case: Sequence[Array]) -> list[Array]:
        """Begin a case, and return the outputs of the unchanged model."""
        whole = self._slice_runner.whole
        if whole is None:
            self.machine = self.session.machine()
            whole = self.session.load(self.model.entry, self.model.shapes)
            self._slice_runner.whole = whole
            if self.config.uses_gpu:
                self.machine = self.session.machine()  # Only now does it name the adapter.
        self._case = case
        self._trace = None
        cut_short_before = whole.cut_short
        (outputs,) = whole.run([case], reset=self.model.resets)
        self.cut_short = whole.cut_short > cut_short_before
        return outputs

    def input_values(self) -> Values:
        """The activations of this case before the first op."""
        return dict(zip(self.model.entry.subgraph.inputs, self._case, strict=True))

    def run_op_by_op(self) -> Values:
        """Return every activation of this case, with each op fed by those before it."""
        other_run = {}
        # A delegate may trust an output's stored shape, which can be a placeholder.
        if self.config.has_delegate and any(tensor.dynamic for tensor in self.model.tensors):
            other_run = self._traced_activations()
        values = self.input_values()
        for index in range(len(self.model.ops)):
            values |= self.run_op(index, values, other_run)
        return values

    def can_isolate(self, index: int) -> bool:
        """Whether `run_op` computes the op from the values that it is given."""
        return index not in self.refused and index not in self.model.inseparable_ops

    def run_op(
        self,
        index: int,
        values: Activations,
        other_run: Activations,
        *,
        separate_state: bool = False,
    ) -> Values:
        """Return an op's outputs: from its slice on `values`, or else from the whole model."""
        computed: Activations | None = None
        if self.model.is_folded(index):
            computed = self._folded_constants()
        elif index not in self.model.inseparable_ops:
            computed = self.run_slice((index,), values, other_run, separate_state=separate_state)
        if computed is None:
            computed = self._without_slice(index, other_run)
        return outputs_of(self.model.ops[index], computed)

    def run_slice(
        self,
        ops: OpGroup,
        values: Activations,
        other_run: Activations,
        *,
        separate_state: bool = False,
    ) -> Values | None:
        """Return the outputs of these ops on `values`, or None if their slice is refused."""
        if ops[0] in self.refused:
            return None
        piece = self.model.slice_for(ops, values, other_run)
        is_second_copy = separate_state and self._keeps_state(piece)
        with self._slice_runner.attempt(ops):
            loaded = self._load(ops, piece, is_second_copy)
            return run_slice(loaded, piece, piece.case(values), reset=self.model.resets)
        return None

    def _keeps_state(self, piece: Slice) -> bool:
        return self.model.stateful and is_stateful(piece.entry.model.graph)

    def _load(self, ops: OpGroup, piece: Slice, is_second_copy: bool) -> LoadedModel:
        """Load a slice unless it is loaded. It replaces one of the same ops with other shapes."""
        key = (ops, is_second_copy)
        if key in self._loaded and self._loaded[key].entry is not piece.entry:
            self._loaded.pop(key).unload()
        if key not in self._loaded:
            self._loaded[key] = self._slice_runner.load(ops, piece)
        return self._loaded[key]

    def _without_slice(self, index: int, other_run: Activations) -> Activations:
        """The best activations at hand that hold the outputs of an op that did not run alone."""
        if other_run and self.model.is_folded(index):
            return other_run
        traced = self._traced_activations()
        if self.trace_error and not other_run:
            raise self.trace_error
        return traced or other_run

    def _folded_constants(self) -> Values | None:
        """The outputs of all ops that read only constants, or None if their slice is refused."""
        ops = self.model.slicer.folded_ops
        if self._constants is None and ops[0] not in self.refused:
            with self._slice_runner.attempt(ops):
                self._constants = self._slice_runner.constants()
        return self._constants

    def _traced_activations(self) -> Values:
        """This case's activations in a run of the whole model. After a `trace_error`, none."""
        if self._trace is None and self.trace_error is None:
            reset = self.model.resets
            try:
                self._trace = self._slice_runner.activations(self._case, reset=reset)
            except RunError as error:
                if not self.session.alive:
                    raise
                self.trace_error = error
        return self._trace or {}


def outputs_of(op: Operator, values: Activations) -> Values:
    """Pick the op's outputs from `values`. Some, such as resources, have none."""
    return {output: values[output] for output in op.outputs if output in values}


def have_equal_inputs(op: Operator, first: Activations, second: Activations) -> bool:
    """Whether two runs give the op exactly the same inputs."""
    return all(are_equal(first.get(tensor), second.get(tensor)) for tensor in op.inputs)


def are_equal(first: Array | None, second: Array | None) -> bool:
    """Whether two arrays hold the same values, or both are missing."""
    if first is second:
        return True
    return first is not None and second is not None and np.array_equal(first, second)
