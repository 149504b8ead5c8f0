import pytest
from micro.measured import dense, depthwise, repeated, uncalled
from micro.networks import M4, M55, planned, single
from models import edited

import litegauge
from litegauge.hardware.struct_sizes import align_up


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
