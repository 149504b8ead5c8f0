import pytest
from support import codes, needs_micro

import litegauge
from litegauge.session.board import link

pytestmark = needs_micro


def test_a_port_alone_sweeps_the_board(port):
    result = litegauge.kernels(op="fully_connected", type="int8", port=port)
    (counts,) = result.kernels
    assert (counts.backend, counts.compared, result.exit_code) == (f"board at {port}", 5, 0)
    assert result.runtime_host.board.ram_bytes > 0


def test_a_hostile_line_makes_no_finding(hostile):
    result = litegauge.kernels(op="add", type="int8", base="micro", port=hostile.port)
    assert (result.kernels[0].identical, result.findings) == (5, [])


def test_the_sweep_goes_on_after_a_fault_and_a_missing_op(rig, cli):
    board = rig(faulty_op="ABS", lacks_ops=("MUL",), wrong_op="FULLY_CONNECTED")
    ops = "abs,mul,fully_connected,neg"
    outcome = cli("kernels", "--op", ops, "--type", "float32", "--cases", 2, "--port", board.port)
    assert outcome.code == 1
    assert "ABS CRASH 2/2 MUL no kernel FULLY_CONNECTED MISMATCH" in outcome.words
    assert "NEG identical" in outcome.words


def test_a_case_that_does_not_fit_is_skipped(rig):
    with pytest.raises(litegauge.RunError, match=r"nothing was compared.*RAM cannot hold"):
        litegauge.kernels(op="conv_2d", type="int8", port=rig(ram_bytes=1024).port)


def test_a_board_that_stays_down_costs_no_finding(rig, monkeypatch):
    board = rig(invoke_seconds=30)
    monkeypatch.setattr(link, "SILENCE_SECONDS", 1.0)
    options = {"type": "float32", "cases": 1, "timeout": 1}
    result = litegauge.kernels(op=["abs", "neg"], port=board.port, **options)
    assert [(each.op, each.fault) for each in result.findings] == [("ABS", "timeout")]
    assert (result.kernels[1].skipped, codes(result)) == (1, ["backend-lost"])
