"""Models on a board: their state, their times, and what is sent for them."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import models
import numpy as np
import pytest

from litegauge.errors import RunError
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select
from litegauge.session.board import device

MS = 1_000_000
ONE = [np.ones(1, np.float32)]
FEW_BYTES = 1000  # What the requests around a load or an invoke take.


def adder(amount, count=1):
    """A model whose constant and whose input each have `count` floats."""
    b = Builder()
    return select(b.build(b.input((count,)) + np.full(count, amount, np.float32)))


def result_of(loaded, *, reset=True):
    ones = np.ones(loaded.entry.inputs[0].tensor.shape, np.float32)
    ((values,),) = loaded.run([[ones]], reset=reset)
    (value,) = set(values.tolist())
    return value


def received_during(board, work):
    before = board.counts.received_bytes
    work()
    return board.counts.received_bytes - before


def test_sessions_and_models_share_a_port(port, connect):
    first, second = connect(port), connect(port)
    loaded = [first.load(adder(1)), first.load(adder(2)), second.load(adder(3))]
    assert [result_of(each) for each in loaded] == [2, 3, 4]
    assert [each.outputs()[0].item() for each in loaded] == [2, 3, 4]
    first.close()
    assert result_of(loaded[2]) == 4


def test_threads_take_turns_on_a_port(port, connect):
    def work(amount):
        loaded = connect(port).load(adder(amount))
        return {result_of(loaded) for _ in range(4)}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [1, 2])) == [{2}, {3}]


def test_threads_that_ask_for_a_port_at_once_get_one_device(monkeypatch):
    both_are_asking = threading.Barrier(2, timeout=10)
    monkeypatch.setattr(device, "_devices", {})
    monkeypatch.setattr(device, "Link", lambda port, baud: both_are_asking.wait())
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(device.device_at, ["COM3"] * 2, [9600] * 2)
    assert first is second


def test_state_outlasts_another_model_but_not_a_reset(port, connect):
    session = connect(port)
    counter, other = session.load(select(models.counter())), session.load(adder(5))
    totals = []
    for _ in range(3):
        totals.append(result_of(counter, reset=False))
        result_of(other)
    assert totals == [1, 2, 3]
    assert result_of(counter) == 1


def test_state_that_cannot_be_brought_back_gives_no_outputs(port, connect):
    session = connect(port)
    counter = session.load(select(models.counter()))
    counter.set_inputs(ONE)
    assert len(counter.time(40, 30)) == 40
    assert counter.outputs()[0].item() == 40
    session.load(adder(5))
    assert len(counter.time(1)) == 1
    with pytest.raises(RunError, match="lost the model's state"):
        counter.outputs()
    assert result_of(counter) == 1


def test_a_profile_has_each_op_within_the_whole(port, connect):
    total, op_times = connect(port).load(select(models.dense(32, layers=3))).profile()
    assert len(op_times) == 3
    assert 0 < op_times.sum() <= total


def test_nested_events_belong_to_their_op(rig, connect):
    total, op_times = connect(rig().port).load(select(models.counter())).profile()
    assert (total, op_times.tolist()) == (15 * MS, [MS, 2 * MS, 3 * MS, 4 * MS, 5 * MS])


def test_an_invoke_may_outlast_several_turns_of_the_counter(rig, connect):
    loaded = connect(rig(tick_bits=12).port).load(select(models.dense(layers=4)))
    assert loaded.time(3, 30).tolist() == [10 * MS] * 3
    assert loaded.profile()[1].tolist() == [MS, 2 * MS, 3 * MS, 4 * MS]


def test_firmware_without_a_profiler_gives_no_profile(rig, connect):
    loaded = connect(rig(has_profiler=False).port).load(adder(1))
    with pytest.raises(RunError, match="saw 0 ops, but the model has 1"):
        loaded.profile()


def test_timing_stops_when_its_time_is_up(rig, connect):
    loaded = connect(rig(op_ticks=10**6).port).load(adder(1))
    assert len(loaded.time(100, 9.5)) == 10


def test_neither_models_nor_inputs_are_sent_twice(rig, connect):
    board = rig()
    session = connect(board.port)
    loaded = [session.load(adder(amount, 2000)) for amount in (1, 2)]

    def use_both():
        assert [result_of(each) for each in loaded] == [2, 3]
        for each in loaded:
            each.time(5, 30)

    assert received_during(board, use_both) > 16_000
    assert received_during(board, use_both) < 2 * FEW_BYTES
    session.close()
    assert received_during(board, lambda: connect(board.port).load(adder(1, 2000))) < FEW_BYTES


@pytest.mark.parametrize("keeps_ram", [False, True])
def test_after_a_reset_a_model_is_sent_only_if_it_is_gone(rig, connect, keeps_ram):
    board = rig(keeps_ram=keeps_ram)
    loaded = connect(board.port).load(adder(1, 2000))
    result_of(loaded)
    board.reset()
    assert (received_during(board, lambda: result_of(loaded)) < FEW_BYTES) == keeps_ram
    assert loaded.outputs()[0][-1] == 2


def test_a_model_in_flash_is_not_sent_and_takes_no_ram(rig, connect):
    entry = select(models.dense(128))
    board = rig(flash_model=bytes(entry.model), ram_bytes=8192)
    session = connect(board.port)
    assert session.machine().board.flash_model_sha256 == entry.model.sha256
    assert len(session.load(entry).time(2, 30)) == 2
    assert board.counts.received_bytes < 2 * FEW_BYTES
    assert result_of(session.load(adder(1))) == 2


def test_a_model_moves_rather_than_is_sent_when_it_needs_the_others_room(rig, connect):
    board = rig(ram_bytes=80_000)
    session = connect(board.port)
    small = session.load(adder(1, 2000))
    entry = adder(2, 2000)
    session.load(entry)
    assert received_during(board, lambda: session.load(entry, arena_bytes=60_000)) < FEW_BYTES
    assert result_of(session.load(entry, arena_bytes=60_000)) == 3
    assert result_of(small) == 2


@pytest.mark.parametrize("ram_bytes", [60_000, 30_000], ids=["with a copy", "without"])
def test_inputs_are_restored_before_each_invoke(rig, connect, ram_bytes):
    board = rig(ram_bytes=ram_bytes)
    loaded = connect(board.port).load(adder(1, 2000))
    loaded.set_inputs([np.ones(2000, np.float32)])
    received = received_during(board, lambda: loaded.time(3, 30))
    assert set(loaded.outputs()[0]) == {2}
    assert received // 8000 == (1 if ram_bytes == 60_000 else 3)


def test_an_upload_shows_progress(rig, connect, caplog):
    caplog.set_level(logging.DEBUG, "litegauge.progress")
    connect(rig().port).load(adder(1, 5000))
    shares = [record.share for record in caplog.records if "sending model" in record.message]
    assert shares == sorted(shares)
    assert shares[0] < 0.2 < 0.8 < shares[-1]
