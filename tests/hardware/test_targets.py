"""A new target changes nothing for a user who does not name it."""

from dataclasses import replace
from pathlib import Path

import pytest
from micro import networks
from micro.networks import M55, noise, single, wasteful
from support import codes

import litegauge
from litegauge.hardware.struct_sizes import ARM_EABI
from litegauge.hardware.targets import CMSIS_NN_HELIUM, DEFAULT_TARGETS, TARGETS, Target
from litegauge.model.builder import constants

# Its tensor records are so large that it needs more arena than any default target.
ROOMY = Target(
    "roomy",
    replace(ARM_EABI, sizes={**ARM_EABI.sizes, "TfLiteEvalTensor": 1024}),
    CMSIS_NN_HELIUM,
    "",
)


@pytest.fixture
def add_target(monkeypatch):
    return lambda: monkeypatch.setitem(TARGETS, ROOMY.name, ROOMY)


def refused_by_cmsis_nn():
    return single("FULLY_CONNECTED", (1, 8), "int16", constants.weights(noise(4, 8)))


def test_the_default_targets_are_the_released_three():
    assert tuple(target.name for target in DEFAULT_TARGETS) == networks.TARGETS


@pytest.mark.parametrize("build", [wasteful, refused_by_cmsis_nn])
def test_a_fourth_target_changes_no_result_and_no_file(build, add_target, tmp_path):
    model = build()

    def outcome():
        results = [
            litegauge.fit(model, max_arena="4KiB", no_run=True),
            litegauge.shrink(model, tmp_path / "small.tflite"),
            litegauge.export(model, tmp_path),
        ]
        written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        return results, [result.exit_code for result in results], written

    before = outcome()
    add_target()
    assert outcome() == before


def test_fit_judges_a_fourth_target_only_by_name(add_target, cli, saved):
    add_target()
    command = ("fit", saved(wasteful()), "--no-run", "--max-arena", "4KiB", "--json")
    default = cli(*command)
    assert (default.code, tuple(default.json["targets"])) == (0, networks.TARGETS)
    named = cli(*command, "--target", "Roomy")
    assert (named.code, tuple(named.json["targets"])) == (1, (*networks.TARGETS, "roomy"))
    assert named.json["targets"][M55] == default.json["targets"][M55]
    assert named.json["targets"]["roomy"]["shortfall_bytes"] > 0


def test_a_blocker_stops_a_fourth_target_by_its_kernels(add_target, tmp_path):
    add_target()
    result = litegauge.fit(refused_by_cmsis_nn(), target="roomy", no_run=True)
    assert (result.blockers[0].targets, result.exit_code) == ([*networks.TARGETS[1:], "roomy"], 1)
    assert litegauge.export(refused_by_cmsis_nn(), tmp_path, target="roomy").files == []


def test_shrink_and_export_serve_a_fourth_target_by_name(add_target, tmp_path):
    add_target()
    arena = litegauge.fit(wasteful(), target="roomy", no_run=True).targets["roomy"].min_arena_bytes
    shrunk = litegauge.shrink(wasteful(), tmp_path / "small.tflite", target="roomy")
    assert list(shrunk.targets) == ["roomy"]
    assert shrunk.targets["roomy"].arena_before_bytes == arena
    assert "other-targets" not in codes(shrunk)
    exported = litegauge.export(wasteful(), tmp_path, target="roomy")
    assert (exported.target, exported.min_arena_bytes) == ("roomy", arena)
    assert f"_MIN_ARENA_BYTES {arena}\n" in Path(exported.files[0]).read_text()
