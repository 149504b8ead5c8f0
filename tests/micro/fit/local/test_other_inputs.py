import models
import numpy as np
import pytest
from micro.networks import M4, blockers
from support import codes, needs_micro

import litegauge
from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit.analysis import analyze, micro_config
from litegauge.micro.fit.local import other_inputs
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit_verdict import sentence

pytestmark = needs_micro


def spins_unless(value):
    """A loop that ends at once if its input has this value, and otherwise never."""
    b = Builder()
    cond, body = b.subgraph(), b.subgraph()
    cond.output(cond.not_equal(cond.input((1,)), [value]))
    body.output(body.input((1,)) + 0.0)
    return b.build(b.while_(b.input((1,)), cond_subgraph_index=cond, body_subgraph_index=body))


def test_a_model_that_fails_on_all_inputs_is_blocked(tmp_path):
    b = Builder()
    branch = b.subgraph()
    branch.output(branch.abs(branch.input((4,))))
    operands = b.input((1,), "bool"), b.input((4,))
    model = b.build(b.if_(*operands, then_subgraph_index=branch, else_subgraph_index=branch))
    model = models.edited(model, model.graph.subgraphs[0].outputs[0], type="int64")
    result = litegauge.fit(model, max_arena="64KiB")
    assert (blockers(result), result.exit_code) == ([("refused", [])], 1)
    assert "other inputs did not make it run" in result.blockers[0].message
    assert litegauge.shrink(model, output=tmp_path / "small.tflite").exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_never_ends_is_blocked(monkeypatch):
    monkeypatch.setattr(other_inputs, "_MAX_TIMEOUTS", 1)
    result = litegauge.fit(models.endless(), timeout=0.3, max_arena="64KiB")
    assert (blockers(result), result.targets[M4].exact) == ([("timeout", [])], True)
    assert sentence(result) == "The model does not run on any target (1 blocker)."


def test_a_model_that_other_inputs_make_run_passes_with_a_warning():
    result = litegauge.fit(spins_unless(1.0), timeout=1)
    assert (codes(result), result.exit_code) == (["not-run"], 0)
    assert "does run on inputs that are all 1" in result.warnings[0].message
    assert result.host_min_arena_bytes


def test_the_users_own_inputs_are_tried_first():
    options = {"inputs": [np.float32([7])]}
    analysis = analyze(spins_unless(7.0), DEFAULT_TARGETS, micro_config(1), options=options)
    assert (analysis.blockers, analysis.runs_locally) == ([], True)
    assert "does run on your inputs" in analysis.warnings[0].message


@pytest.mark.parametrize("command", [litegauge.export, litegauge.shrink])
def test_export_and_shrink_take_a_model_that_runs_on_the_given_inputs(command, tmp_path):
    result = command(spins_unless(7.0), tmp_path / "out", inputs=[np.float32([7])], timeout=1)
    assert (result.blockers, result.exit_code) == ([], 0)
