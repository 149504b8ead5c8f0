import shlex

import models
import numpy as np
import pytest
from described import described
from PIL import Image
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder


def answers(right, wrong=0):
    """Scores of cases whose label is 0."""
    return np.eye(2)[[0] * right + [1] * wrong]


@pytest.mark.parametrize("limit, status", [("57%", "passed"), (0.571, "failed")])
def test_min_accuracy_judges_the_measured_value(judge, limit, status):
    result = judge(answers(57, 43), [0] * 100, min_accuracy=limit)
    assert (result.gates[0].status, result.exit_code) == (status, status == "failed")


def test_min_accuracy_holds_for_both_sides(judge_pair):
    result = judge_pair(answers(1, 1), answers(2), [0, 0], min_accuracy="90%")
    assert (result.exit_code, result.gates[0].reason) == (1, "A's 1 of 2 right is below 90%.")


@pytest.mark.parametrize(
    "count, lost, unsure, status, code",
    [
        (1000, 1, True, "passed", 0),
        (1000, 10, False, "undecided", 0),
        (1000, 11, False, "failed", 1),
        (10, 0, True, "undecided", 1),
    ],
)
def test_max_drop_passes_only_what_the_interval_shows(
    judge_pair, count, lost, unsure, status, code
):
    b = answers(count - lost, lost)
    result = judge_pair(answers(count), b, [0] * count, max_drop="1%", fail_if_unsure=unsure)
    assert (result.gates[0].status, result.exit_code) == (status, code)
    assert ("gate-unsure" in codes(result)) == (status == "undecided")


def test_classes_in_the_wrong_order_are_noticed_and_pass_no_gate(judge_pair):
    scores = np.eye(2)[[0, 1] * 200]
    result = judge_pair(scores, scores, ["yes", "no"] * 200, max_drop="1%")
    assert "assumed to be in sorted order (0 no, 1 yes)" in result.mapping
    assert (codes(result).count("class-order"), result.gates[0].status) == (1, "undecided")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"labels": None}, "the cases have no labels"),
        ({"max_drop": "1%"}, "--max-drop needs two sides"),
        ({"min_accuracy": 90}, "at most 100%"),
        ({"fail_if_unsure": True}, "needs a gate"),
        ({"threshold": 0.5}, "--threshold needs one score"),
        ({"top_k": 3}, "--top-k must be a whole number from 1 to 2"),
        ({"cases": 3}, "--cases is 3, but 2 cases are given"),
        ({"labels": [[0.5, 1], [1, 2]], "min_accuracy": "1%"}, "the gates need classes"),
        ({"labels": np.eye(3)[:2]}, "holds 3 values a case"),
        ({"backend": ["builtin"] * 3}, "--backend is given 3 times"),
    ],
)
def test_options_that_cannot_be_met(judge, options, message):
    with pytest.raises(UsageError, match=message):
        judge(answers(2), **{"labels": [0, 0], **options})


def test_the_first_cases_of_a_sorted_set_are_flagged(judge):
    result = judge(answers(4), [0, 0, 1, 1], cases=2)
    assert (result.models[0].count, codes(result)) == (2, ["some-classes"])


def test_one_of_several_outputs_must_be_chosen():
    builder = Builder()
    x = builder.input((1, 2))
    model = builder.build(builder.abs(x, name="same"), builder.neg(x, name="opposite"))
    options = {"inputs": np.float32([[1, 0]]), "labels": [1]}
    with pytest.raises(UsageError, match="--output-name"):
        litegauge.evaluate(model, **options)
    assert litegauge.evaluate(model, output_name="opposite", **options).models[0].correct == 1


@pytest.mark.parametrize("stateful", [False, True])
def test_state_is_kept_or_reset_across_batches(stateful):
    labels = 2.0 * np.arange(1, 71) if stateful else np.full(70, 2.0)
    inputs = np.full((70, 1), 2, np.float32)
    result = litegauge.evaluate(models.counter(), inputs=inputs, labels=labels, stateful=stateful)
    assert (result.models[0].mae, "stateful" in codes(result)) == (0, not stateful)


def test_a_board_is_a_side_like_any_other(judge, port):
    result = judge(answers(65, 5), [0] * 70, backend=["reference", None], port=[None, port])
    assert ([score.correct for score in result.models], result.difference.changed) == ([65, 65], 0)
    assert port in result.models[1].label


def colour_model():
    """Its classes are red, green and blue."""
    builder = Builder()
    x = builder.input((1, 2, 2, 3), "int8", scale=1.0, zero_point=-128)
    return builder.build(builder.slice(x, [0, 0, 0, 0], [1, 1, 1, 3]))


def test_folders_of_images_with_the_metadatas_names(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, colour in [("red", "red"), ("blue", "blue"), ("blue", "green")]:
        (tmp_path / "val" / folder).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4), colour).save(f"val/{folder}/{colour}.png")
    model = described(colour_model(), outputs=[{"labels": "l"}], files={"l": "red\ngreen\nblue"})
    backends = ["--backend", "reference", "--backend", "builtin"]
    outcome = cli("evaluate", saved(model), "--inputs", "val", "--min-accuracy", "90%")
    assert outcome.code == 1
    assert "66.7% right: 2 of 3 cases" in outcome.words
    assert "val/blue/green.png blue green" in outcome.words.replace("\\", "/")

    paired = cli("evaluate", saved(model), "--inputs", "val", *backends, "--json").json
    assert [each["label"] for each in paired["models"]] == ["reference", "builtin"]
    assert paired["difference"]["verdict"] == "inconclusive"
    assert cli(*shlex.split(paired["diff_command"])[1:]).code == 0


def test_mlperfs_pixels_are_unsigned(tmp_path):
    (tmp_path / "a.bin").write_bytes(bytes([10, 250, 100] * 4))
    (tmp_path / "b.bin").write_bytes(bytes([200, 0, 100] * 4))
    labels = tmp_path / "y_labels.csv"
    labels.write_text("b.bin,3,0\na.bin,3,1\n")
    result = litegauge.evaluate(colour_model(), inputs=tmp_path, labels=labels)
    assert (result.models[0].correct, result.warnings) == (2, [])
    labels.write_text("b.bin,2,0\na.bin,2,1\n")
    with pytest.raises(UsageError, match="is for 2 classes, but the model has 3"):
        litegauge.evaluate(colour_model(), inputs=tmp_path, labels=labels)


def test_mlperfs_anomaly_score_is_the_mean_error_over_a_files_windows(tmp_path):
    builder = Builder()
    model = builder.build(builder.input((1, 2)) * 0.0)
    np.float32([1, 1, 1]).tofile(tmp_path / "normal.bin")
    np.float32([0, 2, 4, 2]).tofile(tmp_path / "odd.bin")
    labels = tmp_path / "y_labels.csv"
    labels.write_text("odd.bin,2,1,8,4\nnormal.bin,2,0,8,4\n")
    (score,) = litegauge.evaluate(model, inputs=tmp_path, labels=labels, threshold=10).models
    assert (score.count, score.auc, score.correct) == (2, 1, 1)
    assert score.worst[0].error == pytest.approx(10 - (2 + 10 + 10) / 3)


def test_a_report_draws_a_saved_result(judge_pair, tmp_path):
    names = ["<b>yes", "no"]
    result = judge_pair(answers(3), answers(2, 1), [0] * 3, classes=names, max_drop="1%")
    litegauge.save(result, tmp_path / "r.json")
    report = litegauge.report(tmp_path / "r.json", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert (report.answers[-1].headline, report.answers[-1].tone) == ("A 100.0%, B 66.7%", "bad")
    assert page.count('<svg class="matrix"') == 2
    assert "&lt;b&gt;yes as no&#10;1 case" in page
    assert "<b>yes" not in page


def test_a_report_on_b_takes_the_result_of_a_pair(echo, tmp_path):
    other = models.dense(width=2)
    result = litegauge.evaluate(echo(2), other, inputs=np.float32([[1, 0]]), labels=[0])
    report = litegauge.report([result, litegauge.inspect(other)], tmp_path / "r.html")
    assert report.model.sha256 == result.models[1].model.sha256


@pytest.mark.parametrize(
    "names, backends, expected",
    [
        (["kws_ref_model"], ["builtin", "xnnpack"], [901, 902]),
        (["kws_ref_model_float32", "kws_ref_model"], "reference", [905, 901]),
    ],
)
def test_the_public_keyword_set(shared, names, backends, expected):
    result = litegauge.evaluate(
        *(shared / "models" / f"{name}.tflite" for name in names),
        inputs=shared / "data" / "kws_features.npy",
        labels=shared / "data" / "kws_labels.txt",
        backend=backends,
        min_accuracy="90%",
    )
    assert ([score.correct for score in result.models], result.exit_code) == (expected, 0)


def test_the_public_digits(shared):
    model = shared / "models" / "trained_lstm_int8.tflite"
    (score,) = litegauge.evaluate(model, inputs=shared / "data" / "digits").models
    assert (score.correct, score.count) == (10, 10)
