"""Judge one backend under test against the base's activations, op by op."""

from contextlib import suppress
from functools import partial

from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner, have_equal_inputs, outputs_of
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.accuracy.diff.vs_backends.op_check import OpCheck
from litegauge.errors import RunError
from litegauge.numerics import float16


class BackendCheck(OpCheck):
    """Runs one case after another, with the whole model and all its slices loaded at once."""

    def run_case(self, base_run: CaseRun) -> None:
        """Run the base's case, and judge it unless the base has no activations for it."""
        outputs = self.runner.run_model(base_run.inputs)
        if not base_run.activations:
            return
        self._add_outputs(base_run, outputs)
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
        self._mention(error)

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
                self._judge_both(index, isolated, chained, base_run._replace(activations=expected))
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

    def _judge_both(self, index: int, isolated: Values, chained: Values, base_run: CaseRun) -> None:
        """Judge an op by its outputs on the base's inputs, and on the backend's own."""
        base = base_run.activations
        known = {output: isolated[output] for output in isolated if output in chained}
        if isolated and not known:
            return
        for output in known:
            if output in base:
                self._recorder.ops[index].inherited.add(known[output], chained[output])
        self._judge_op(index, known, base, base_run.number)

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
