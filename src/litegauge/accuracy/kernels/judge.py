"""Run a case on a base and on a backend under test, and judge the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from litegauge.accuracy.kernels.case import Built
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.model.graph import Graph, Subgraph, Tensor
from litegauge.numerics.distance import distance
from litegauge.numerics.mismatch import describe_difference
from litegauge.numerics.op_tolerances import for_op
from litegauge.numerics.tolerance import Tolerance
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session

Fault: TypeAlias = Literal["mismatch", "error", "crash", "timeout"]
FAULTS: tuple[Fault, ...] = ("mismatch", "error", "crash", "timeout")


@dataclass(frozen=True)
class Outcome:
    """`outputs` is empty unless the backend ran the case."""

    kind: Literal["ran", "identical", "rounding", "unsupported", "skipped"] | Fault
    message: str = ""
    outputs: Sequence[Array] = ()
    error: float = 0.0


class Runner:
    """A target's worker, which is replaced when it dies."""

    def __init__(self, config: RuntimeConfig) -> None:
        self.config = config
        self.session = open_session(config)

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.session.kill()

    def check(self) -> None:
        """Raise if the runtime or the delegate cannot start, which no case is to blame for."""
        self.session.ready()
        if self.config.delegate:
            graph = Graph((Subgraph((Tensor("x", "float32", (1,)),), (), (0,), (0,)),))
            self.session.load(select(Model.from_graph(graph))).unload()

    def run(self, case: Built) -> Outcome:
        if not self.session.alive:
            self.session = open_session(self.config)
            self.session.ready()
        try:
            loaded = self.session.load(case.entry)
        except RunError as error:
            return self._failed(error, is_refusal=True)
        try:
            if self.config.delegate and not loaded.partitioning.external:
                outcome = Outcome("unsupported", "the delegate did not take the op")
            else:
                outcome = Outcome("ran", outputs=loaded.run([case.inputs])[0])
        except RunError as error:
            # Some kernels notice only during the invoke that they lack a type or a shape, and
            # some of TFLite Micro's then give no reason.
            is_silent = (
                error.kind == "unexplained" and self.config.capabilities.runtime.checks_at_invoke
            )
            is_refusal = is_silent or error.kind in ("unsupported", "values")
            outcome = self._failed(error, is_refusal=is_refusal)
        try:
            if self.session.alive:
                loaded.unload()
        except RunError as error:
            return self._failed(error, is_refusal=False)
        return outcome

    def _failed(self, error: RunError, *, is_refusal: bool) -> Outcome:
        message = error.message.removeprefix(f"{self.config.label} ")
        if not self.session.alive:
            return Outcome("timeout" if error.kind == "timeout" else "crash", message)
        if is_refusal:
            return Outcome("unsupported", error.reason)
        return Outcome("error", message)


def tolerances(case: Built, expected: Sequence[Array], fixed: Tolerance | None) -> list[Tolerance]:
    entry, arrays = case.entry, (*case.inputs, *expected)
    values = {p.index: x for p, x in zip((*entry.inputs, *entry.outputs), arrays, strict=True)}
    (op,) = entry.subgraph.operators
    return [fixed or for_op(entry.subgraph, op, port.index, values) for port in entry.outputs]


def judge(case: Built, base: Outcome, test: Outcome, fixed: Tolerance | None) -> Outcome:
    """Compare the outputs of two runs. If `test` has none, its outcome stands."""
    if test.kind != "ran":
        return test
    pairs = list(zip(base.outputs, test.outputs, strict=True))
    if all(_alike(b, t) and b.tobytes() == t.tobytes() for b, t in pairs):
        return Outcome("identical")
    error = max((float(distance(b, t).max(initial=0)) for b, t in pairs if _alike(b, t)), default=0)
    for position, tolerance in enumerate(tolerances(case, base.outputs, fixed)):
        b, t = pairs[position]
        mistyped = f"is {t.dtype}, not {b.dtype}" if b.dtype != t.dtype else None
        if problem := mistyped or describe_difference(b, t, tolerance):
            name = f"output {position}" if len(pairs) > 1 else "the output"
            return Outcome("mismatch", f"{name} {problem}", error=error)
    return Outcome("rounding" if error else "identical", error=error)


def _alike(base: Array, test: Array) -> bool:
    return (base.shape, base.dtype) == (test.shape, test.dtype)


def attempt(case: Built, base: Runner, test: Runner, fixed: Tolerance | None) -> Outcome | None:
    """The outcome on `test`, which may be the base itself; None if the base gives no answer."""
    expected = base.run(case)
    if test is base:
        return expected
    return judge(case, expected, test.run(case), fixed) if expected.kind == "ran" else None
