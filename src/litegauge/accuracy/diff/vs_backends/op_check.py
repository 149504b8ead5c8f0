"""Judge the ops of one backend under test, in whichever order they are run."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from litegauge.accuracy.diff.graph_check import GraphCheck
from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.recorder import FailingCase, Recorder, Recording
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.numerics.check import Check
from litegauge.numerics.tolerance import Tolerance
from litegauge.results.records import Notice
from litegauge.units import counted, listed

# Why an op is not judged.
_AMPLIFIES = "the ops that it calls round many times, and it is further off than one op may be"
_RANDOM = "it draws random numbers without a seed"


class OpCheck:
    """The comparison of the runner's backend with the base. A subclass runs the cases."""

    def __init__(self, setup: Setup, runner: OpRunner, base: OpRunner) -> None:
        self.runner = runner
        self._base = base
        self._tolerance = partial(setup.tolerance, in_float16=runner.config.is_float16)
        self._setup = setup
        self._model = setup.model
        self._recorder = Recorder(setup.model.entry, runner.label)
        self._graph_check = GraphCheck(setup, runner, self._recorder)
        self._has_compared = False
        self._not_judged = dict.fromkeys(setup.model.random_ops, _RANDOM)  # Reasons, by op index.

    @property
    def has_results(self) -> bool:
        """Whether there is anything to report: a case that was compared, or a crash."""
        return self._has_compared or self._recorder.crashed

    def finish(self) -> Recording:
        """Make the comparison."""
        for index, note in self._notes().items():
            self._recorder.ops[index].note = note
        return self._recorder.finish(
            backend=self.runner.config.backend, machine=self.runner.machine
        )

    def warnings(self) -> list[Notice]:
        """A warning of the ops that were not judged in every case, if there are any."""
        notes = self._notes()
        unchecked = [
            index
            for index, totals in enumerate(self._recorder.ops)
            if index in notes or not totals.own.seen
        ]
        if not unchecked or self._recorder.crashed:
            return []
        names = listed(map(self._recorder.op_label, unchecked), 3)
        message = (
            f"{counted(len(unchecked), 'op')} could not be isolated on {self.runner.label}, "
            f"so a fault there may go unseen: {names}."
        )
        if unchecked[0] in notes:
            message += f" For the first, {notes[unchecked[0]]}."
        return [Notice("not-isolated", message)]

    def _notes(self) -> dict[int, str]:
        refused = {index: f"alone, {error.message}" for index, error in self.runner.refused.items()}
        return refused | self._not_judged

    def _mention(self, error: RunError) -> None:
        """An earlier mismatch stays the finding, but must not hide a failure."""
        recorder = self._recorder
        if recorder.finding and error.message not in recorder.finding:
            recorder.finding += f"; then {error.message}"

    def _add_outputs(self, base_run: CaseRun, outputs: Sequence[Array]) -> None:
        """Count one case of the whole model, end to end."""
        self._has_compared = True
        for port in self._model.entry.outputs:
            self._recorder.add_output(port, base_run.outputs[port.position], outputs[port.position])

    def _judge_op(self, index: int, outputs: Values, base: Values, number: int) -> bool:
        """Judge an op's outputs on the inputs in `base`, and return whether they are sound."""
        totals = self._recorder.ops[index]
        if not outputs:
            totals.own.seen = True  # An op that only writes state is checked by those that read it.
        inputs = [base[tensor] for tensor in self._model.ops[index].inputs if tensor in base]
        is_sound = True
        for output in outputs:
            if output not in base:
                continue
            test = _without_non_finite_quirks(base[output], outputs[output], inputs)
            tolerance = partial(self._tolerance, (index,), output, base)
            problem = totals.own.judge(base[output], test, self._model.tensors[output], tolerance)
            if not problem:
                continue
            is_sound = False
            if self._may_be_amplified_rounding(index):
                self._not_judged[index] = _AMPLIFIES
                totals.own = Check()
                break
            where = self._recorder.op_label(index) + self._setup.in_case(number)
            failing_case = partial(self._failing_slice, index, base)
            self._recorder.record_mismatch(index, f"{where}: {problem}", failing_case)
        return is_sound

    def _may_be_amplified_rounding(self, index: int) -> bool:
        if self._setup.user_tolerance or self._recorder.ops[index].own.beyond_any_tolerance:
            return False
        return self._model.calls_amplifying_ops(index)

    def _failing_slice(self, index: int, base: Values) -> FailingCase:
        model = self._model
        ops = model.inseparable_ops if index in model.inseparable_ops else (index,)
        piece = model.slice_for(ops, base, base)
        producers = {output: op for op in ops for output in model.ops[op].outputs}
        return FailingCase(
            entry=piece.entry,
            inputs=piece.case(base),
            expected=[base[output] for output in piece.outputs],
            tolerances=[self._tolerance((producers[i],), i, base) for i in piece.outputs],
            config=self.runner.config,
        )

    def _failing_model(self, base_run: CaseRun) -> FailingCase | None:
        entry = self._model.entry
        if any(port.index not in base_run.activations for port in entry.outputs):
            return None
        return FailingCase(
            entry=entry,
            inputs=base_run.inputs,
            expected=[base_run.activations[port.index] for port in entry.outputs],
            tolerances=[Tolerance() for _ in entry.outputs],
            config=self.runner.config,
        )


def _without_non_finite_quirks(base: Array, test: Array, inputs: Sequence[Array]) -> Array:
    """Return `test` with the base's values wherever correct kernels may differ.

    Some turn a NaN that they read into a number, and some clamp an infinity to the largest float.
    """
    if base.dtype.kind != "f" or base.shape != test.shape or base.dtype != test.dtype:
        return test
    if any(values.dtype.kind == "f" and np.isnan(values).any() for values in inputs):
        return base
    if np.isfinite(base).all() and np.isfinite(test).all():
        return test
    largest = np.finfo(base.dtype).max
    are_equal_if_clamped = np.clip(base, -largest, largest) == np.clip(test, -largest, largest)
    return np.where(are_equal_if_clamped, base, test)
