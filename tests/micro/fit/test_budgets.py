import models
import numpy as np
import pytest

import litegauge
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit_verdict import sentence

CMSIS = "cortex-m4-cmsis"


def fit(model="sample:dscnn", **options):
    """The result, and the figures of the target that it judges."""
    result = litegauge.fit(model, no_run=True, **options)
    return result, result.targets[result.judged[0]]


def relu(elements):
    b = Builder()
    return b.build(b.relu(b.input((1, elements), "int8", scale=0.1)))


def with_floor():
    """FLOOR is in neither table."""
    b = Builder()
    return b.build(b.floor(b.fully_connected(b.input((1, 64)), np.ones((64, 64)))))


def test_person_detect_on_a_nano_33(cli, shared):
    outcome = cli("fit", shared / "models/person_detect.tflite", "--board", "nano33ble")
    opening = " ".join(" ".join(outcome.out.splitlines()[:14]).split())
    assert outcome.code == 0
    for words in (
        "Fits: on nano33ble",
        "82,320 bytes of 262,144, leaving at most 179,824 for the application",
        "about 390,978 bytes of 983,040",
        "estimated at 641 ms (449 ms to 962 ms), or 1.6 runs a second",
        "1.2 times as fast with kernels at -O2",
    ):
        assert words in opening
    assert "cortex-m55" not in outcome.out


def test_the_latency_is_the_cycles_times_the_cores_factor():
    result, figures = fit(target="cortex-m7", clock="400MHz")
    assert result.board is None
    assert figures.latency_ns == pytest.approx(figures.cycles * 0.6 / 0.4)
    assert figures.latency_low_ns == pytest.approx(0.7 * figures.latency_ns)
    assert figures.latency_high_ns == pytest.approx(1.5 * figures.latency_ns)
    assert "two timings" in figures.estimate.evidence
    _, on_m4 = fit(target=CMSIS, clock=400e6)
    assert on_m4.cycles == figures.cycles
    assert on_m4.latency_ns == pytest.approx(figures.cycles * 1.25 / 0.4)


def test_without_a_clock_there_are_cycles_but_no_latency(cli):
    result = cli("fit", "sample:dscnn", "--no-run", "--json").json
    assert list(result["targets"]) == ["cortex-m4", CMSIS, "cortex-m55-cmsis"]
    assert result["board"] is None
    for figures in result["targets"].values():
        assert figures["cycles"] > 0
        assert (figures["latency_ns"], figures["gates"]) == (None, {})
    assert result["targets"]["cortex-m55-cmsis"]["code_bytes"] is None


def test_the_build_picks_the_column_and_a_faster_one_is_named():
    _, checked = fit(target="cortex-m4")
    _, release = fit(target="cortex-m4", build="release")
    assert checked.cycles > 2.5 * release.cycles
    assert checked.code_bytes > release.code_bytes
    assert "with assertions off" in checked.estimate.notes[0]
    assert "assertions off" not in release.estimate.notes[0]
    assert fit(board="nano33ble")[1].cycles > fit(board="nrf52840-dk")[1].cycles


@pytest.mark.parametrize(
    ("options", "has_cycles", "reason"),
    [
        ({"board": "esp32-cam"}, False, "Measure it on the board"),
        ({"board": "pico2", "target": "rv32"}, False, "no cycle table for rv32"),
        ({"board": "pico", "build": "size"}, False, "no size build"),
        ({"board": "bluepill"}, True, "No timing of a Cortex-M3"),
        ({"board": "pico", "target": "cortex-m4"}, True, "No timing of a Cortex-M0+"),
    ],
)
def test_what_is_unmeasured_gets_no_latency_and_passes_no_gate(options, has_cycles, reason):
    result, figures = fit(models.dense(), max_latency="100s", **options)
    assert (figures.cycles is not None, figures.latency_ns) == (has_cycles, None)
    assert reason in figures.estimate.notes[0]
    assert (figures.gates["latency"], result.exit_code) == ("undecided", 1)


@pytest.mark.parametrize(
    ("factor", "gate", "start"),
    [(0.69, "failed", "Too slow"), (1.2, "undecided", "Undecided"), (1.51, "passed", "Fits")],
)
def test_the_latency_gate_judges_the_whole_range(factor, gate, start):
    seconds = fit(board="pico")[1].latency_ns / 1e9
    result, figures = fit(board="pico", max_latency=seconds * factor)
    assert (figures.gates["latency"], result.exit_code) == (gate, int(gate != "passed"))
    assert sentence(result).startswith(start)


def test_a_small_model_needs_twice_its_estimate_to_pass():
    _, figures = fit(models.dense(), board="nrf52840-dk")
    assert "up to twice the estimate" in figures.estimate.notes[-1]
    for factor, gate in ((1.9, "undecided"), (2.1, "passed")):
        seconds = factor * figures.latency_ns / 1e9
        assert (
            fit(models.dense(), board="nrf52840-dk", max_latency=seconds)[1].gates["latency"]
            == gate
        )


def test_an_op_without_rows_is_named_and_makes_lower_bounds(cli, saved):
    result, figures = fit(with_floor(), board="nrf52840-dk", max_latency="1s", max_flash="1MiB")
    assert figures.estimate.unestimated_operators == (1,)
    assert (figures.code_bytes, figures.unmeasured_code) == (None, ("FLOOR",))
    assert figures.gates == {"arena": "passed", "flash": "undecided", "latency": "undecided"}
    assert result.exit_code == 1
    _, figures = fit(with_floor(), board="nrf52840-dk", max_latency="1us", max_flash=20_000)
    assert figures.gates == {"arena": "passed", "flash": "failed", "latency": "failed"}
    words = cli("fit", saved(with_floor()), "--no-run", "--board", "nrf52840-dk").words
    assert "lower bound: the cycle table has nothing for op 1 (FLOOR)" in words
    assert "the code of FLOOR is unmeasured" in words


def test_a_convolution_over_a_batch_passes_no_latency_gate():
    b = Builder()
    model = b.build(b.conv_2d(b.input((2, 4, 4, 1)), np.ones((1, 1, 1, 1))))
    _, figures = fit(model, board="pico", max_latency="100s")
    assert figures.estimate.extrapolated_operators == (0,)
    assert figures.gates["latency"] == "undecided"


def test_the_flash_gate_counts_model_and_code():
    result, figures = fit(target=CMSIS)
    assert figures.flash_bytes == result.model.size_bytes + figures.code_bytes
    assert fit(target=CMSIS, max_flash=figures.flash_bytes)[0].exit_code == 0
    over, _ = fit(target=CMSIS, max_flash=figures.flash_bytes - 1)
    assert over.exit_code == 1
    assert f"over the budget of {figures.flash_bytes - 1:,} bytes of flash" in sentence(over)


def test_unmeasured_code_passes_only_a_boards_ample_flash():
    assert fit(board="esp32-devkit")[1].gates["flash"] == "passed"
    assert fit(board="esp32-devkit", max_flash="4MiB")[1].gates["flash"] == "undecided"
    result, figures = fit(models.dense(), board="bluepill")
    assert figures.gates == {"arena": "passed", "flash": "undecided"}
    assert sentence(result).startswith("Undecided")


def test_a_board_of_unknown_flash_says_so():
    result, figures = fit(board="grove-vision-ai-v2")
    assert figures.gates == {"arena": "passed"}
    assert "its flash is unknown" in sentence(result)


def test_an_arena_that_only_psram_holds_passes_only_if_that_is_allowed():
    model = relu(100_000)
    result, _ = fit(model, board="esp32-cam")
    assert (result.exit_code, "only PSRAM would hold" in sentence(result)) == (1, True)
    assert "PSRAM" not in sentence(fit(model, board="esp32-devkit")[0])
    allowed, _ = fit(model, board="esp32-cam", max_arena="4MiB")
    assert (allowed.exit_code, "not within the internal RAM" in sentence(allowed)) == (0, True)


def test_tiling_is_suggested_only_where_it_may_meet_the_budget(cli):
    arena = fit("sample:mobilenet", target=CMSIS)[1].min_arena_bytes
    flags = ("--target", CMSIS, "--max-arena", arena - 16)
    outcome = cli("fit", "sample:mobilenet", "--no-run", *flags)
    assert f"--tile --target {CMSIS} --max-arena {arena - 16}" in outcome.words
    assert not fit("sample:mobilenet", target=CMSIS, max_arena=arena)[1].tiling_may_fit
    assert not fit("sample:mobilenet", target=CMSIS, max_arena=1000)[1].tiling_may_fit
    assert not fit(models.dense(), target=CMSIS, max_arena=100)[1].tiling_may_fit


def test_a_latency_gate_needs_a_clock_and_a_unit(cli):
    assert "needs a clock" in cli("fit", "sample:dscnn", "--max-latency", "1s").err
    assert cli("fit", "sample:dscnn", "--board", "pico", "--max-latency", "100").code == 2


def test_an_esp_target_names_its_library_and_saves(cli, tmp_path):
    path = tmp_path / "fit.json"
    outcome = cli("fit", "sample:dscnn", "--no-run", "--board", "xiao-esp32s3", "--save", path)
    assert "ESP-NN 1.2.3. A later ESP-NN may need more RAM" in outcome.words
    assert litegauge.load(path) == fit(board="xiao-esp32s3")[0]


def test_variables_can_be_outside_the_arena(tmp_path):
    inside = fit(models.counter(), board="esp32-cam")[1].min_arena_bytes
    outside = fit(models.counter(), board="esp32-cam", external_variables=True)[1].min_arena_bytes
    assert outside < inside
    exported = litegauge.export(
        models.counter(), tmp_path, board="esp32-cam", external_variables=True
    )
    assert (exported.target, exported.min_arena_bytes) == ("esp32", outside)


def test_export_warns_of_a_board_that_is_too_small(tmp_path):
    result = litegauge.export(relu(20_000), tmp_path, board="bluepill")
    assert "over-board" in [warning.code for warning in result.warnings]


def test_a_report_answers_for_the_board(tmp_path):
    result = litegauge.report(models.dense(), tmp_path / "r.html", board="pico", backend="builtin")
    assert result.answers[2].sentence.startswith("Fits: on pico")
    assert "runs a second" in (tmp_path / "r.html").read_text("utf-8")
