"""A model on a board. It stays usable when another model or a reset has taken its place."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from litegauge.errors import RunError
from litegauge.model import dtypes
from litegauge.model.analysis.state import is_stateful
from litegauge.model.dtypes import Array
from litegauge.session.board import failures
from litegauge.session.board.device import Device, Loaded
from litegauge.session.board.frames import Kind
from litegauge.session.board.invoker import Crashed, Invoked, Invoker
from litegauge.session.board.loader import Loader
from litegauge.session.board.program import Program, stored_bytes
from litegauge.session.failures import LOADING, RUNNING, Activity, timeout
from litegauge.session.protocol import LoadedModel, Partitioning, Session

_Value = TypeVar("_Value")
_READING = Activity("other", "reading the outputs")
_MAX_REPLAYED = 100  # Invokes, to bring back a model's state.


class Work(Protocol):
    """`Device.work`, for one session."""

    def __call__(self, activity: Activity, job: Callable[[], _Value], /) -> _Value: ...


class BoardModel(LoadedModel):
    """A model that is loaded again, and brought back to its state, whenever that is needed."""

    def __init__(self, session: Session, device: Device, work: Work, program: Program) -> None:
        self._config = session.config
        self._device = device
        self._work = work
        self._program = program
        self._loader = Loader(session.config, device, program)
        self._invoker = Invoker(session.config, device, program)
        self._is_stateful = is_stateful(program.model.graph)
        self._inputs = [bytes(stored_bytes(port.tensor)) for port in program.entry.inputs]
        # The inputs of the invokes that led to the present state and outputs, or None if there
        # were too many. The board has not made them yet if it `_is_behind`.
        self._history: list[list[bytes]] | None = []
        self._is_behind = False

        loaded = work(LOADING, self._first_load)
        startup_ns = self._invoker.nanoseconds(loaded.startup_ticks)
        super().__init__(session, program.entry, startup_ns, Partitioning())
        self.arena_bytes = loaded.arena_bytes
        self.used_bytes = loaded.used_bytes

    def run(self, cases: Sequence[Sequence[Array]], *, reset: bool = True) -> list[list[Array]]:
        outputs = []
        for case in cases:
            if reset and self._is_stateful:
                self.reset()
            self.set_inputs(case)
            self._record(self._running(partial(self._invoke, Kind.TIME)))
            outputs.append(self.outputs())
        return outputs

    def set_inputs(self, inputs: Sequence[Array]) -> None:
        self._inputs = [values.tobytes() for values in inputs]

    def time(self, runs: int, seconds: float = 0.0) -> Array:
        samples: list[int] = []

        def batch() -> tuple[Invoked, list[int]]:
            invoked = self._invoke(Kind.TIME, runs - len(samples), max(seconds - elapsed, 0))
            return invoked, self._invoker.times_ns(invoked.runs)

        start = time.monotonic()
        elapsed = 0.0
        while not samples or (len(samples) < runs and elapsed < seconds):
            invoked, times = self._running(batch)
            self._record(invoked)
            samples += times
            # An emulator's clock may be ahead of this machine's.
            elapsed = max(time.monotonic() - start, sum(samples) / 1e9)
        if max(samples) > self._config.timeout * 1e9:
            raise timeout(self._config, RUNNING, self._config.timeout)
        return np.array(samples, np.int64)

    def profile(self) -> tuple[int, Array]:
        count = len(self.entry.subgraph.operators)

        def job() -> tuple[Invoked, list[int]]:
            invoked = self._invoke(Kind.PROFILE)
            return invoked, self._invoker.times_ns(1 + min(invoked.ops_begun, count))

        invoked, (total, *op_times) = self._running(job)
        self._record(invoked)
        if invoked.ops_begun != count and not (invoked.cut_short and op_times):
            raise failures.no_op_times(self._config, invoked.ops_begun, count)
        skipped = [0] * (count - len(op_times))
        return total, np.array(op_times + skipped, np.int64)

    def outputs(self) -> list[Array]:
        def job() -> list[bytes]:
            self._take_board()
            self._catch_up()
            if self._is_behind:
                raise failures.lost_state(self._config)
            return self._invoker.outputs()

        return [
            np.frombuffer(bytearray(data), dtypes.numpy_type(port.tensor.type)).reshape(
                port.tensor.shape
            )
            for port, data in zip(self.entry.outputs, self._running(job, _READING), strict=True)
        ]

    def reset(self) -> None:
        if self._history != []:
            self._history = []
            self._work(LOADING, self._load)

    def unload(self) -> None:
        """Do nothing: the next model takes the room that it needs."""

    def _first_load(self) -> Loaded:
        loaded = self._load()
        self._invoker.check_sizes()
        return loaded

    def _load(self) -> Loaded:
        self._is_behind = self._history != []
        return self._loader.load()

    def _take_board(self) -> None:
        loaded = self._device.loaded
        if loaded is None or loaded.program is not self._program:
            self._load()

    def _catch_up(self) -> None:
        if self._is_behind and self._history is not None:
            for inputs in self._history:
                self._invoker.invoke(Kind.TIME, inputs)
            self._is_behind = False

    def _invoke(self, kind: Kind, runs: int = 1, seconds: float = 0.0) -> Invoked:
        self._take_board()
        if self._is_stateful:
            self._catch_up()
        else:
            self._is_behind = False
        return self._invoker.invoke(kind, self._inputs, max(runs, 1), seconds)

    def _record(self, invoked: Invoked) -> None:
        self.cut_short += invoked.cut_short
        if not self._is_stateful:
            self._history = [self._inputs]
        elif self._history is None or invoked.runs > 1 or len(self._history) == _MAX_REPLAYED:
            self._history = None
        else:
            self._history.append(self._inputs)

    def _running(self, job: Callable[[], _Value], activity: Activity = RUNNING) -> _Value:
        """Do a job that may invoke. If that crashes the board, find the op."""

        def watched() -> _Value:
            try:
                return job()
            except Crashed as crash:
                op = self._crashing_op()
                raise failures.crash(self._config, RUNNING, self.entry, op, crash.log) from None

        return self._work(activity, watched)

    def _crashing_op(self) -> int | None:
        """Invoke again, one op at a time. None means that the crash did not show its op."""
        if len(self.entry.subgraph.operators) < 2:
            return None
        try:
            self._device.work(self._config, RUNNING, partial(self._invoke, Kind.TRACE))
        except Crashed as crash:
            return crash.op
        except RunError:
            pass  # The crash is the news.
        self._device.forget()
        return None
