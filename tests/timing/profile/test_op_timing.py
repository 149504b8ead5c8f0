from dataclasses import replace

import models
import pytest
from fakes import BOARD, FakeRuntime

import litegauge
from litegauge import RunError

pytestmark = pytest.mark.usefixtures("networks")


def row_times(result):
    return [row.median_ns for row in result.operators]


def test_rows_add_up_on_a_machine_that_changes_speed(computer):
    def slowdown(model):
        """The speed halves in the fifth of nine rounds, after the slices and before the whole."""
        # A round is two invokes. Before the first, the whole model has 3 and a slice has 1.
        is_whole = model.number == 0
        fast_invokes = 3 + 2 * 4 if is_whole else 1 + 2 * 5
        return 1 if model.invokes < fast_invokes else 2

    computer.op_ns = {"FULLY_CONNECTED": 100, "RELU": 800}
    computer.overhead_ns = 0
    computer.slowdown = slowdown
    result = litegauge.profile("a.tflite", backend="fake", runs=9)
    assert row_times(result) == pytest.approx([200, 1600, 200])
    assert result.sum_ns == pytest.approx(result.total_ns)


def test_the_call_floor_is_taken_off_each_row(computer):
    result = litegauge.profile("a.tflite", backend="fake", runs=3)
    assert (result.call_floor_ns, result.total_ns) == (2000, 902_000)
    assert row_times(result) == pytest.approx([400_000, 100_000, 400_000])


def test_a_slice_that_kills_the_session_is_left_out_of_the_next(computer):
    computer.crashes_alone = {"RELU"}
    result = litegauge.profile("b.tflite", backend="fake", runs=3)
    assert row_times(result) == pytest.approx([400_000, None, 400_000, None])
    assert [row.note for row in result.operators] == [None, "the runtime crashed on RELU"] * 2
    assert [session.was_closed for session in computer.sessions] == [False, False, True]


def test_the_ninth_crash_is_raised(computer):
    computer.crashes_alone = {"FULLY_CONNECTED"}
    with pytest.raises(RunError, match="crashed on FULLY_CONNECTED"):
        litegauge.profile(models.dense(layers=12), backend="fake")
    assert len(computer.sessions) == 9


def test_a_failure_of_the_whole_model_is_not_retried(computer):
    computer.crashes_alone = {"FULLY_CONNECTED"}
    with pytest.raises(RunError, match="crashed on FULLY_CONNECTED"):
        litegauge.profile(models.dense(layers=1), backend="fake")
    assert len(computer.sessions) == 1


def test_a_native_profiler_needs_one_session_and_no_slices(board):
    result = litegauge.profile("a.tflite", backend="board", runs=7)
    (session,) = board.sessions
    assert (len(session.models), session.was_closed) == (1, True)
    assert (result.runs, result.call_floor_ns, result.total_ns) == (7, None, 910_000)
    assert row_times(result) == pytest.approx([400_000, 100_000, 400_000])


def test_a_board_without_a_profiler_is_sliced_but_has_no_call_floor(fake_clock, monkeypatch):
    backend = replace(BOARD, has_native_profiler=False)
    board = FakeRuntime(backend, fake_clock, overhead_ns=1000).install(monkeypatch)
    result = litegauge.profile("a.tflite", backend="board")
    assert (len(board.sessions), result.call_floor_ns) == (1, None)
    assert row_times(result) == pytest.approx([401_000, 101_000, 401_000])
