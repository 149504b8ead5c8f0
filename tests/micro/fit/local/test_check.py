from types import SimpleNamespace

import models
from micro.networks import (
    M4,
    TROUBLES,
    blockers,
    single,
    troubled,
)
from support import codes, needs_micro

import litegauge
from litegauge import Model
from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS
from litegauge.micro.fit import analysis, supported_types
from litegauge.micro.fit.local import check
from litegauge.micro.fit.local.op_check import OpChecker
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit_verdict import sentence


@needs_micro
def test_the_package_confirms_each_blocker():
    result = litegauge.fit(troubled())
    assert blockers(result) == TROUBLES
    assert all(blocker.confirmed for blocker in result.blockers)
    assert result.host_min_arena_bytes is None


@needs_micro
def test_the_package_finds_what_no_table_lists():
    b = Builder()
    x = b.relu(b.input((1, 4), "int8", scale=0.1))
    (blocker,) = litegauge.fit(b.build(b.softmax(x, scale=0.5))).blockers
    assert (blocker.code, blocker.operators, blocker.confirmed) == ("refused", [1], True)


@needs_micro
def test_the_package_overrules_a_stale_table(monkeypatch):
    monkeypatch.setitem(supported_types.DATA_TYPES, "ABS", ("int8",))
    result = litegauge.fit(single("ABS", (4,)))
    assert (blockers(result), codes(result)) == ([], ["newer-kernel"])


@needs_micro
def test_a_kernel_that_only_the_package_knows_fails_a_gate(monkeypatch):
    monkeypatch.delitem(BUILTIN_KERNELS, "ABS")
    result = litegauge.fit(single("ABS", (4,)), target=M4, max_arena="1MiB")
    assert (blockers(result), result.exit_code) == ([], 1)
    assert sentence(result) == f"The model needs an arena of unknown size on {M4}."


@needs_micro
def test_the_figures_outlast_a_search_that_is_left_out(monkeypatch):
    monkeypatch.setattr(check, "MAX_SEARCH_OPS", 2)
    result = litegauge.fit(models.dense(layers=3))
    assert (codes(result), result.host_min_arena_bytes) == (["not-searched"], None)


@needs_micro
def test_an_op_after_an_open_reshape_is_tried_with_the_resolved_shape():
    b = Builder()
    x = b.reshape(b.input((1, 12), "int8", scale=0.1), [-1, 4])
    model = models.edited(b.build(b.softmax(x, scale=0.5)), 2, shape=(-1, 4))
    (blocker,) = litegauge.fit(model).blockers
    assert (blocker.code, blocker.operators, blocker.confirmed) == ("refused", [1], True)

    allocator = Allocator(model.graph, DEFAULT_TARGETS)
    tried = []
    prober = SimpleNamespace(failure=lambda entry, inputs: tried.append((entry, inputs)))
    OpChecker(prober, model, allocator, 60).verdicts(allocator.ops[1:], blocked=())
    ((entry, (values,)),) = tried
    written = Model(bytes(entry.model)).graph.subgraphs[0]
    assert values.shape == written.tensors[written.inputs[0]].shape == (3, 4)


def test_a_model_that_is_too_large_is_not_run(monkeypatch):
    monkeypatch.setattr(analysis, "MAX_RUN_BYTES", 2048)
    result = litegauge.fit(single("ABS", (1024,)))
    assert (codes(result), result.exit_code) == (["not-run"], 0)
    assert "takes 4.00 KiB" in result.warnings[0].message
