"""Compare one model on a base and on other backends.

In each case, the base runs the model op by op, which gives every activation. Each backend under
test then runs each op on the base's inputs, and the op's own error is judged. It also runs the
ops on its own activations, which shows how errors grow. Finally every backend, the base included,
must give the same outputs for the whole model as for its ops run one by one.

A backend that cannot run the model is skipped. One that crashes or fails later is a mismatch.
A board takes the same steps in another order: see `board_check.py`.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from litegauge.accuracy.backend_choice import DEFAULT_BACKENDS
from litegauge.accuracy.diff.base_fallback import BaseFailed, blaming_base, with_first_usable_base
from litegauge.accuracy.diff.graph_check import GraphCheck
from litegauge.accuracy.diff.input_check import InputCheck
from litegauge.accuracy.diff.mode import BackendRequest, Outcome, Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.recorder import Recorder, Recording
from litegauge.accuracy.diff.result import Skipped
from litegauge.accuracy.diff.vs_backends.backend_check import BackendCheck
from litegauge.accuracy.diff.vs_backends.board_check import BoardCheck
from litegauge.accuracy.diff.vs_backends.delegate_check import idle_delegate_warnings
from litegauge.errors import LitegaugeError, RunError, UsageError, reworded
from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs


def compare_backends(setup: Setup, request: BackendRequest) -> Outcome:
    """Compare the backends that the user named, or else the usual ones, with a base."""
    return with_first_usable_base(_bases(request), partial(_compare_with_base, setup, request))


def _bases(request: BackendRequest) -> list[RuntimeConfig]:
    if request.base:
        return [request.base]
    preferred, *fallbacks = request.usual_bases()
    # A backend under test is no fallback, because it would be compared with itself.
    return [preferred, *(config for config in fallbacks if config not in request.named)]


def _compare_with_base(setup: Setup, request: BackendRequest, base: RuntimeConfig) -> Outcome:
    if request.named:
        return _Attempt(setup, base, request.named, are_required=True).run()
    usual = sweep_configs({**request.options, "backend": DEFAULT_BACKENDS})
    others = [config for config in usual if config != base]
    return _Attempt(setup, base, others, are_required=False).run()


class _Attempt:
    """One pass over the cases with one base. The `configs` are required if the user named them."""

    def __init__(
        self,
        setup: Setup,
        base: RuntimeConfig,
        configs: Sequence[RuntimeConfig],
        *,
        are_required: bool,
    ) -> None:
        self._setup = setup
        self._base = base
        self._configs = configs
        self._are_required = are_required
        self._input_check = InputCheck(setup.feed)
        self._base_recorder = Recorder(setup.model.entry, base.label)
        self._skipped: list[Skipped] = []

    def run(self) -> Outcome:
        try:
            return self._compare()
        except BaseFailed as failure:
            outcome = self._base_crash_as_finding(failure)
            if outcome is None:
                raise
            return outcome

    def _compare(self) -> Outcome:
        model = self._setup.model
        with ExitStack() as stack:
            base = stack.enter_context(OpRunner(self._base, model))
            runners = [stack.enter_context(OpRunner(config, model)) for config in self._configs]
            checks = [
                BackendCheck(self._setup, each, base) for each in runners if not each.config.port
            ]
            boards = [BoardCheck(self._setup, each, base) for each in runners if each.config.port]
            self._run_cases(base, checks, boards)

        recordings = []
        warnings = list(idle_delegate_warnings(base))
        for check in (*checks, *boards):
            if check.has_results:
                recordings.append(check.finish())
                warnings += check.warnings()
                warnings += idle_delegate_warnings(check.runner)
        if self._base_recorder.finding:
            own_fault = self._base_recorder.finish(backend=self._base.backend, machine=base.machine)
            recordings.append(own_fault)
        return self._outcome(recordings, warnings + self._input_check.warnings())

    def _run_cases(
        self, base: OpRunner, checks: Sequence[BackendCheck], boards: Sequence[BoardCheck]
    ) -> None:
        graph_check = GraphCheck(self._setup, base, self._base_recorder)
        for number, case in self._setup.cases():
            base_run = self._run_base(base, number, case)
            if base_run.activations:
                graph_check.judge(base_run)
                self._input_check.add(base_run.outputs)
            checks = [check for check in checks if self._run_test(check, base_run)]
            for board in boards:
                board.add_case(base_run)
            if not checks and not boards:
                break
        for board in boards:
            board.run()
            if board.refusal and not board.has_results:
                self._skip(board.runner, board.refusal)
            elif board.doubt:
                self._skipped.append(Skipped(board.runner.label, board.doubt, required=True))
        # A runtime that has corrupted its heap may answer every case, and crash only at exit.
        with blaming_base(base, self._setup.feed):
            base.session.close()
        for check in checks:
            try:
                check.runner.session.close()
            except RunError as error:
                check.record_failure(error, base_run)

    def _run_base(self, base: OpRunner, number: int, case: Sequence[Array]) -> CaseRun:
        """Run a case. If a streaming op has no output yet, the run has no activations."""
        with blaming_base(base, self._setup.feed, number):
            outputs = base.run_model(case)
            activations = {} if base.cut_short else base.run_op_by_op()
        return CaseRun(number, case, outputs, activations)

    def _run_test(self, check: BackendCheck, base_run: CaseRun) -> bool:
        """Run and judge a case on one backend, and return whether it can go on to the next."""
        runner = check.runner
        try:
            runner.session.ready()
        except UsageError as error:
            if self._are_required:
                raise
            self._skip(runner, error)
            return False
        try:
            check.run_case(base_run)
            return True
        except UsageError as error:
            self._skip(runner, error)
        except RunError as error:
            if base_run.number == 0 and _is_refusal(runner, error):
                self._skip(runner, error)
            else:
                in_case = self._setup.in_case(base_run.number) if runner.has_loaded_model else ""
                check.record_failure(reworded(error, error.message + in_case), base_run)
        return False

    def _skip(self, runner: OpRunner, error: LitegaugeError) -> None:
        runner.session.kill()
        self._skipped.append(Skipped(runner.label, error.message, self._are_required))

    def _base_crash_as_finding(self, failure: BaseFailed) -> Outcome | None:
        """If the base crashed and another backend gets through the cases, blame the base."""
        if failure.is_refusal or failure.error.kind != "crash":
            return None
        for config in self._configs:
            if self._runs_all_cases(config):
                recorder = Recorder(self._setup.model.entry, self._base.label)
                finding = f"{failure.error.message}; {config.label} runs the model"
                recorder.record_crash(None, finding)
                return self._outcome([recorder.finish(backend=self._base.backend)], warnings=[])
        return None

    def _runs_all_cases(self, config: RuntimeConfig) -> bool:
        try:
            with OpRunner(config, self._setup.model) as runner:
                for _, case in self._setup.cases():
                    runner.run_model(case)
        except LitegaugeError:
            return False
        return True

    def _outcome(self, recordings: list[Recording], warnings: list[Notice]) -> Outcome:
        return Outcome(
            mode="backends",
            base=self._base,
            configs=self._configs,
            case_count=self._setup.feed.count,
            recordings=recordings,
            skipped=self._skipped,
            warnings=warnings,
        )


def _is_refusal(runner: OpRunner, error: RunError) -> bool:
    """Whether the backend cannot run the model at all. Some kernels say so only when invoked."""
    if not runner.session.alive:
        return False
    if not runner.has_loaded_model or runner.config.capabilities.runtime.checks_at_invoke:
        return True
    return error.kind in ("unsupported", "values")
