from dataclasses import replace

import models
import numpy as np
import pytest
from support import needs_micro

from litegauge import MicroRunner, RunError, UsageError
from litegauge.backends import BACKENDS, MICRO
from litegauge.model.builder.builder import Builder
from litegauge.session.protocol import LoadedModel

pytestmark = needs_micro


def copy(dtype):
    b = Builder()
    return b.build(b.reshape(b.input((4,), dtype, scale=1.0, name="x"), [2, 2]))


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("int8", [103, -58, 105, 115]), ("int16", [17767, 9158, -26519, 18547])],
)
def test_seeded_inputs_are_those_of_glibc(dtype, values):
    with MicroRunner(copy(dtype)) as runner:
        runner.set_random_input(1)
        assert runner.run() > 0
        assert runner.output().ravel().tolist() == values


def test_inputs_are_set_from_values_or_bytes_and_checked():
    with MicroRunner(copy("int8"), "4KiB") as runner:
        assert (runner.num_inputs, runner.num_outputs) == (1, 1)
        with pytest.raises(UsageError, match="no outputs yet"):
            runner.output()
        for data in ([1, 2, 3, -4], b"\x01\x02\x03\xfc"):
            runner.set_input(data, "x")
            runner.run()
            assert runner.output().tolist() == [[1, 2], [3, -4]]
        with pytest.raises(UsageError, match="needs 4 int8 values"):
            runner.set_input([1, 2, 3])
        with pytest.raises(UsageError, match="no such input"):
            runner.set_input([1, 2, 3, 4], 1)


def test_an_input_that_an_invoke_overwrites_is_restored():
    with MicroRunner(models.dense(layers=4)) as runner:
        runner.set_random_input(3)
        results = [(runner.run(), runner.output())[1] for _ in range(2)]
    np.testing.assert_array_equal(*results)


def test_reset_restores_resource_variables():
    with MicroRunner(models.counter()) as runner:
        runner.set_input([2.0])
        runner.run()
        runner.run()
        assert runner.output().tolist() == [4.0]
        runner.reset()
        runner.run()
        assert runner.output().tolist() == [2.0]


def test_allocations_as_data_and_as_text():
    with MicroRunner(models.conv_int8()) as runner:
        found = runner.allocations()
    assert found.head_bytes == 8 * 8 * 3 + 4 * 4 * 4
    assert found.total_bytes == found.head_bytes + found.tail_bytes
    assert (found.categories[0].name, found.categories[0].count) == ("TfLiteEvalTensor data", 4)
    assert f"Arena allocation total {found.total_bytes} bytes\n" in str(found)


def test_a_small_arena_is_an_error_and_not_a_crash_of_ours():
    with pytest.raises(RunError, match="arena is too small"):
        MicroRunner("sample:dscnn", "12KiB")
    with pytest.raises(UsageError, match="an arena must have"):
        MicroRunner("sample:dscnn", 2**31)


def test_an_unknown_registerer_is_named():
    with pytest.raises(RunError, match="NoSuchRegisterer"):
        MicroRunner(models.dense(), registerers=["NoSuchRegisterer"])


def test_a_profiler_hears_of_every_op_after_each_run():
    events = []
    with MicroRunner(models.dense(layers=2), profiler=events.append) as runner:
        runner.run()
        runner.set_random_input(1)
        runner.run()
    expected = [(0, "FULLY_CONNECTED"), (1, "FULLY_CONNECTED")]
    assert [(event.index, event.name) for event in events] == expected * 2
    assert all(event.duration_ns >= 0 for event in events)


def test_a_backend_with_a_profiler_of_its_own_is_asked_instead(monkeypatch):
    monkeypatch.setitem(BACKENDS, MICRO.name, replace(MICRO, has_native_profiler=True))
    monkeypatch.setattr(LoadedModel, "profile", lambda _: (100, np.array([30, 60])))
    events = []
    with MicroRunner(models.dense(layers=2), profiler=events.append) as runner:
        assert runner.run() == 100
    assert events == [(0, "FULLY_CONNECTED", 30), (1, "FULLY_CONNECTED", 60)]
