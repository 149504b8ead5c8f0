import models
import pytest
from micro.networks import (
    M4,
    M4_CMSIS,
    M55,
    TARGETS,
    TROUBLES,
    blockers,
    noise,
    planned,
    single,
    troubled,
)
from support import codes, needs_micro

import litegauge
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit_verdict import sentence


def test_every_blocker_is_listed_at_once_without_the_package(no_wheel):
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


@pytest.mark.parametrize(("dtype", "found"), [("float32", []), ("int8", [("malformed", [0])])])
def test_an_operand_of_the_wrong_rank_is_survived(dtype, found):
    model = single("DEPTHWISE_CONV_2D", (1, 4, 4, 2), dtype, noise(1, 3, 3, 2))
    assert blockers(litegauge.fit(models.edited(model, 0, shape=(32,)), no_run=True)) == found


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


def test_a_malformed_op_is_told_what_it_lacks():
    b = Builder()
    model = b.build(b.custom("SignalRfft", b.input((8,)), options={"other": 1}))
    (blocker,) = litegauge.fit(model, no_run=True).blockers
    assert blocker.message == "op 0 (SignalRfft): its option 'fft_length' is missing or unreadable"
