"""A new kind of backend needs only a record and a session: no command knows it by name."""

from dataclasses import replace

import models
import numpy as np
import pytest
from support import codes, needs_micro

import litegauge
from litegauge.backends import BACKENDS, TFLITE_MICRO, Backend
from litegauge.render import markdown
from litegauge.render.views import view
from litegauge.session.opening import SESSION_TYPES, open_session
from litegauge.session.protocol import LoadedModel, Partitioning, Session

pytestmark = needs_micro

BOARD = Backend(
    name="board",
    runtime=TFLITE_MICRO,
    session_type="board",
    has_own_clock=True,
    has_fresh_processes=False,
    has_native_profiler=True,
)
MS = 1_000_000


class BoardSession(Session):
    """Has only what the protocol demands. It computes on TFLite Micro, and op N takes N+1 ms."""

    def __init__(self, config):
        super().__init__(config)
        self._engine = open_session(replace(config, backend="micro"))

    @property
    def alive(self):
        return self._engine.alive

    def ready(self):
        self._engine.ready()

    def machine(self):
        return self._engine.machine()

    def load(self, entry, shapes=None, *, arena_bytes=None, measure_memory=False, delegated=True):
        return BoardModel(self, self._engine.load(entry, shapes, arena_bytes=arena_bytes))

    def close(self):
        self._engine.close()

    def kill(self):
        self._engine.kill()


class BoardModel(LoadedModel):
    def __init__(self, session, model):
        super().__init__(session, model.entry, startup_ns=MS, partitioning=Partitioning())
        self._model = model
        self._op_times = MS * np.arange(1, len(model.entry.subgraph.operators) + 1)

    def run(self, cases, *, reset=True):
        return self._model.run(cases, reset=reset)

    def set_inputs(self, inputs):
        self._model.set_inputs(inputs)

    def time(self, runs, seconds=0.0):
        return np.full(len(self._model.time(runs, seconds)), self._op_times.sum())

    def profile(self):
        return int(self.time(1)[0]), self._op_times

    def outputs(self):
        return self._model.outputs()

    def reset(self):
        self._model.reset()

    def unload(self):
        self._model.unload()


@pytest.fixture(autouse=True)
def board(monkeypatch):
    monkeypatch.setitem(BACKENDS, BOARD.name, BOARD)
    monkeypatch.setitem(SESSION_TYPES, BOARD.session_type, BoardSession)


def test_bench_gives_the_boards_time_and_none_of_this_machines():
    result = litegauge.bench(models.dense(layers=3), backend="board", min_time=0.01)
    (row,) = result.benchmarks
    assert row.latency.median_ns == 6 * MS
    assert (len(row.processes), row.memory, row.call_floor_ns) == (1, None, None)
    assert codes(result) == []
    assert "a microcontroller splits" not in markdown.text(view(result))


def test_profile_uses_the_boards_profiler():
    result = litegauge.profile(models.dense(layers=3), backend="board", runs=3)
    assert [row.median_ns for row in result.operators] == [MS, 2 * MS, 3 * MS]
    assert (result.total_ns, codes(result)) == (6 * MS, [])


def test_compare_takes_two_models_on_the_board():
    small = models.dense(layers=1)
    large = models.dense(layers=2)
    result = litegauge.compare(small, large, backend="board", processes=4)
    assert (result.verdict, result.ratio) == ("slower", pytest.approx(3))


def test_run_diff_and_kernels_take_the_board():
    model = models.conv_int8()
    on_board = litegauge.run(model, backend="board").arrays["features"]
    assert np.array_equal(on_board, litegauge.run(model, backend="micro").arrays["features"])
    assert litegauge.diff(model, base="micro", backend="board", cases=2).verdict == "identical"
    checked = litegauge.kernels(op="add", type="int8", base="micro", backend="board", cases=3)
    assert [(each.backend, each.compared) for each in checked.kernels] == [("board", 3)]


def test_the_board_has_its_runtimes_limits():
    with pytest.raises(litegauge.UsageError, match="TFLite Micro runs on one thread"):
        litegauge.run(models.dense(), backend="board", threads=2)
