"""What holds for the view of every command."""

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge.model.analysis.defects import find_defects
from litegauge.testing import Builder


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("inspect m", "The model takes float32 ?x8 and gives float32 1x8, with 1 op and 64 mul"),
        ("inputs m -o x.npy", "Wrote 1 case (uniform, seed 0) to x.npy."),
        ("run m", "The highest value of output"),
        ("bench m --runs 2", "The median run of m takes"),
        ("profile m --board pico", "A run of m takes"),
        ("diff m --backend xnnpack --cases 2", "Agree: only rounding differs from the reference"),
        ("fit m --no-run", "The model needs an arena of"),
        ("shrink m -o small", "Nothing to gain: "),
        ("export m -o out", "Wrote 5 files to out, with an arena of"),
    ],
)
def test_an_ordinary_model_gets_its_answer_first_and_no_warning(
    cli, saved, tmp_path, monkeypatch, line, start
):
    monkeypatch.chdir(tmp_path)
    saved(models.dense(batch=-1), "m")
    outcome = cli(*line.split(), "--save", "r.json")
    answer = " ".join(outcome.out.split("\n\n")[0].split())
    assert answer.startswith(start)
    assert answer.endswith(".")
    assert ". " not in answer
    # These say something of the clock or the machine, and nothing of the model.
    assert set(codes(litegauge.load("r.json"))) <= {
        "call-floor",
        "noisy",
        "shared-cpu",
        "no-micro-wheel",
        "estimated-tolerance",
    }


def test_a_repaired_defect_gets_one_line_but_advice_where_it_is_shipped(shared, tmp_path):
    model = litegauge.Model(shared / "models" / "person_detect.tflite")
    [advice] = find_defects(model.graph)
    assert "Export the model again" in advice.message
    assert advice in litegauge.inspect(model).warnings
    assert advice in litegauge.fit(model, no_run=True).warnings
    [brief] = litegauge.run(model).warnings
    assert brief.code == advice.code
    assert len(f"warning: {brief.message}") <= 80


def test_fit_leaves_the_memory_by_op_to_details(cli):
    flags = ("fit", "sample:mobilenet", "--no-run", "--board", "nano33ble")
    brief = cli(*flags)
    assert brief.out.startswith("Fits: ")
    assert "head: activations at the peak" in brief.out
    assert "by op\n" not in brief.out
    assert len(brief.out.splitlines()) < 50
    assert "in use, by op\n" in cli(*flags, "--details").out


@pytest.mark.parametrize(("value", "advice"), [(103, None), (102, "--atol 2."), (7, None)])
def test_a_tolerance_is_advised_only_for_a_slight_error(cli, tmp_path, value, advice):
    np.save(tmp_path / "a.npy", np.int8([100, 3]))
    np.save(tmp_path / "b.npy", np.int8([value, 3]))
    outcome = cli("diff-tensors", tmp_path / "a.npy", tmp_path / "b.npy")
    assert outcome.out.startswith("Mismatch in 1 of 1 tensor")
    assert (advice or "could hide a real fault") in outcome.words
    assert ("--atol" in outcome.out) == bool(advice)


@pytest.mark.parametrize(("error", "is_advised"), [(1e-3, True), (0.5, False)])
def test_diff_advises_no_tolerance_that_would_hide_a_fault(cli, saved, error, is_advised):
    def scaled(factor):
        b = Builder()
        return b.build(b.input((1, 16), name="x") * factor)

    outcome = cli("diff", saved(scaled(2.0), "a"), saved(scaled(2 + error), "b"), "--strict")
    assert (outcome.code, "--atol" in outcome.out) == (1, is_advised)


def test_the_op_that_the_answer_names_is_listed_in_any_order(cli):
    flags = ("profile", "sample:dscnn", "--board", "nano33ble", "--sort", "bytes", "--top", 1)
    result = cli(*flags, "--json").json["operators"]
    slowest = max(result, key=lambda op: op["share"])
    assert slowest is not result[0]
    assert f"moved {result[0]['index']} {result[0]['name']}" in cli(*flags).words
    assert f"KiB {slowest['index']} {slowest['name']}" in cli(*flags).words
