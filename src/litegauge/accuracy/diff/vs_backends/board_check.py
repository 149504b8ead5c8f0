"""Judge a board, which is behind a slow line and may have room for only one slice.

So the order of work differs from a computer's. The whole model takes all cases, and then each op
in turn does, so that nothing has to be loaded again. An op runs only once in a case, on what the
board's earlier ops gave. The base runs it on those same inputs, which costs the line nothing.

What the board cannot run stays unchecked, and a crash is a finding. The other ops still run.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from litegauge.accuracy.diff.base_fallback import blaming_base
from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner, are_equal, outputs_of
from litegauge.accuracy.diff.sliced_model import OpGroup, Values
from litegauge.accuracy.diff.vs_backends.op_check import OpCheck
from litegauge.errors import BackendError, LitegaugeError, RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.numerics.mismatch import describe_difference
from litegauge.numerics.op_tolerances import for_ops
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.failures import PRINTED
from litegauge.session.missing_kernels import NoKernel
from litegauge.units import counted, listed

_LOST = "the board did not come back after a crash"


@dataclass
class _Case:
    base: CaseRun
    resets: bool
    values: Values  # The board's activations so far, and the base's for all others.
    outputs: list[Array] | None = None  # Of the whole model on the board.
    is_boards_own: bool = True  # No op was fed anything but what the board computes.


class BoardCheck(OpCheck):
    """Collects the base's cases with `add_case`, and then runs them all with `run`."""

    def __init__(self, setup: Setup, runner: OpRunner, base: OpRunner) -> None:
        super().__init__(setup, runner, base)
        self.refusal: LitegaugeError | None = None  # Why the whole model does not run.
        self.doubt: str | None = None  # Why the ops that were checked do not settle it.
        self._cases: list[_Case] = []
        self._crashes: dict[int, str] = {}  # By op index.

    def add_case(self, base_run: CaseRun) -> None:
        """Keep the case that the base has just run."""
        self._cases.append(_Case(base_run, self._model.resets, dict(base_run.activations)))

    def run(self) -> None:
        """Run and judge all cases. Raises RunError if the board falls silent without a crash."""
        self.runner.machine = self.runner.session.machine()
        crash = self._run_whole()
        groups = list(self._op_groups())
        for number, ops in enumerate(groups):
            if not self._is_back():
                lost = [index for each in groups[number:] for index in each]
                self._not_judged |= dict.fromkeys(lost, _LOST)
                break
            self._run_group(ops, number, len(groups))
        else:
            self._judge_graph()
        if crash:
            self._record_whole_crash(*crash)

    def warnings(self) -> list[Notice]:
        """Warn of what was not checked. The result has the reason for each op."""
        found = []
        label = self.runner.label
        if self.refusal:
            message = f"Only single ops were checked, and not the whole model: {self.refusal}"
            found.append(Notice("whole-model-unchecked", message.replace("\n", ". ")))
        unchecked = sorted(self._notes().keys() - self._crashes.keys())
        if unchecked:
            names = listed(map(self._recorder.op_label, unchecked), 3)
            message = f"{counted(len(unchecked), 'op')} went unchecked on {label}: {names}."
            found.append(Notice("not-isolated", message))
        return found

    def _notes(self) -> dict[int, str]:
        refused = {index: _why_refused(error) for index, error in self.runner.refused.items()}
        return refused | self._not_judged | self._crashes

    def _run_whole(self) -> tuple[RunError, CaseRun] | None:
        """Run the unchanged model. Return its failure and the case, unless that is a refusal."""
        for case in self._cases:
            number = case.base.number
            progress(f"The whole model on {self.runner.label}", number, len(self._cases))
            self._model.resets = case.resets
            try:
                case.outputs = self.runner.run_model(case.base.inputs)
            except BackendError as error:
                self.refusal = error
                break
            except RunError as error:
                if error.kind == "unreachable":
                    raise
                if number == 0 and self.runner.session.alive:
                    self.refusal = error
                    break
                self._recorder.crashed = True
                return reworded(error, error.message + self._setup.in_case(number)), case.base
            if case.base.activations:
                self._add_outputs(case.base, case.outputs)
        return None

    def _op_groups(self) -> Iterator[OpGroup]:
        inseparable = self._model.inseparable_ops
        if inseparable:
            yield inseparable
        yield from ((index,) for index in range(len(self._model.ops)) if index not in inseparable)

    def _is_back(self) -> bool:
        """Wait for the board if it has crashed, and return whether it answers."""
        if not self.runner.session.alive:
            self.runner.restart()
            try:
                self.runner.session.ready()
            except LitegaugeError:
                return False
        return True

    def _run_group(self, ops: OpGroup, number: int, count: int) -> None:
        """Run the slice of these ops, which is `number` of `count`, in every case."""
        cases = [case for case in self._cases if case.base.activations]
        if self._model.is_folded(ops[0]):
            cases = cases[:1]  # It gives the same in all.
        task = f"{self._recorder.op_label(ops[0])} on {self.runner.label}"
        for done, case in enumerate(cases):
            progress(task, number + done / len(cases), count)
            self._model.resets = case.resets
            trusted = self._trusted_values(ops, case)
            try:
                outputs = self.runner.run_slice(ops, trusted, trusted)
            except RunError as error:
                if error.kind == "unreachable":
                    raise
                self._record_crash(ops, error, trusted, case.base.number)
                return
            if trusted is not case.base.activations:
                case.values = dict(trusted)  # The base stands in for an unchecked or a wrong op.
            if outputs is not None:
                self._judge_group(ops, outputs, trusted, case)

    def _is_chained(self, ops: OpGroup) -> bool:
        """Whether these ops read the board's values and pass on their own, or only the base's."""
        if self._model.inseparable_ops or self._base.refused:
            return False
        return not self._model.is_folded(ops[0]) and ops[0] not in self._model.random_ops

    def _trusted_values(self, ops: OpGroup, case: _Case) -> Values:
        """The inputs to give these ops, with the outputs that the base computes from them."""
        base = case.base.activations
        if not self._is_chained(ops):
            return base
        with blaming_base(self._base, self._setup.feed, case.base.number):
            expected = self._base.run_slice(ops, case.values, base, separate_state=True)
        return base if expected is None else case.values | expected

    def _judge_group(self, ops: OpGroup, outputs: Values, trusted: Values, case: _Case) -> None:
        self._has_compared = True
        base = case.base.activations
        for index in ops:
            if index in self._not_judged:
                case.is_boards_own = False
                continue
            own = outputs_of(self._model.ops[index], outputs)
            for output in own.keys() & base.keys():
                self._recorder.ops[index].inherited.add(base[output], trusted[output])
            if self._judge_op(index, own, trusted, case.base.number) and trusted is not base:
                case.values |= own
            elif not all(are_equal(own[output], case.values.get(output)) for output in own):
                case.is_boards_own = False

    def _judge_graph(self) -> None:
        for case in self._cases:
            if case.outputs is None or not case.base.activations:
                continue
            run = case.base._replace(outputs=case.outputs, activations=case.values)
            if self.runner.refused:
                self._judge_unchecked_ops(run)
            elif case.is_boards_own and not self._notes():
                self._graph_check.judge(run, case.base.activations)

    def _judge_unchecked_ops(self, run: CaseRun) -> None:
        """See whether the whole model agrees with a run in which the base stood in for some ops.

        Rounding can grow to any size over many ops, so by default a difference is only a doubt.
        """
        model = self._model
        ops = model.with_called_ops(range(min(self.runner.refused), len(model.ops)))
        for port, whole in zip(model.entry.outputs, run.outputs, strict=True):
            op_by_op = run.activations.get(port.index, whole)
            tolerance = self._setup.user_tolerance or for_ops(ops, port.tensor, op_by_op)
            problem = describe_difference(op_by_op, whole, tolerance)
            if not problem:
                continue
            words = f"{port}{self._setup.in_case(run.number)} {problem}"
            if self._setup.user_tolerance:
                self._recorder.record_misfit(words, precedes_ops=False)
            self.doubt = self.doubt or f"an unchecked op may be wrong: {words}"

    def _record_crash(self, ops: OpGroup, error: RunError, values: Values, number: int) -> None:
        # The slice counts its ops from 0.
        index = ops[error.op.index] if error.op and error.op.index < len(ops) else ops[0]
        what = "hung" if error.kind == "timeout" else "crashed"
        problem = f"the board {what}{self._setup.in_case(number)}"
        _, has_printed, words = error.message.partition(PRINTED)
        problem += has_printed + words
        self._not_judged |= dict.fromkeys(ops, f"it runs only with op {index}")
        self._crashes[index] = problem
        self._recorder.ops[index].own.failed = True
        finding = f"{self._recorder.op_label(index)}: {problem}"
        self._recorder.record_crash(index, finding, partial(self._failing_slice, index, values))

    def _record_whole_crash(self, error: RunError, base_run: CaseRun) -> None:
        """Record the whole model's failure, unless that of a slice explains it."""
        if self._crashes:
            return
        index = error.op.index if error.op and error.kind == "crash" else None
        self._recorder.record_crash(index, error.message, partial(self._failing_model, base_run))
        self._mention(error)


def _why_refused(error: RunError) -> str:
    """Word a slice's refusal. The error's own words take the slice for the model."""
    if error.kind == "memory":
        return "its slice does not fit the board's RAM"
    if isinstance(error, NoKernel):
        return "the firmware has no kernel for it"
    return error.reason or error.message
