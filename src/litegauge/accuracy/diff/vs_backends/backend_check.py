"""Judge one backend under test against the base's activations, op by op."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from litegauge.accuracy.diff.graph_check import GraphCheck
from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner, have_equal_inputs, outputs_of
from litegauge.accuracy.diff.recorder import FailingCase, Recorder, Recording
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.numerics import float16
from litegauge.numerics.check import Check
from litegauge.numerics.tolerance import Tolerance
from litegauge.results.records import Notice
from litegauge.units import counted, listed

# Why an op is not judged.
_AMPLIFIES = "the ops that it calls round many times, and it is further off than one op may be"
_RANDOM = "it draws random numbers without a seed"


class BackendCheck:
    """The comparison of the runner's backend with the base, over all cases."""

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

    def run_case(self, base_run: CaseRun) -> None:
        """Run the base's case, and judge it unless the base has no activations for it."""
        outputs = self.runner.run_model(base_run.inputs)
        if not base_run.activations:
            return
        self._has_compared = True
        for port in self._model.entry.outputs:
            self._recorder.add_output(port, base_run.outputs[port.position], outputs[port.position])
        activations = self._run_ops(base_run)
        run = CaseRun(base_run.number, base_run.inputs, outputs, activations)
        self._graph_check.judge(run, base_run.activations)

    def record_failure(self, error: RunError, base_run: CaseRun) -> None:
        """Record that the backend crashed, hung or failed where the base did not, and end it."""
        has_died = not self.runner.session.alive
        self.runner.session.kill()
        base = base_run.activations
        index = self._first_failing_op(base, must_die=has_died) if base else None
        recorder = self._recorder
        if index is None:
            recorder.record_crash(None, error.message, partial(self._failing_model, base_run))
        else:
            finding = f"{recorder.op_label(index)}: {error.message}"
            recorder.record_crash(index, finding, partial(self._failing_slice, index, base))
        # An earlier mismatch stays the finding, but must not hide the failure.
        if recorder.finding and error.message not in recorder.finding:
            recorder.finding += f"; then {error.message}"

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

    def _run_ops(self, base_run: CaseRun) -> Values:
        """Judge every op, and return the backend's activations with each op fed by its own."""
        runner = self.runner
        base = base_run.activations
        inseparable = self._model.inseparable_ops
        inseparable_outputs = runner.run_slice(inseparable, base, base) if inseparable else None
        values = runner.input_values()
        for index, op in enumerate(self._model.ops):
            chained = runner.run_op(index, values, base)
            expected = self._at_precision(index, base)
            if self._model.is_folded(index):
                # It gives the same in every case, so it is judged in the first.
                isolated = chained if base_run.number == 0 and index not in runner.refused else None
            elif index not in inseparable:
                isolated = self._on_base_inputs(index, values, chained, expected)
            elif inseparable_outputs is None:
                isolated = None
            else:
                isolated = outputs_of(op, inseparable_outputs)
            if isolated is not None and index not in self._not_judged:
                self._judge_op(index, isolated, chained, base_run._replace(activations=expected))
            values |= chained
        return values

    def _at_precision(self, index: int, base: Values) -> Values:
        """The base's activations to judge an op by: for float16, with inputs that it can hold.

        Otherwise an op such as FLOOR, EXP or LESS would be blamed for the rounding of its inputs.
        """
        if not self.runner.config.is_float16 or not self._base.can_isolate(index):
            return base
        inputs = {i: float16.rounded(base[i]) for i in self._model.ops[index].inputs if i in base}
        if self._model.is_folded(index) or have_equal_inputs(self._model.ops[index], inputs, base):
            return base
        return inputs | self._base.run_op(index, inputs, base, separate_state=True)

    def _on_base_inputs(
        self, index: int, values: Values, chained: Values, base: Values
    ) -> Values | None:
        """The op's outputs on the base's inputs, if known. On `values` it gave `chained`."""
        runner = self.runner
        if self._model.stateful or not have_equal_inputs(self._model.ops[index], values, base):
            return runner.run_slice((index,), base, base, separate_state=True)
        is_copied_from_base = index in runner.refused and runner.trace_error is not None
        return None if is_copied_from_base else chained

    def _judge_op(self, index: int, isolated: Values, chained: Values, base_run: CaseRun) -> None:
        """Judge an op by its outputs on the base's inputs, and on the backend's own."""
        base = base_run.activations
        totals = self._recorder.ops[index]
        if not isolated:
            totals.own.seen = True  # An op that only writes state is checked by those that read it.
        inputs = [base[tensor] for tensor in self._model.ops[index].inputs if tensor in base]
        for output in isolated:
            if output not in base or output not in chained:
                continue
            totals.inherited.add(isolated[output], chained[output])
            test = _without_non_finite_quirks(base[output], isolated[output], inputs)
            tolerance = partial(self._tolerance, (index,), output, base)
            problem = totals.own.judge(base[output], test, self._model.tensors[output], tolerance)
            if not problem:
                continue
            if self._may_be_amplified_rounding(index):
                self._not_judged[index] = _AMPLIFIES
                totals.own = Check()
                return
            where = self._recorder.op_label(index) + self._setup.in_case(base_run.number)
            failing_case = partial(self._failing_slice, index, base)
            self._recorder.record_mismatch(index, f"{where}: {problem}", failing_case)

    def _may_be_amplified_rounding(self, index: int) -> bool:
        if self._setup.user_tolerance or self._recorder.ops[index].own.beyond_any_tolerance:
            return False
        return self._model.calls_amplifying_ops(index)

    def _first_failing_op(self, base: Values, *, must_die: bool) -> int | None:
        """The first op whose slice ends a fresh session or, unless `must_die`, fails in it."""
        runner = OpRunner(self.runner.config, self._model)
        try:
            for index in range(len(self._model.ops)):
                if index in self._model.inseparable_ops or self._model.is_folded(index):
                    continue
                with suppress(RunError):
                    runner.run_slice((index,), base, base)
                if not runner.session.alive or (runner.refused and not must_die):
                    return index
            return None
        finally:
            runner.session.kill()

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
