"""Check a whole model against its own ops run one by one, on the same backend."""

from collections.abc import Sequence
from functools import partial

from litegauge.accuracy.diff.jitter import jittered_runs
from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.recorder import FailingCase, Recorder
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.slices import Activations
from litegauge.numerics.check import Check
from litegauge.numerics.mismatch import describe_difference
from litegauge.numerics.op_tolerances import for_graph
from litegauge.numerics.tolerance import Tolerance


class GraphCheck:
    """Finds the faults that no slice shows, such as a bad memory plan or a bad fusion of ops.

    It adds what it finds to `recorder`, which must be one for the runner's model.
    """

    def __init__(self, setup: Setup, runner: OpRunner, recorder: Recorder) -> None:
        self.recorder = recorder
        self._setup = setup
        self._runner = runner
        self._model = runner.model
        self._entry = runner.model.entry
        # For each output: how far rounding carries the op-by-op run from the base's.
        self._spreads = [Check() for _ in self._entry.outputs]
        # A GPU fuses an op with the rounding of its result, so any value may round another way.
        self._may_widen = runner.config.uses_gpu and not setup.user_tolerance

    def judge(self, run: CaseRun, base: Activations | None = None) -> None:
        """Judge one case. `base` holds the base's activations, if the runner is compared to it."""
        if not self._is_meaningful():
            return
        if base is None:
            base = run.activations
        ports = self._entry.outputs
        expected = [run.activations.get(port.index, run.outputs[port.position]) for port in ports]
        for port, whole, op_by_op in zip(ports, run.outputs, expected, strict=True):
            self._spreads[port.position].add(base.get(port.index, whole), op_by_op)
            tolerance = partial(self._tolerance, port, op_by_op)
            if self._may_widen and describe_difference(op_by_op, whole, tolerance()):
                for values in jittered_runs(self._runner, run):
                    self._spreads[port.position].add(op_by_op, values.get(port.index, op_by_op))
            check = self.recorder.graph_checks[port.position]
            problem = check.judge(op_by_op, whole, port.tensor, tolerance)
            if problem:
                in_case = self._setup.in_case(run.number)
                finding = f"the whole model differs from its own ops run one by one{in_case}"
                failing_case = partial(self._failing_case, run, expected)
                self.recorder.record_mismatch(None, f"{finding}: {problem}", failing_case)

    def _is_meaningful(self) -> bool:
        """Whether the op-by-op run is repeatable, and was computed by this backend alone."""
        if self._model.random_ops:
            return False
        needs_trace = bool(self._runner.refused or self._model.inseparable_ops)
        return not (needs_trace and self._runner.trace_error)

    def _tolerance(self, port: Port, op_by_op: Array) -> Tolerance:
        if self._setup.user_tolerance:
            return self._setup.user_tolerance
        may_fuse_ops = self._runner.config.has_delegate
        spread = self._spreads[port.position].max_error if may_fuse_ops else None
        on_gpu = self._runner.config.uses_gpu
        return for_graph(self._model.all_ops(), port.tensor, op_by_op, spread, on_gpu=on_gpu)

    def _failing_case(self, run: CaseRun, expected: Sequence[Array]) -> FailingCase:
        entry = self._entry
        return FailingCase(
            entry=entry,
            inputs=[run.activations[port.index] for port in entry.inputs],
            expected=expected,
            tolerances=[self._tolerance(port, expected[port.position]) for port in entry.outputs],
            config=self._runner.config,
        )
