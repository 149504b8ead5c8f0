import models
import numpy as np
import pytest

import litegauge
from litegauge.model.builder.builder import Builder


def with_floor(layers):
    """FLOOR is not in the cycle table."""
    b = Builder()
    x = b.input((1, 8))
    for _ in range(layers):
        x = b.fully_connected(x, np.ones((8, 8)))
    return b.build(b.floor(x))


def test_a_profile_shares_out_what_fit_estimates(cli):
    figures = litegauge.fit("sample:dscnn", board="pico", no_run=True).targets[
        "cortex-m0plus-cmsis"
    ]
    result = litegauge.profile("sample:dscnn", board="pico")
    assert sum(op.cycles for op in result.operators) == figures.cycles
    assert sum(op.median_ns for op in result.operators) == pytest.approx(figures.latency_ns)
    assert result.total_ns == figures.latency_ns
    assert sum(op.share for op in result.operators) == pytest.approx(1)
    assert (
        "an estimate, not a measurement" in cli("profile", "sample:dscnn", "--board", "pico").words
    )


def test_a_profile_without_a_clock_shows_cycles_and_names_what_it_lacks(cli, saved, tmp_path):
    path = tmp_path / "profile.json"
    outcome = cli("profile", saved(with_floor(1)), "--target", "cortex-m4", "--save", path)
    result = litegauge.load(path)
    first, second = result.operators
    assert (result.total_ns, first.median_ns, second.cycles) == (None, None, None)
    assert f"FULLY_CONNECTED {first.cycles:,} 100.0%" in outcome.words
    assert "lower bound" in outcome.err
    litegauge.report(path, tmp_path / "page.html")
    assert "Cycles by op" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("profile", "--board", "esp32-cam"), "Measure it on the board"),
        (("profile", "--board", "pico", "--runs", "5"), "--runs has no effect"),
        (("profile", "--clock", "64MHz"), "need --board or --target"),
        (("compare", "--board", "pico", "--backend", "micro"), "--backend has no effect"),
        (("compare", "--target", "cortex-m4"), "needs its clock"),
        (("compare", "--board", "bluepill"), "No timing of a Cortex-M3"),
    ],
)
def test_what_cannot_be_estimated_is_refused(cli, arguments, cause):
    outcome = cli(*arguments, "sample:dscnn")
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in " ".join(outcome.err.split())


def test_compare_estimates_the_change_and_attributes_it(cli, saved):
    a = saved(models.dense(layers=2), "a.tflite")
    b = saved(models.dense(layers=3), "b.tflite")
    result = litegauge.compare(a, b, board="nano33ble", fail_if_slower="10%")
    assert result.ratio == pytest.approx(1.5)
    assert 1 < result.ratio_low < 1.5 < result.ratio_high
    assert (result.verdict, result.confidence, result.exit_code) == ("slower", None, 1)
    changes = sum(op.change_ns for op in result.operators)
    assert changes == pytest.approx(result.b.median_ns - result.a.median_ns)
    assert cli("compare", a, b, "--board", "nano33ble").out.startswith("Estimate. Slower")
    assert litegauge.compare(a, board="nano33ble").verdict == "same"


def test_equal_estimates_of_unlike_ops_are_not_called_the_same():
    def one_op(name, elements):
        b = Builder()
        return b.build(getattr(b, name)(b.input((1, elements))))

    def cycles(model):
        return litegauge.profile(model, board="pico").estimate.cycles

    tanh = one_op("tanh", 1000)
    relu = one_op("relu", round(1000 * cycles(tanh) / cycles(one_op("relu", 1000))))
    result = litegauge.compare(tanh, relu, board="pico")
    assert result.ratio == pytest.approx(1, abs=0.02)
    assert result.verdict == "inconclusive"


def test_two_boards_are_compared_with_both_ranges():
    result = litegauge.compare("sample:dscnn", board=["nrf52840-dk", "blackpill-f411"])
    assert result.ratio == pytest.approx(0.64)
    assert result.ratio_high == pytest.approx(0.64 * 1.5 / 0.7)


def test_a_partial_estimate_settles_nothing():
    for layers in (1, 3):
        result = litegauge.compare(
            with_floor(2), with_floor(layers), board="pico", fail_if_slower="2%"
        )
        assert (result.verdict, result.gate) == ("inconclusive", "undecided")
