import pytest
from micro.networks import clamped, single, stateful_loop, streaming, tangle
from models import edited
from support import needs_micro

from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit import analysis
from litegauge.micro.fit.local import agreement

pytestmark = needs_micro


def analyzed(model):
    return analysis.analyze(model, DEFAULT_TARGETS, analysis.micro_config(None))


def open_reshape():
    return edited(single("RESHAPE", (1, 12), "float32", [-1, 4]), 2, shape=(-1, 4))


def test_the_run_finds_a_fault_that_no_rule_knows_and_blames_only_its_op(monkeypatch):
    monkeypatch.setattr(analysis, "known_faults", lambda ops: [])
    found = analyzed(clamped(6 / 255, -128))
    (warning,) = found.warnings
    assert (found.differing_ops, warning.code) == ((1,), "kernel-mismatch")
    assert "op 1 (RELU6)" in warning.message
    assert "with 1 step allowed" in warning.message


@pytest.mark.parametrize("build", [lambda: tangle(0), stateful_loop, open_reshape])
def test_a_healthy_model_agrees(build):
    found = analyzed(build())
    assert (found.differing_ops, found.warnings, found.notes) == ((), [], [])


def test_an_op_that_litert_lacks_is_named_and_the_rest_is_compared():
    found = analyzed(streaming())
    assert (found.differing_ops, found.warnings) == ((), [])
    assert found.notes[-1].message.startswith("The outputs of op 0 (CIRCULAR_BUFFER) were not")


def test_an_op_that_litert_gets_wrong_is_not_blamed_on_micro():
    found = analyzed(single("RSQRT", (64,), "int16"))
    assert (found.differing_ops, found.warnings) == ((), [])
    assert [note.code for note in found.notes] == ["not-compared"]


def test_the_ops_past_the_limit_are_named(monkeypatch):
    monkeypatch.setattr(agreement, "MAX_UNLIKE_OPS", 2)
    (note,) = analyzed(clamped(0.1, 0)).notes
    assert note.code == "not-compared"
    assert note.message.startswith("The outputs of op 2 (RESHAPE) were not")
