"""Each way in which a board fails has its kind, and leaves the port usable."""

import models
import numpy as np
import pytest

from litegauge.errors import RunError
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select
from litegauge.session.board import link
from litegauge.session.missing_kernels import NoKernel


def three_ops():
    b = Builder()
    return select(b.build(b.neg(b.tanh(b.abs(b.input((4,)))))))


def failure_of(work, *arguments, **options):
    with pytest.raises(RunError) as caught:
        work(*arguments, **options)
    return caught.value


def works(session):
    return len(session.load(select(models.dense())).time(1)) == 1


def test_an_op_that_the_firmware_lacks(port, connect):
    session = connect(port)
    error = failure_of(session.load, select(models.custom()))
    assert isinstance(error, NoKernel)
    assert (error.kind, error.op) == ("unsupported", (0, "Mystery"))
    assert "litegauge firmware" in error.hint
    assert works(session)


def test_all_missing_ops_are_named(rig, connect):
    error = failure_of(connect(rig(lacks_ops=("ABS", "NEG")).port).load, three_ops())
    assert error.reason == "it has no kernel for ABS (op 0), NEG (op 2)"


def test_the_log_gives_the_reason_of_a_failed_load(port, connect):
    b = Builder()
    entry = select(b.build(b.exp(b.input((4,), "int32"))))
    session = connect(port)
    error = failure_of(session.load, entry)
    assert (error.kind, error.phase, error.op) == ("unsupported", "load", (0, "EXP"))
    assert "INT32" in error.reason
    assert works(session)


def test_the_log_gives_the_reason_of_a_failed_invoke(port, connect):
    b = Builder()
    session = connect(port)
    error = failure_of(session.load(select(b.build(b.neg(b.input((4,), "int64"))))).time, 1)
    assert (error.kind, error.phase, error.op) == ("unsupported", "invoke", (0, "NEG"))
    assert works(session)


def test_a_small_arena_is_not_a_lack_of_ram(port, connect):
    session = connect(port)
    entry = select(models.dense(batch=200))
    assert failure_of(session.load, entry, arena_bytes=8000).kind == "arena"
    assert failure_of(session.load, entry, arena_bytes=2**31).kind == "memory"
    assert 12_800 < session.load(entry, arena_bytes=16_000).used_bytes <= 16_000


def test_a_damaged_log_still_gives_the_right_kind(rig, connect):
    session = connect(rig(flips=2e-3).port)
    entry = select(models.dense(batch=200))
    kinds = {failure_of(session.load, entry, arena_bytes=8000).kind for _ in range(8)}
    assert kinds == {"arena"}


@pytest.mark.parametrize("shape", [{"width": 128}, {"batch": 400}], ids=["model", "arena"])
def test_a_model_that_does_not_fit_the_ram(rig, connect, shape):
    session = connect(rig(ram_bytes=20_000).port)
    error = failure_of(session.load, select(models.dense(**shape)))
    assert (error.kind, error.phase) == ("memory", "load")
    assert "20,000 bytes of RAM" in error.message
    assert works(session)


@pytest.mark.parametrize("vanishes", [False, True])
def test_a_fault_is_a_crash_at_its_op(rig, connect, vanishes):
    board = rig(faulty_op="TANH", vanishes=vanishes)
    session, bystander = connect(board.port), connect(board.port)
    other = bystander.load(select(models.dense()))
    error = failure_of(session.load(three_ops()).time, 5, 30)
    assert (error.kind, error.phase, error.op) == ("crash", "invoke", (1, "TANH"))
    assert vanishes or "it printed: HardFault" in error.message
    assert not session.alive
    assert len(other.time(1)) == 1


def test_a_new_session_waits_for_a_vanished_port(rig, connect):
    board = rig(faults_at_load=True, vanishes=True)
    with connect(board.port) as session:
        error = failure_of(session.load, three_ops())
    assert (error.kind, error.phase, error.op) == ("crash", "load", None)
    assert connect(board.port).machine().name == "Rig"


def test_a_crash_for_want_of_arena_is_not_a_kernels_fault(rig, connect):
    session = connect(rig(faults_at_load=True, ram_bytes=20_000).port)
    entry = select(models.dense(batch=400))
    assert failure_of(session.load, entry, arena_bytes=16_000).kind == "arena"
    assert failure_of(session.load, entry).kind == "memory"
    assert session.alive


def test_a_reset_during_an_upload_is_no_failure(rig, connect):
    board = rig(resets_at_byte=9000)
    loaded = connect(board.port).load(select(models.dense(64)))
    ((output,),) = loaded.run([[np.zeros((1, 64), np.float32)]])
    assert (output.any(), board.counts.boots) == (False, 2)


def test_a_slow_invoke_is_not_silence_and_runs_once(rig, connect, monkeypatch):
    board = rig(invoke_seconds=1.5)
    loaded = connect(board.port).load(three_ops())
    monkeypatch.setattr(link, "SILENCE_SECONDS", 1.0)
    loaded.time(1)
    loaded.outputs()
    assert board.counts.invokes == 1


def test_an_invoke_past_the_timeout(rig, connect):
    board = rig(invoke_seconds=60)
    loaded = connect(board.port, timeout=1).load(three_ops())
    error = failure_of(loaded.time, 1)
    assert (error.kind, error.phase) == ("timeout", "invoke")
    board.reset()
    assert connect(board.port).load(three_ops()).used_bytes > 0


def test_a_board_that_is_unplugged_for_good(rig, connect, monkeypatch):
    board = rig()
    loaded = connect(board.port).load(three_ops())
    board.close()
    monkeypatch.setattr(link, "SILENCE_SECONDS", 0.3)
    error = failure_of(loaded.time, 1)
    assert error.kind == "unreachable"
    assert "stopped answering" in error.message


def test_a_board_that_resets_on_opening_and_boots_slowly(rig, connect):
    board = rig(resets_on_open=True, boot_seconds=0.3)
    assert works(connect(board.port))
    assert board.counts.boots == 2
