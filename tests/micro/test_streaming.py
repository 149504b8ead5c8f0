import numpy as np
import pytest
from micro import networks
from support import needs_micro

from litegauge import RunError
from litegauge.backends import MICRO
from litegauge.micro import streaming
from litegauge.model.entry import select
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session

pytestmark = needs_micro


@pytest.fixture
def loaded():
    with open_session(RuntimeConfig(MICRO.name)) as session:
        yield session.load(select(networks.streaming()))


def numbered(number):
    return [np.full((1, 1, 1, 8), number, np.int8)]


def test_each_invoke_gets_its_own_inputs_until_one_gives_an_output(loaded):
    invokes = list(streaming.invoke_until_output(loaded, numbered))
    assert [(each.number, each.inputs[0].max()) for each in invokes] == [(0, 0), (1, 1), (2, 2)]
    assert loaded.cut_short == 2


def test_a_model_that_takes_too_many_invokes_is_an_error(loaded, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_INVOKES", 2)
    with pytest.raises(RunError, match="an op gave no output in 2 invokes"):
        list(streaming.invoke_until_output(loaded, numbered, subject="an op"))
