import pytest
from micro.measured import dense, depthwise, repeated, uncalled
from micro.networks import M4, M55, planned, single
from models import edited

import litegauge
from litegauge.hardware.struct_sizes import align_up
from litegauge.model.builder.builder import Builder


@pytest.mark.parametrize(
    ("build", "target", "measured", "excess", "words"),
    [
        (lambda: repeated("ADD_N", 9, (4,), "int8"), M4, 852, 48, "prepares"),
        (lambda: dense((1, 4), 60, axis=0), M55, 1828, 16, "prepares"),
        (lambda: depthwise((1, 1, 21, 1), (1, 1, 5, 8)), M55, 956, 0, "uninitialised stride"),
    ],
)
def test_a_figure_that_may_be_too_high_says_why(build, target, measured, excess, words):
    fit = litegauge.fit(build(), no_run=True).targets[target]
    assert (fit.min_arena_bytes, fit.exact) == (align_up(measured) + excess, False)
    assert words in fit.reasons[0]


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: single("ABS", (1100, 1024)), "above 8 MiB"),
        (lambda: edited(single("ABS", (2, 5)), 1, shape=(2, 6)), "stored shapes"),
        (lambda: planned(uncalled(), 0, 32, -1, -1, -1), "several subgraphs"),
    ],
)
def test_an_unmeasured_case_is_not_exact(build, words):
    for fit in litegauge.fit(build(), no_run=True).targets.values():
        assert (fit.exact, fit.min_arena_bytes > 0) == (False, True)
        assert words in fit.reasons[0]


def compiled_by_vela():
    """As Vela writes it: the input and the output lie inside the scratch tensor, by its plan."""
    b = Builder()
    commands, weights = b.constant([0] * 64, "uint8"), b.constant([0] * 256, "uint8")
    scratch, x = b.input((4096,), "uint8"), b.input((1, 100), "uint8")
    model = b.build(b.custom("ethos-u", commands, weights, scratch, scratch, x, shape=(1, 4)))
    return planned(model, -1, -1, 0, 128, 0)


def test_the_arena_of_a_vela_model_follows_from_its_scratch_tensor():
    result = litegauge.fit(compiled_by_vela(), no_run=True)
    fit = result.targets[M55]
    # The kernel adds 8 bytes and 4 bytes for each of 6 operands, in two aligned buffers.
    assert (fit.layout.head_bytes, fit.exact) == (4096 + 48 + 32, False)
    assert "Vela" in fit.reasons[0]
    assert [warning.code for warning in result.warnings] == ["vela-arena"]
    assert ([blocker.code for blocker in result.blockers], result.exit_code) == (["custom-op"], 1)


def test_a_public_vela_model(shared):
    fit = litegauge.fit(shared / "models/person_detect_vela.tflite", no_run=True).targets[M55]
    assert (fit.layout.head_bytes, fit.exact) == (74_464 + 48 + 32, False)
