import os
import signal

import models
import numpy as np
import pytest
from support import needs_linux

from litegauge import RunError
from litegauge.model.entry import select
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession


@needs_linux
def test_a_session_is_replaced_only_once_it_has_died():
    entry = select(models.dense(width=2))
    with RestartingSession(RuntimeConfig("builtin")) as restarting:
        first = restarting.current()
        with pytest.raises(RunError):
            first.load(select(models.custom()))
        assert restarting.current() is first

        os.kill(first.pid, signal.SIGKILL)
        with pytest.raises(RunError) as caught:
            first.load(entry)
        assert caught.value.kind == "crash"

        second = restarting.current()
        ((output,),) = second.load(entry).run([[np.zeros((1, 2), np.float32)]])
        assert output.tolist() == [[0, 0]]
    assert not first.alive and not second.alive
