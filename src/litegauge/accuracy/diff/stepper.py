"""One runtime's way through a model: all at once, or op by op on any activations."""

from collections.abc import Sequence
from contextlib import suppress
from types import TracebackType

from litegauge.accuracy.diff.slice_cache import Cuts, Group, Values
from litegauge.errors import RunError
from litegauge.model.analysis.state import is_stateful
from litegauge.model.dtypes import Array
from litegauge.model.slices import Activations, Slice
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.session.slice_runner import SliceRunner, run_slice


class Stepper:
    """Holds a worker. `refused` gains the reason for each op that it cannot run alone."""

    def __init__(self, config: RuntimeConfig, cuts: Cuts) -> None:
        self.config, self.cuts, self.label = config, cuts, config.label
        self.session = open_session(config)
        self._runner = SliceRunner(self.session, cuts.slicer, cuts.shapes)
        self.refused = self._runner.refused
        self.cut_short = False  # Whether a streaming op ended this case's invoke early.
        self.host: Machine | None = None
        self._slices: dict[tuple[Group, bool], LoadedModel] = {}
        self._folded: Values | None = None
        self._case: Sequence[Array] = ()
        self._trace: Values | None = None
        self.untraceable: RunError | None = None

    def __enter__(self) -> "Stepper":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.session.__exit__(kind, error, trace)

    @property
    def is_loaded(self) -> bool:
        return self._runner.whole is not None

    @property
    def fuses(self) -> bool:
        """Whether a delegate may merge ops."""
        return self.config.has_delegate

    def whole(self, case: Sequence[Array]) -> list[Array]:
        """Begin a case, and return the outputs of the unchanged model."""
        if self._runner.whole is None:
            self.host = self.session.machine()
            self._runner.whole = self.session.load(self.cuts.entry, self.cuts.shapes)
        self._case, self._trace, before = case, None, self._runner.whole.cut_short
        (outputs,) = self._runner.whole.run([case], reset=not self.cuts.stateful)
        self.cut_short = self._runner.whole.cut_short > before
        return outputs

    def start(self) -> Values:
        """The activations before the first op."""
        return dict(zip(self.cuts.subgraph.inputs, self._case, strict=True))

    def alone(
        self, group: Group, values: Activations, like: Activations, *, aside: bool = False
    ) -> Values | None:
        """What these ops make of `values`, or None if the runtime refuses their slice.

        A run `aside` leaves the state that the other runs build up as it is.
        """
        if group[0] in self.refused:
            return None
        cut = self.cuts.get(group, values, like)
        key = group, aside and self.remembers(cut)
        with self._runner.attempt(group):
            if key not in self._slices or self._slices[key].entry is not cut.entry:
                if key in self._slices:
                    self._slices.pop(key).unload()
                self._slices[key] = self._runner.load(group, cut)
            return run_slice(self._slices[key], cut, cut.case(values), reset=not self.cuts.stateful)
        return None

    def remembers(self, cut: Slice) -> bool:
        """Whether the slice carries state from case to case."""
        return self.cuts.stateful and is_stateful(cut.entry.model.graph)

    def is_isolated(self, index: int) -> bool:
        """Whether `step` computes the op from the values that it is given."""
        return index not in self.refused and index not in self.cuts.tied

    def step(
        self, index: int, values: Activations, like: Activations, *, aside: bool = False
    ) -> Values:
        """An op's outputs: from its slice if it has one, else from a run of the whole model."""
        made: Activations | None = None
        if self.cuts.is_folded(index):
            made = self._constants()
        elif index not in self.cuts.tied:
            made = self.alone((index,), values, like, aside=aside)
        if made is None:
            made = like if self.cuts.is_folded(index) and like else self.trace() or like
            if self.untraceable and not like:
                raise self.untraceable
        return {i: made[i] for i in self.cuts.ops[index].outputs if i in made}

    def _constants(self) -> Values | None:
        ops = self.cuts.slicer.folded_ops
        if self._folded is None and ops[0] not in self.refused:
            with self._runner.attempt(ops):
                self._folded = self._runner.constants()
        return self._folded

    def chain(self) -> Values:
        """Every activation of this case, each op fed by those before it."""
        values = self.start()
        # A delegate may trust an output's stored shape, which can be a placeholder.
        is_open = self.fuses and any(each.dynamic for each in self.cuts.subgraph.tensors)
        like = self.trace() if is_open else {}
        for index in range(len(self.cuts.ops)):
            values |= self.step(index, values, like)
        return values

    def trace(self) -> Values:
        """This case's activations in a run of the whole model, or none if it cannot tell."""
        if self._trace is None and self.untraceable is None:
            try:
                self._trace = self._runner.activations(self._case, reset=not self.cuts.stateful)
            except RunError as error:
                if not self.session.alive:
                    raise
                self.untraceable = error
        return self._trace or {}


def first_failure(
    config: RuntimeConfig, cuts: Cuts, values: Activations, *, fatal: bool
) -> int | None:
    """The first op whose slice fails in a fresh worker. If `fatal`, only a crash counts."""
    stepper = Stepper(config, cuts)
    try:
        for index in (i for i in range(len(cuts.ops)) if i not in cuts.tied):
            if cuts.is_folded(index):
                continue
            with suppress(RunError):
                stepper.alone((index,), values, values)
            if not stepper.session.alive or (stepper.refused and not fatal):
                return index
        return None
    finally:
        stepper.session.kill()
