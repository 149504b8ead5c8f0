"""One runtime's way through a model: all at once, or op by op on any activations."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import TracebackType

from litegauge.accuracy.tolerances import Tolerance, for_op, for_ops
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Operator, Subgraph
from litegauge.model.slices import RANDOM_OPS, Activations, Slice, Slicer
from litegauge.records import Host
from litegauge.session import spec
from litegauge.session.target import Target
from litegauge.session.tracer import Tracer, folded_values
from litegauge.session.worker import Loaded, Worker

Group = tuple[int, ...]
Values = dict[int, Array]


class Cuts:
    """A model's slices, shared by all the runtimes that step through it.

    With `stateful`, each case continues from the state that the one before it left.
    """

    def __init__(self, entry: Entry, shapes: Sequence[Sequence[int]], stateful: bool) -> None:
        self.entry, self.shapes, self.stateful = entry, shapes, stateful
        self.subgraph = entry.subgraph
        self.ops = entry.subgraph.operators
        self.slicer = Slicer(entry)
        self.tied: Group = tuple(i for i in range(len(self.ops)) if self.slicer.obstacle(i))
        self.random = {i for i in range(len(self.ops)) if self._is_random(i)}
        self._made: dict[Group, tuple[object, Slice]] = {}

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
        known = {i: like[i] for op in group for i in self.ops[op].outputs if i in like}
        known |= {i: values[i] for op in group for i in self.ops[op].inputs if i in values}
        key = [(i, each.shape, each.dtype) for i, each in known.items()]
        if group not in self._made or self._made[group][0] != key:
            self._made[group] = key, self.slicer.cut(group, known)
        return self._made[group][1]


class Stepper:
    """Holds a worker. `refused` gains the reason for each op that it cannot run alone."""

    def __init__(self, target: Target, cuts: Cuts) -> None:
        self.target, self.cuts, self.label = target, cuts, target.label
        self.worker = Worker(target)
        self.refused: dict[int, str] = {}
        self.cut_short = False  # Whether a streaming op ended this case's invoke early.
        self.host: Host | None = None
        self._whole: Loaded | None = None
        self._taken: set[int] | None = None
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
        is_plain = self.target.backend in ("reference", "builtin", "micro")
        return bool(self.target.delegate) or not is_plain

    def whole(self, case: Sequence[Array]) -> list[Array]:
        """Begin a case, and return the outputs of the unchanged model."""
        if self._whole is None:
            self.host = self.worker.host()
            self._whole = self.worker.load(self.cuts.entry, self.cuts.shapes)
            if (partitions := self._whole.delegation.get("partitions")) is not None:
                self._taken = {index for each in partitions for index in each}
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
                # A delegate may take a lone op that it left to a builtin kernel in the model.
                delegated = self._taken is None or bool(self._taken.intersection(group))
                delegated |= any(self.cuts.ops[index].subgraphs for index in group)
                self._slices[key] = self.worker.load(cut.entry, delegated=delegated)
            (outputs,) = self._slices[key].run([cut.case(values)], reset=not self.cuts.stateful)
            return dict(zip(cut.outputs, outputs, strict=True))
        return None

    def remembers(self, cut: Slice) -> bool:
        """Whether the slice carries state from case to case."""
        return self.cuts.stateful and spec.stateful(cut.entry.model.graph)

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

    def chain(self, like: Activations | None = None) -> Values:
        """Every activation of this case, each op fed by those before it."""
        values = self.start()
        if like is None:
            # Only a run tells the shapes that a model leaves open.
            like = self.trace() if any(t.dynamic for t in self.cuts.subgraph.tensors) else {}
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


def first_failure(target: Target, cuts: Cuts, values: Activations, *, fatal: bool) -> int | None:
    """The first op whose slice fails in a fresh worker. If `fatal`, only a crash counts."""
    stepper = Stepper(target, cuts)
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


class Stretches:
    """For each tensor, the ops that ran since the last values that both sides were given."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._behind: dict[int, int] = {}  # Sets of op indices, as bits.

    def ran(self, index: int) -> None:
        op, mask = self._stepper.cuts.ops[index], 1 << index
        for source in op.inputs:
            mask |= self._behind.get(source, 0)
        if not self._stepper.is_isolated(index):
            mask = (2 << index) - 1  # Its values come from a run of the whole model.
        if not self._stepper.cuts.is_folded(index):
            self._behind.update(dict.fromkeys(op.outputs, mask))

    def end(self, tensor: int) -> None:
        self._behind.pop(tensor, None)

    def of(self, tensor: int) -> Group:
        mask, found = self._behind.get(tensor, 0), []
        while mask:
            found.append(mask.bit_length() - 1)
            mask ^= 1 << found[-1]
        return tuple(reversed(found))
