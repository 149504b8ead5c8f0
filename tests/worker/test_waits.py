import time

import models
import numpy as np
import pytest
from support import MICRO

from litegauge.model.entry import select
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.worker import waits
from litegauge.worker.interpreter import Interpreter

US = 1000


class Scripted(Interpreter):
    """Each write and each invoke works for a time, and then waits for the next of its waits."""

    def __init__(self, monkeypatch, work_ns, invoke_waits, write_waits=(), tick_ns=1):
        super().__init__(None)
        self.wall_ns = self.cpu_ns = self.cpu_reads = 0
        self.inputs = [None]
        self._work_ns = work_ns
        self._tick_ns = tick_ns
        self._invoke_waits = iter(invoke_waits)
        self._write_waits = iter(write_waits)
        monkeypatch.setattr(time, "perf_counter_ns", lambda: self.wall_ns)
        monkeypatch.setattr(time, "thread_time_ns", self._read_cpu_clock)
        monkeypatch.setattr(waits, "has_fine_cpu_clock", waits.has_fine_cpu_clock.__wrapped__)

    def _pass(self, work_ns, wait_ns=0):
        self.cpu_ns += work_ns
        self.wall_ns += work_ns + wait_ns

    def _read_cpu_clock(self):
        self.cpu_reads += 1
        self._pass(US)
        return self.cpu_ns // self._tick_ns * self._tick_ns

    def invoke(self):
        self._pass(self._work_ns, next(self._invoke_waits, 0))

    def write(self, position, values):
        self._pass(US, next(self._write_waits, 0))

    def read(self, position):
        raise NotImplementedError


@pytest.mark.parametrize("work_ns", [2 * US, 60 * US, 9000 * US])
def test_a_wait_is_taken_from_the_run_that_it_fell_in(monkeypatch, work_ns):
    invoke_waits = np.array([0, 0, 4000, 0, 150, 0]) * US
    write_waits = np.array([0, 300, 0, 0, 0, 5000]) * US
    scripted = Scripted(monkeypatch, work_ns, invoke_waits, write_waits)
    wall_ns, cpu_ns = scripted.time(6, 10, with_cpu=True)
    assert wall_ns.tolist() == (work_ns + invoke_waits).tolist()
    assert cpu_ns == pytest.approx([work_ns] * 6, abs=US)


def test_short_runs_seldom_read_the_cpu_clock(monkeypatch):
    scripted = Scripted(monkeypatch, US, [])
    wall_ns, cpu_ns = scripted.time(10_000, 10, with_cpu=True)
    assert set(wall_ns) == set(cpu_ns) == {US}
    assert scripted.cpu_reads < 400


def test_a_clock_that_ticks_like_that_of_windows_is_not_used(monkeypatch):
    scripted = Scripted(monkeypatch, 9000 * US, [], tick_ns=15_625 * US)
    assert scripted.time(3, 10, with_cpu=True)[1] is None


def runs_on(**options):
    with open_session(RuntimeConfig(**options)) as session:
        loaded = session.load(select(models.dense(1024)))
        loaded.set_inputs([np.ones(port.tensor.shape, "f") for port in loaded.entry.inputs])
        return loaded.time_runs(20, 10)


@pytest.mark.skipif(not waits.has_fine_cpu_clock(), reason="this system's CPU clock is coarse")
@pytest.mark.parametrize("backend", ["xnnpack", "builtin", "reference", MICRO, "compiled"])
def test_each_backend_works_on_the_thread_whose_clock_is_read(backend):
    wall_ns, cpu_ns = runs_on(backend=backend)
    assert (cpu_ns <= wall_ns).all()
    assert np.median(cpu_ns) > wall_ns.min() / 2


def test_several_threads_have_no_cpu_time():
    assert runs_on(threads=2).cpu_ns is None
