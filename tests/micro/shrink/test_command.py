import models
import numpy as np
import pytest
from micro import networks
from micro.networks import M4, M55, TARGETS, layers, planned, stateful_loop, wasteful
from support import HAS_MICRO, codes, needs_micro

import litegauge
from litegauge import Model
from litegauge.micro.arena.offline_plan import METADATA_KEY, with_plan
from litegauge.micro.shrink import passes
from litegauge.model.builder.builder import Builder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "small.tflite"


def arenas(model):
    fits = litegauge.fit(model, no_run=True).targets
    return {name: fit.min_arena_bytes for name, fit in fits.items()}


def test_a_plan_reaches_the_bound_and_fit_agrees(cli, saved, out, tmp_path):
    outcome = cli("shrink", saved(wasteful()), "-o", out, "--save", tmp_path / "result.json")
    result = litegauge.load(tmp_path / "result.json")
    assert (outcome.code, result.changed, result.identical) == (0, True, HAS_MICRO or None)
    for saving in result.targets.values():
        heads = saving.head_before_bytes, saving.head_after_bytes, saving.head_bound_bytes
        assert heads == (896, 640, 640)
        assert (
            saving.arena_after_bytes == saving.arena_bound_bytes == saving.arena_before_bytes - 256
        )
    assert arenas(out) == {name: each.arena_after_bytes for name, each in result.targets.items()}
    assert result.written.sha256 == Model(out).sha256
    largest = max(each.arena_after_bytes for each in result.targets.values())
    assert f"whose arena is {largest:,} bytes" in outcome.words
    assert f"instead of {largest + 256:,}." in outcome.words


@needs_micro
def test_the_real_runtimes_take_the_plan(out):
    litegauge.shrink(wasteful(), out)
    with litegauge.MicroRunner(out) as runner:
        assert runner.allocations().head_bytes == 640
    before, after = (litegauge.run(model).arrays for model in (wasteful(), out))
    np.testing.assert_equal(before, after)


def test_it_works_without_the_package(no_wheel, out):
    result = litegauge.shrink(wasteful(), out)
    assert (result.changed, result.identical, result.cases) == (True, None, 0)
    assert codes(result) == ["no-micro-wheel"]


def test_with_nothing_to_gain_it_says_so_and_copies(cli, saved, out):
    path = saved(with_plan(wasteful(), {(0, 0): 0, (0, 3): 384, (0, 6): 0, (0, 9): 256}))
    outcome = cli("shrink", path, "-o", out)
    assert (outcome.code, out.read_bytes()) == (0, path.read_bytes())
    assert "Nothing to gain: the arena is at its lower bound, so" in outcome.words


def test_a_lower_head_that_saves_no_arena_is_no_gain(out):
    b = Builder()
    model = b.build(layers(b, b.input((1, 12)), (8, 8, 12)))
    result = litegauge.shrink(model, out)
    assert result.targets[M4].head_bound_bytes < result.targets[M4].head_before_bytes
    assert (result.changed, out.read_bytes()) == (False, bytes(model))


@pytest.mark.parametrize(("seed", "target"), [(0, None), (3, None), (16, M55)])
def test_no_target_gets_worse_for_its_scratch_buffers(seed, target, out):
    model = networks.tangle(seed)
    result = litegauge.shrink(model, out, target=target)
    before, after = arenas(model), arenas(out)
    assert list(result.targets) == ([target] if target else list(TARGETS))
    assert (result.changed, result.identical) == (True, HAS_MICRO or None)
    for name, saving in result.targets.items():
        assert saving.arena_bound_bytes == saving.arena_after_bytes == after[name] <= before[name]
    assert litegauge.fit(out, no_run=True).warnings == []


@needs_micro
@pytest.mark.parametrize("build", [stateful_loop, networks.streaming])
def test_state_and_control_flow_survive(build, out):
    model = build()
    loose = with_plan(model, {(0, 0): 4096})
    result = litegauge.shrink(loose, out)
    assert (result.changed, result.identical) == (True, True)
    assert result.targets[M4].arena_after_bytes <= arenas(model)[M4]
    assert litegauge.fit(out, no_run=True).blockers == []


def test_a_plan_for_one_target_warns_of_those_that_it_harms(out):
    model = networks.tangle(2, 6)
    result = litegauge.shrink(model, out, target=M55)
    assert codes(result)[-1] == "other-targets"
    assert f"is for {M55}, and makes the arena of {M4} larger." in result.warnings[-1].message
    assert arenas(out)[M4] > arenas(model)[M4]


def test_a_broken_plan_is_replaced(out):
    result = litegauge.shrink(planned(wasteful(), 0, 0), out)
    assert (result.changed, result.warnings[0].code) == (True, "plan-replaced")
    assert [name for name, _ in Model(out).graph.metadata] == [METADATA_KEY]
    assert litegauge.fit(out, no_run=True).targets[M4].layout.head_bytes == 640


@needs_micro
def test_a_plan_that_changes_the_outputs_is_not_written(cli, saved, out, monkeypatch):
    monkeypatch.setattr(passes, "best_plan", lambda *_, **__: {(0, 0): 0, (0, 3): 0})
    outcome = cli("shrink", saved(wasteful()), "-o", out)
    assert (outcome.code, out.exists()) == (1, False)
    assert "the outputs change with the plan" in outcome.words


def test_a_blocked_model_is_not_written(cli, saved, out):
    outcome = cli("shrink", saved(models.custom()), "-o", out)
    assert (outcome.code, out.exists(), "Mystery" in outcome.out) == (1, False, True)


def test_the_model_is_never_overwritten(cli, saved):
    path = saved(wasteful())
    assert (cli("shrink", path, "-o", path).code, path.read_bytes()) == (2, bytes(wasteful()))


def test_visual_wake_words(shared, out):
    result = litegauge.shrink(shared / "models/vww_96_int8.tflite", out)
    heads = {(each.head_before_bytes, each.head_after_bytes) for each in result.targets.values()}
    assert (heads, result.identical) == ({(73_728, 55_296)}, HAS_MICRO or None)
