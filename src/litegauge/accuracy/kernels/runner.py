"""Run generated cases on one backend, and turn each way that a run can end into an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from litegauge.accuracy.kernels.case import BuiltCase, KernelCase, build
from litegauge.accuracy.kernels.result import FAULTS, Fault
from litegauge.errors import LitegaugeError, RunError
from litegauge.model.dtypes import Array
from litegauge.session.call_floor import empty_model
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.session.protocol import LoadedModel, Session

_ANY_GPU_CASE = KernelCase("ABS", "float32", seed=0, number=0)  # A GPU refuses a model with no ops.


@dataclass(frozen=True)
class CaseOutcome:
    """How one case went on one backend.

    Only an outcome of kind "ran" has `outputs`. `judge` compares those with the base's, and gives
    "identical", "rounding" or "mismatch" in its place.
    """

    kind: Literal["ran", "identical", "rounding", "unsupported", "skipped"] | Fault
    message: str = ""
    outputs: Sequence[Array] = ()
    max_error: float = 0.0  # The largest difference from the base, in stored values.

    @property
    def is_fault(self) -> bool:
        """Whether the case failed. To have no kernel for it is not a failure."""
        return self.kind in FAULTS


class Runner:
    """Runs cases on one config, in a session that is replaced whenever a case kills it."""

    def __init__(self, config: RuntimeConfig) -> None:
        self.config = config
        self.session = RestartingSession(config)
        self.lost: LitegaugeError | None = None  # Why a board did not answer after a fatal case.
        self._has_died = False

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.session.kill()

    def check_starts(self) -> None:
        """Raise if the runtime, delegate or GPU cannot start, which no case is to blame for."""
        session = self.session.current()
        if self.config.delegate:
            session.load(empty_model()).unload()
        if self.config.uses_gpu:
            session.load(build(_ANY_GPU_CASE).entry).unload()

    def run(self, case: BuiltCase) -> CaseOutcome:
        """Load a case's model, invoke it once and free it."""
        session = self._current_session()
        if session is None:
            return CaseOutcome("skipped", "the board did not come back after an earlier case")
        try:
            loaded = session.load(case.entry)
        except RunError as error:
            return self._failure(session, error, is_refusal=True)
        outcome = self._invoke(loaded, case.inputs)
        if session.alive:
            try:
                loaded.unload()
            except RunError as error:
                return self._failure(session, error, is_refusal=False)
        return outcome

    def _current_session(self) -> Session | None:
        """A board may stay down after a hang, and that must not cost the findings so far."""
        if self.lost:
            return None
        try:
            return self.session.current()
        except LitegaugeError as error:
            if not (self.config.port and self._has_died):
                raise
            self.lost = error
            return None

    def _invoke(self, loaded: LoadedModel, inputs: Sequence[Array]) -> CaseOutcome:
        if self.config.delegate and not loaded.partitioning.external:
            return CaseOutcome("unsupported", "the delegate did not take the op")
        try:
            (outputs,) = loaded.run([inputs])
        except RunError as error:
            return self._failure(loaded.session, error, is_refusal=self._is_late_refusal(error))
        return CaseOutcome("ran", outputs=outputs)

    def _is_late_refusal(self, error: RunError) -> bool:
        """Whether a kernel noticed only during the invoke that it lacks a type or a shape."""
        if error.kind == "unexplained":  # Some of TFLite Micro's kernels then give no reason.
            return self.config.capabilities.runtime.checks_at_invoke
        return error.kind in ("unsupported", "values")

    def _failure(self, session: Session, error: RunError, *, is_refusal: bool) -> CaseOutcome:
        if error.kind == "unreachable":  # The line is at fault, and not the kernel.
            raise error
        if error.kind == "memory":
            return CaseOutcome("skipped", error.reason)
        # A finding names its backend separately.
        message = error.message.removeprefix(f"{self.config.label} ")
        if not session.alive:
            self._has_died = True
            return CaseOutcome("timeout" if error.kind == "timeout" else "crash", message)
        if is_refusal:
            return CaseOutcome("unsupported", error.reason)
        return CaseOutcome("error", message)
