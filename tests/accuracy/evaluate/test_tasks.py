"""The metrics, against scikit-learn and scipy."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder

NAN = float("nan")


def noisy_scores(count, classes, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    return (1.5 * np.eye(classes)[labels] + random.normal(size=(count, classes))), labels


def test_classification_is_scikit_learns(judge):
    scores, labels = noisy_scores(300, 7)
    answers = scores.argmax(axis=1)
    (score,) = judge(scores, labels, top_k=3).models
    assert (score.count, score.accuracy) == (300, metrics.accuracy_score(labels, answers))
    assert score.top_k_accuracy == metrics.top_k_accuracy_score(labels, scores, k=3)
    assert score.confusion == metrics.confusion_matrix(labels, answers).tolist()
    precision, recall, _, support = metrics.precision_recall_fscore_support(labels, answers)
    assert [each.precision for each in score.classes] == precision.tolist()
    assert [each.recall for each in score.classes] == recall.tolist()
    assert [each.count for each in score.classes] == support.tolist()
    margins = scores.max(axis=1) - scores[np.arange(300), labels]
    assert [each.index for each in score.worst] == np.argsort(-margins)[:20].tolist()


def test_among_equal_scores_the_first_wins_also_in_top_k(judge):
    (score,) = judge([[1, 1, 1]] * 3 + [[2, 0, 0]], [0, 1, 2, 2], top_k=2).models
    assert (score.correct, score.top_k_accuracy) == (1, 0.5)
    assert (score.ties, score.ties_correct) == (3, 1)


def test_nan_is_never_right(judge):
    result = judge([[NAN, 0], [1, NAN], [NAN, NAN], [np.inf, 0]], [0, 0, 0, 0], top_k=2)
    (score,) = result.models
    assert (score.correct, score.unanswered, score.top_k_accuracy) == (1, 3, 0.25)
    assert score.confusion == [[1, 0], [0, 0]]
    assert "non-finite" in codes(result)


def test_a_model_that_gives_the_index():
    builder = Builder()
    model = builder.build(builder.arg_max(builder.input((1, 4)), 1))
    inputs = np.eye(4, dtype=np.float32)[[0, 1, 1]]
    (score,) = litegauge.evaluate(model, inputs=inputs, labels=[0, 1, 0]).models
    assert (score.correct, len(score.confusion), score.top_k) == (2, 4, None)


@pytest.mark.parametrize("classes, has_matrix", [(1001, True), (5000, False)])
def test_many_classes_give_a_bounded_result(cli, saved, echo, tmp_path, classes, has_matrix):
    scores, labels = noisy_scores(60, classes)
    np.save(tmp_path / "x.npy", scores.astype(np.float32))
    np.save(tmp_path / "y.npy", labels)
    files = ["--inputs", tmp_path / "x.npy", "--labels", tmp_path / "y.npy"]
    outcome = cli("evaluate", saved(echo(classes)), *files, "--save", tmp_path / "r.json")
    assert len(outcome.out.splitlines()) < 60
    assert (tmp_path / "r.json").stat().st_size < 2.2e6
    assert (litegauge.load(tmp_path / "r.json").models[0].confusion is not None) == has_matrix


@pytest.mark.parametrize("threshold", [None, 0.25])
def test_one_score_with_ties_is_scikit_learns(judge, threshold):
    random = np.random.default_rng(0)
    labels = random.random(200) < 0.3
    scores = np.round(4 * (0.7 * random.random(200) + 0.3 * labels)) / 4
    (score,) = judge(scores, labels, threshold=threshold).models
    matrix = metrics.confusion_matrix(labels, scores >= (threshold or 0.5))
    assert score.auc == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert score.confusion == matrix.tolist()
    assert score.true_positive_rate == matrix[1, 1] / matrix[1].sum()
    assert score.false_positive_rate == matrix[0, 1] / matrix[0].sum()


def test_a_nan_score_is_wrong_for_either_class(judge):
    (score,) = judge([NAN, 0.9, 0.1, NAN], [1, 1, 0, 0]).models
    assert (score.correct, score.auc) == (2, 0.25)


def test_one_class_has_no_auc(judge):
    (score,) = judge([0.9, 0.2], [1, 1]).models
    assert (score.auc, score.true_positive_rate, score.false_positive_rate) == (None, 0.5, None)


def test_logits_have_no_default_threshold(judge):
    (score,) = judge([-3, 0.2, 5], [0, 1, 1]).models
    assert (score.auc, score.accuracy) == (1, None)
    with pytest.raises(UsageError, match="--threshold"):
        judge([-3, 0.2, 5], [0, 1, 1], min_accuracy="10%")


@pytest.mark.parametrize("width", [1, 3])
def test_real_values_are_scikit_learns(judge, width):
    outputs, labels = np.random.default_rng(0).normal(size=(2, 100, width)).astype(np.float32)
    (score,) = judge(outputs, labels).models
    assert score.mae == pytest.approx(metrics.mean_absolute_error(labels, outputs))
    assert score.rmse == pytest.approx(metrics.mean_squared_error(labels, outputs) ** 0.5)
    assert score.accuracy is None


def test_a_nan_value_leaves_no_mean_error(judge):
    (score,) = judge([1, NAN], [1.5, 2.5]).models
    assert (score.mae, score.rmse, score.worst[0].index) == (None, None, 1)


def test_the_changed_cases_begin_with_the_lost_ones(judge_pair):
    a, b = np.eye(3)[[[1, 1, 0, 0, 0], [2, 0, 1, 0, 2]]]
    difference = judge_pair(a, b, [0] * 5).difference
    assert (difference.lost, difference.gained, difference.changed) == (2, 1, 4)
    assert [each.index for each in difference.cases] == [2, 4, 1, 0]
    assert (difference.value, difference.verdict) == (-0.2, "inconclusive")


def test_the_difference_of_mean_errors_is_a_paired_t_test(judge_pair):
    labels, noise, more = np.random.default_rng(0).normal(size=(3, 80))
    a, b = labels + noise, labels + noise + 2 * more
    difference = judge_pair(a, b, labels).difference
    expected = stats.ttest_rel(abs(b - labels), abs(a - labels)).confidence_interval()
    assert (difference.low, difference.high) == pytest.approx(expected, rel=1e-5)
    assert difference.verdict == "worse"


def test_the_difference_of_aucs_is_as_wide_as_a_bootstraps(judge_pair):
    noise, more = np.random.default_rng(0).normal(size=(2, 400))
    labels = np.arange(400) % 2
    a, b = 2 * labels + noise, 2 * labels + noise + more

    def change(cases):
        truth = labels[cases]
        return metrics.roc_auc_score(truth, b[cases]) - metrics.roc_auc_score(truth, a[cases])

    difference = judge_pair(a, b, labels).difference
    resampled = [change(each) for each in np.random.default_rng(1).integers(400, size=(200, 400))]
    assert difference.value == pytest.approx(change(np.arange(400)))
    assert difference.high - difference.low == pytest.approx(3.92 * np.std(resampled), rel=0.15)
    assert (difference.metric, difference.verdict) == ("auc", "worse")
