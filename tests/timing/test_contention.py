import pytest
from support import codes

import litegauge

pytestmark = pytest.mark.usefixtures("networks")


@pytest.mark.parametrize("command", ["bench", "profile"])
def test_a_runtime_that_shared_its_cpu_is_noticed(computer, command):
    computer.cpu_share = 0.6
    result = getattr(litegauge, command)("a.tflite", backend="fake")
    assert codes(result) == ["shared-cpu"]
    assert "a CPU for only 60% of the timed runs" in result.warnings[0].message


def test_a_short_measurement_is_not_judged(computer):
    computer.cpu_share = 0.6
    assert codes(litegauge.bench("a.tflite", backend="fake", runs=100)) == []


@pytest.mark.parametrize("command", ["bench", "profile"])
def test_a_board_shares_no_cpu(board, command):
    result = getattr(litegauge, command)("a.tflite", backend="board", runs=1000)
    assert codes(result) == []
