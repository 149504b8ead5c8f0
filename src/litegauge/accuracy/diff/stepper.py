"""One runtime's way through a model: all at once, or op by op on any activations."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import TracebackType

from litegauge.accuracy.diff.slice_cache import Cuts, Group, Values
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.slices import Activations, Slice
from litegauge.results.records import Machine
from litegauge.session import load_spec
from litegauge.session.config import RuntimeConfig
from litegauge.session.tracer import Tracer, folded_values
from litegauge.session.worker import Loaded, Worker


class Stepper:
    """Holds a worker. `refused` gains the reason for each op that it cannot run alone."""

    def __init__(self, config: RuntimeConfig, cuts: Cuts) -> None:
        self.config, self.cuts, self.label = config, cuts, config.label
        self.worker = Worker(config)
        self.refused: dict[int, str] = {}
        self.cut_short = False  # Whether a streaming op ended this case's invoke early.
        self.host: Machine | None = None
        self._whole: Loaded | None = None
        self._tracer: Tracer | None = None
        self._slices: dict[tuple[Group, bool], Loaded] = {}
        self._folded: Values | None = None
        self._case: Sequence[Array] = ()
        self._trace: Values | None = None
        self.untraceable: RunError | None = None

    def __enter__(self) -> "Stepper":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.worker.__exit__(kind, error, trace)

    @property
    def is_loaded(self) -> bool:
        return self._whole is not None

    @property
    def fuses(self) -> bool:
        """Whether a delegate may merge ops."""
        is_plain = self.config.backend in ("reference", "builtin", "micro")
        return bool(self.config.delegate) or not is_plain

    def whole(self, case: Sequence[Array]) -> list[Array]:
        """Begin a case, and return the outputs of the unchanged model."""
        if self._whole is None:
            self.host = self.worker.host()
            self._whole = self.worker.load(self.cuts.entry, self.cuts.shapes)
        self._case, self._trace, before = case, None, self._whole.cut_short
        (outputs,) = self._whole.run([case], reset=not self.cuts.stateful)
        self.cut_short = self._whole.cut_short > before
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
        with self._refusing(group):
            if key not in self._slices or self._slices[key].entry is not cut.entry:
                if key in self._slices:
                    self._slices.pop(key).unload()
                delegated = self._whole is None or self._whole.delegates(group)
                self._slices[key] = self.worker.load(cut.entry, delegated=delegated)
            (outputs,) = self._slices[key].run([cut.case(values)], reset=not self.cuts.stateful)
            return dict(zip(cut.outputs, outputs, strict=True))
        return None

    def remembers(self, cut: Slice) -> bool:
        """Whether the slice carries state from case to case."""
        return self.cuts.stateful and load_spec.stateful(cut.entry.model.graph)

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
            with self._refusing(ops):
                self._folded = folded_values(self.worker, self.cuts.slicer)
        return self._folded

    @contextmanager
    def _refusing(self, ops: Iterable[int]) -> Iterator[None]:
        try:
            yield
        except RunError as error:
            if not self.worker.alive:
                raise
            self.refused.update(dict.fromkeys(ops, f"alone, {error.message}"))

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
                self._tracer = self._tracer or Tracer(
                    self.worker, self.cuts.slicer, self.cuts.shapes
                )
                (self._trace,) = self._tracer.trace([self._case], reset=not self.cuts.stateful)
            except RunError as error:
                if not self.worker.alive:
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
            if not stepper.worker.alive or (stepper.refused and not fatal):
                return index
        return None
    finally:
        stepper.worker.kill()
