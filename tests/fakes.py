"""A clock and a runtime whose times are scripted, so that timing commands give exact output.

Nothing runs and nothing waits: an invoke only moves the clock on by its scripted time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import click
import numpy as np

from litegauge.backends import BACKENDS, LITERT, TFLITE_MICRO, Backend
from litegauge.cli.main import cli
from litegauge.errors import RunError
from litegauge.model import dtypes
from litegauge.results.records import Machine
from litegauge.session.opening import SESSION_TYPES
from litegauge.session.protocol import (
    CpuUse,
    LoadedModel,
    Partitioning,
    ResidentMemory,
    RunTimes,
    Session,
)
from litegauge.timing import clock

COMPUTER = Backend(name="fake", runtime=LITERT, session_type="fake")
BOARD = Backend(
    name="board",
    runtime=TFLITE_MICRO,
    session_type="board",
    has_own_clock=True,
    has_fresh_processes=False,
    has_native_profiler=True,
)

MIB = 2**20
_OP_NS = {"FULLY_CONNECTED": 400_000, "RELU": 100_000}
_OTHER_OP_NS = 50_000
_OPEN_NS = 100_000_000
_LOAD_NS = 3_000_000


class FakeClock:
    """Stands in for `litegauge.timing.clock`. It moves only when it is told to."""

    def __init__(self):
        self.ns = 0

    def install(self, monkeypatch):
        """Make timing/ use this clock until the test ends."""
        monkeypatch.setattr(clock, "now", self.now)
        monkeypatch.setattr(clock, "sleep", self.sleep)
        return self

    def now(self):
        return self.ns / 1e9

    def sleep(self, seconds):
        self.ns += round(seconds * 1e9)


@dataclass
class FakeRuntime:
    """The script of one backend's sessions, and the record of them. Tests change its fields."""

    backend: Backend
    clock: FakeClock
    # An invoke takes its ops' times, by their type, plus this overhead.
    op_ns: dict[str, int] = field(default_factory=_OP_NS.copy)
    overhead_ns: int = 0
    # The factor on the time of a FakeModel's next invoke.
    slowdown: Callable[["FakeModel"], float] = lambda model: 1.0
    cpu_share: float = 1.0  # Of each run's time.
    has_cpu_clock: bool = False  # Whether it tells each run's CPU time.
    cpu_count: int = 4
    # The types of op whose slice fails to load, or ends the session.
    refuses_alone: set[str] = field(default_factory=set)
    crashes_alone: set[str] = field(default_factory=set)
    sessions: list["FakeSession"] = field(default_factory=list)

    def install(self, monkeypatch):
        """Register the backend until the test ends, in the library and the timing commands."""
        for command in ("bench", "profile", "compare"):
            choice = _backend_choice(command)
            monkeypatch.setattr(choice, "choices", (*choice.choices, self.backend.name))
        monkeypatch.setitem(BACKENDS, self.backend.name, self.backend)
        monkeypatch.setitem(SESSION_TYPES, self.backend.session_type, self.open)
        return self

    def open(self, config):
        session = FakeSession(config, self)
        self.sessions.append(session)
        return session


def _backend_choice(command_name):
    command = cli.get_command(click.Context(cli), command_name)
    (option,) = [each for each in command.params if each.name == "backend"]
    return option.type


class FakeSession(Session):
    """A session that keeps to what its backend says that it can do, and fails a test otherwise."""

    def __init__(self, config, runtime):
        super().__init__(config)
        self.runtime = runtime
        self.number = len(runtime.sessions)
        self.is_device = runtime.backend.has_own_clock
        self.models = []
        self.busy_ns = 0
        self.is_pinned = False
        self.was_closed = False
        self._alive = True
        runtime.clock.ns += _OPEN_NS

    @property
    def alive(self):
        return self._alive

    def ready(self):
        assert self._alive

    def machine(self):
        return Machine(
            name="fake",
            system="FakeOS 1",
            machine="fake64",
            cpu="Fake MCU" if self.is_device else "Fake CPU",
            cpu_count=1 if self.is_device else self.runtime.cpu_count,
            python="3",
            numpy="2",
            litert="1.0",
            micro="1.0",
            litegauge="0",
        )

    def load(self, entry, shapes=None, *, arena_bytes=None, measure_memory=False, delegated=True):
        self.ready()
        names = [op.name for op in entry.subgraph.operators]
        if len(names) == 1:
            self._check_slice(names[0])
        self.runtime.clock.ns += _LOAD_NS
        self.busy_ns += _LOAD_NS
        model = FakeModel(self, entry, names, measure_memory)
        self.models.append(model)
        return model

    def _check_slice(self, name):
        if name in self.runtime.crashes_alone:
            self.kill()
            raise RunError(f"the runtime crashed on {name}", kind="crash", phase="load")
        if name in self.runtime.refuses_alone:
            raise RunError(f"the runtime refused {name}", kind="unsupported", phase="load")

    def close(self):
        self.was_closed = self.was_closed or self._alive
        self.kill()

    def kill(self):
        self._alive = False

    def cpu_use(self):
        if self.is_device:
            return None
        return CpuUse(round(self.busy_ns * self.runtime.cpu_share), self.busy_ns)

    def pin_cpus(self, count):
        assert not self.is_device
        self.is_pinned = True


class FakeModel(LoadedModel):
    """A model whose outputs are all zeros. `number` counts the loads in its session."""

    def __init__(self, session, entry, op_names, measure_memory):
        super().__init__(session, entry, _LOAD_NS, Partitioning())
        self.number = len(session.models)
        self.op_names = op_names
        self.invokes = 0
        self.is_loaded = True
        self._runtime = session.runtime
        self._measures_memory = measure_memory and not session.is_device

    def _invoke(self):
        """Move the clock on by one invoke, and return its time and that of each op."""
        assert self.is_loaded and self.session.alive
        runtime = self._runtime
        factor = runtime.slowdown(self)
        ops_ns = [round(factor * runtime.op_ns.get(name, _OTHER_OP_NS)) for name in self.op_names]
        whole_ns = sum(ops_ns) + round(factor * runtime.overhead_ns)
        self.invokes += 1
        self.session.busy_ns += whole_ns
        runtime.clock.ns += whole_ns
        return whole_ns, ops_ns

    def time(self, runs, seconds=0.0):
        deadline_ns = self._runtime.clock.ns + seconds * 1e9
        samples = []
        for _ in range(runs):
            whole_ns, _ = self._invoke()
            samples.append(whole_ns)
            if self._runtime.clock.ns >= deadline_ns:
                break
        return np.array(samples, np.int64)

    def time_runs(self, runs, seconds=0.0):
        wall_ns = self.time(runs, seconds)
        if self._runtime.has_cpu_clock and self.session.config.works_on_one_thread:
            return RunTimes(wall_ns, np.rint(wall_ns * self._runtime.cpu_share).astype(np.int64))
        return RunTimes(wall_ns)

    def profile(self):
        assert self._runtime.backend.has_native_profiler
        whole_ns, ops_ns = self._invoke()
        return whole_ns, np.array(ops_ns, np.int64)

    def run(self, cases, *, reset=True):
        return [self.outputs() for _ in cases]

    def outputs(self):
        tensors = [port.tensor for port in self.entry.outputs]
        return [np.zeros(tensor.shape, dtypes.numpy_type(tensor.type)) for tensor in tensors]

    def set_inputs(self, inputs):
        assert len(inputs) == len(self.entry.inputs)

    def reset(self):
        pass

    def unload(self):
        self.is_loaded = False

    def memory(self):
        if not self._measures_memory:
            return None
        after_load = (40 + len(self.op_names)) * MIB
        return ResidentMemory(before_load=40 * MIB, after_load=after_load, peak=after_load + MIB)
