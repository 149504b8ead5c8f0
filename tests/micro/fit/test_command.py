import models
import numpy as np
import pytest
from micro import networks
from micro.networks import M4, M4_CMSIS, M55, TARGETS, noise, planned, single
from support import codes, needs_micro

import litegauge
from litegauge.micro.arena.kernel_table import KERNELS
from litegauge.micro.fit import local_check, supported_types
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit import sentence


def troubled():
    b = Builder()
    x, hybrid = b.input((1, 8)), constants.weights(noise(8, 8), axis=None)
    x = b.fully_connected(b.relu(b.fully_connected(x, hybrid)), hybrid)
    x = b.custom("Mystery", b.custom("FlexErf", b.tile(x, [2, 1])))
    rest = b.floor_mod(b.input((2,), "int32"), [3, 3])
    padded = b.pad(x, b.input((2, 2), "int32"), shape=(2, 8))
    return b.build(padded, rest, b.reshape(b.input((2,), "string"), [1, 2]))


TROUBLES = [
    ("hybrid", [0, 2]),
    ("no-kernel", [3]),
    ("flex", [4]),
    ("custom-op", [5]),
    ("unsupported-type", [6]),
    ("dynamic-shape", [7]),
    ("string", [8]),
]


def blockers(result):
    return [(blocker.code, blocker.operators) for blocker in result.blockers]


def test_every_blocker_is_listed_at_once_without_the_wheel(no_wheel):
    result = litegauge.fit(troubled())
    assert (blockers(result), result.exit_code) == (TROUBLES, 1)
    assert all(b.fix and b.targets == list(TARGETS) and not b.confirmed for b in result.blockers)
    assert "TILE" in result.blockers[1].message
    assert "FlexErf" in result.blockers[2].message
    assert "no-micro-wheel" in codes(result)
    assert (result.targets[M4].min_arena_bytes, result.targets[M4].exact) == (None, False)
    # A kernel that exists is for the resolver, and is no blocker.
    assert "AddRelu" in result.registrations
    assert not any("Tile" in method for method in result.registrations)


@needs_micro
def test_the_wheel_confirms_each_blocker():
    result = litegauge.fit(troubled())
    assert blockers(result) == TROUBLES
    assert all(blocker.confirmed for blocker in result.blockers)
    assert result.host_min_arena_bytes is None


@needs_micro
def test_the_wheel_finds_what_no_table_lists():
    b = Builder()
    x = b.relu(b.input((1, 4), "int8", scale=0.1))
    (blocker,) = litegauge.fit(b.build(b.softmax(x, scale=0.5))).blockers
    assert (blocker.code, blocker.operators, blocker.confirmed) == ("refused", [1], True)


@needs_micro
def test_the_wheel_overrules_a_stale_table(monkeypatch):
    monkeypatch.setitem(supported_types.DATA_TYPES, "ABS", "int8")
    result = litegauge.fit(single("ABS", (4,)))
    assert (blockers(result), codes(result)) == ([], ["newer-kernel"])


@needs_micro
def test_a_kernel_that_only_the_wheel_knows_fails_a_gate(monkeypatch):
    monkeypatch.delitem(KERNELS, ("ABS", False))
    result = litegauge.fit(single("ABS", (4,)), target=M4, max_arena="1MiB")
    assert (blockers(result), result.exit_code) == ([], 1)
    assert sentence(result) == f"The model needs an arena of unknown size on {M4}."


@pytest.mark.parametrize(("dtype", "found"), [("float32", []), ("int8", [("malformed", [0])])])
def test_an_operand_of_the_wrong_rank_is_survived(dtype, found):
    model = single("DEPTHWISE_CONV_2D", (1, 4, 4, 2), dtype, noise(1, 3, 3, 2))
    assert blockers(litegauge.fit(models.edited(model, 0, shape=(32,)), no_run=True)) == found


def test_a_figure_stands_beside_a_blocker():
    model = single("FULLY_CONNECTED", (1, 8), "float32", constants.weights(noise(8, 8), axis=None))
    fit = litegauge.fit(model, no_run=True).targets[M4]
    assert (fit.min_arena_bytes > 0, fit.exact) == (True, False)


def test_a_blocker_stops_only_its_targets():
    model = single("FULLY_CONNECTED", (1, 8), "int16", constants.weights(noise(4, 8)))
    result = litegauge.fit(model, no_run=True)
    assert result.blockers[0].targets == [M4_CMSIS, M55]
    assert sentence(result).startswith(
        f"The model does not run on {M4_CMSIS} or {M55} (1 blocker);"
    )
    assert [litegauge.fit(model, target=t, no_run=True).exit_code for t in TARGETS] == [0, 1, 1]


@pytest.mark.parametrize("no_run", [True, pytest.param(False, marks=needs_micro)])
def test_crashes_of_the_allocator_are_blockers(no_run):
    b = Builder()
    operands = b.input((1, 6)), noise(4, 6), noise(4, 5), None, b.variable((1, 20))
    (blocker,) = litegauge.fit(b.build(b.svdf(*operands)), no_run=no_run).blockers
    assert (blocker.code, blocker.targets, blocker.confirmed) == ("crash", [M4], not no_run)

    b = Builder()
    idle = b.subgraph()
    idle.output(idle.mean(idle.input((2, 2)), [1]))
    (blocker,) = litegauge.fit(b.build(b.relu(b.input((4,)))), no_run=no_run).blockers
    assert (blocker.code, blocker.subgraph, blocker.operators) == ("crash", 1, [0])


@pytest.mark.parametrize(
    ("offsets", "count", "words"),
    [((0, 16, 32), None, "is for 3 tensors"), ((0,), 2, "cut off"), ((0, -16), None, "outside")],
)
def test_a_bad_offline_plan_is_a_blocker(offsets, count, words):
    result = litegauge.fit(planned(single("ABS", (4,)), *offsets, count=count), no_run=True)
    assert blockers(result) == [("offline-plan", [])]
    assert words in result.blockers[0].message


def test_hazards_only_warn():
    for model, code in (
        (single("ABS", (-1, 4)), "dynamic-shape"),
        (planned(single("ABS", (8,)), 0, 16), "plan-overlap"),
        (networks.with_old_codes(models.endless()), "unplanned-subgraph"),
    ):
        result = litegauge.fit(model, no_run=True)
        assert (codes(result), result.exit_code) == ([code], 0)


@needs_micro
def test_the_hosts_minimum_is_proven():
    model = models.conv_int8()
    least = litegauge.fit(model).host_min_arena_bytes
    with litegauge.MicroRunner(model, least) as runner:
        assert runner.run() > 0
    with pytest.raises(litegauge.RunError), litegauge.MicroRunner(model, least - 16) as runner:
        runner.run()


@needs_micro
def test_the_figures_outlast_a_check_that_is_cut_short(monkeypatch):
    result = litegauge.fit(models.endless(), timeout=0.3)
    assert (codes(result), result.exit_code, result.targets[M4].exact) == (["not-run"], 0, True)
    monkeypatch.setattr(local_check, "MAX_SEARCH_OPS", 2)
    result = litegauge.fit(models.dense(layers=3))
    assert (codes(result), result.host_min_arena_bytes) == (["not-searched"], None)


def test_the_layout_accounts_for_every_byte():
    result = litegauge.fit(networks.tangle(0, 12), no_run=True)
    for fit in result.targets.values():
        layout = fit.layout
        assert layout.head_bytes + layout.tail_bytes + layout.spare_bytes == fit.min_arena_bytes
        assert sum(layout.persistent_bytes.values()) == layout.tail_bytes
        assert fit.recommended_arena_bytes >= 1.1 * fit.min_arena_bytes
        taken = np.zeros((len(result.operators), layout.head_bytes), int)
        for b in layout.buffers:
            taken[b.first_op : b.last_op + 1, b.offset_bytes : b.offset_bytes + b.size_bytes] += 1
        assert (taken.max(), taken[:, -1].any()) == (1, True)
        assert taken.sum(axis=1).tolist() == layout.live_bytes
        peak = layout.activation_bytes + layout.scratch_bytes
        assert layout.live_bytes[layout.peak_op] == max(layout.live_bytes) == peak


def test_the_gate_names_the_shortfall(cli, saved):
    path = saved(single("DEPTHWISE_CONV_2D", (1, 6, 6, 5), "int8", noise(1, 3, 3, 5)))
    outcome = cli("fit", path, "--no-run", "--target", M55, "--max-arena", "4KiB")
    assert outcome.code == 1
    assert f"over the budget of 4,096 bytes by 1,264 bytes on {M55}." in outcome.words
    outcome = cli("fit", path, "--no-run", "--target", M55, "--max-arena", "5360")
    assert outcome.code == 0
    assert f"fits in 5,360 bytes, leaving 0 bytes on {M55}." in outcome.words
    assert cli("fit", path, "--no-run", "--max-arena", "4KiB").code == 1
    assert sentence(litegauge.fit(path, no_run=True)) == (
        f"The model needs an arena of 928 bytes on {M4}, 928 on {M4_CMSIS} and 5,360 on {M55}."
    )


def test_the_command_explains_and_saves(cli, saved, tmp_path):
    path = saved(models.counter())
    outcome = cli("fit", path, "--no-run", "--save", tmp_path / "fit.json")
    for words in ("resource variables 1", "alive at the peak", "by op", "GCC 12.2.1", "ESP32"):
        assert words in outcome.words
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert litegauge.load(tmp_path / "fit.json") == litegauge.fit(path, no_run=True)
    outcome = cli("fit", saved(troubled()), "--no-run")
    assert (outcome.code, "does not run on any target (7 blockers)" in outcome.words) == (1, True)


@pytest.mark.parametrize("options", [("--target", "cortex-m7"), ("--max-arena", "64KB")])
def test_bad_options_are_refused(cli, options):
    outcome = cli("fit", "sample:dscnn", *options)
    assert (outcome.code, outcome.out, options[1] in outcome.err) == (2, "", True)


def test_a_subgraph_that_calls_itself_is_refused():
    b = Builder()
    b.call_once(init_subgraph_index=0)
    with pytest.raises(litegauge.UsageError, match="calls itself"):
        litegauge.fit(b.build(b.input((1,))), no_run=True)


@pytest.mark.parametrize(
    ("name", "code", "operators", "words"),
    [
        ("kws_ref_model_float32.tflite", "hybrid", [0, 2, 4, 6, 8], "CONV_2D"),
        ("simple_tile_op.tflite", "no-kernel", [0], "TILE"),
        ("multi_add_flex.bin", "flex", [0, 1, 2], "FlexAddV2"),
    ],
)
def test_blockers_of_public_models(shared, name, code, operators, words):
    result = litegauge.fit(shared / "models" / name)
    assert blockers(result) == [(code, operators)]
    assert words in result.blockers[0].message
