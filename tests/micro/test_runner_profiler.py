from unittest.mock import Mock

import models
import numpy as np
import pytest
from support import needs_micro

from litegauge import MicroRunner, RunError
from litegauge.session.slice_timing import SliceTimer
from litegauge.testing import Builder


def lopsided():
    """Op 1 does a hundred times the work of any other."""
    b = Builder()
    x = b.fully_connected(b.input((64, 2), name="x"), np.ones((256, 2)))
    return b.build(b.fully_connected(b.fully_connected(x, np.ones((256, 256))), np.ones((2, 256))))


@needs_micro
def test_the_runner_tells_its_profiler_of_each_op():
    events = []
    with MicroRunner(lopsided(), profiler=events.append) as runner:
        for seed in range(5):
            runner.set_random_input(seed)
            runner.run()
    assert [event[:2] for event in events] == [(i, "FULLY_CONNECTED") for i in range(3)] * 5
    assert np.argmax(np.min(np.reshape([e.duration_ns for e in events], (5, 3)), axis=0)) == 1


@needs_micro
def test_profiling_leaves_the_runners_state_alone():
    with MicroRunner(models.counter(), profiler=lambda event: None) as runner:
        runner.set_input(np.ones(1, np.float32))
        runner.run()
        runner.run()
        assert runner.output() == 2


@needs_micro
def test_the_slices_follow_inputs_that_were_set_before_a_failed_run(monkeypatch):
    given = []
    monkeypatch.setattr(SliceTimer, "set_inputs", lambda _, inputs: given.append(inputs[0].item()))
    with MicroRunner(models.counter(), profiler=lambda event: None) as runner:
        runner.run()
        runner.set_input(np.float32([7]))
        with monkeypatch.context() as patch:
            patch.setattr(runner._loaded, "time", Mock(side_effect=RunError("it failed")))
            with pytest.raises(RunError):
                runner.run()
        runner.run()
        runner.run()
    assert given == [7]
