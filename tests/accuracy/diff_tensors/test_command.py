"""Two tensor files."""

import math

import numpy as np
import pytest

import litegauge
from litegauge import UsageError
from litegauge.numerics.metrics import normalized_l2_error


def test_the_figures_of_a_known_difference(cli, tmp_path):
    (tmp_path / "a.txt").write_text("x:1,2,4,3\ny:0.5\n")
    (tmp_path / "b.txt").write_text("y:0.5\nx:1,2,4,5\n")
    outcome = cli("diff-tensors", tmp_path / "a.txt", tmp_path / "b.txt", "--save", tmp_path / "r")
    x, y = litegauge.load(tmp_path / "r").tensors
    assert (outcome.code, x.verdict, y.verdict) == (1, "mismatch", "identical")
    assert (x.max_error, x.mean_error, x.differing_share, x.top1_flips) == (2, 0.5, 0.25, 1)
    assert (x.normalized_l2_error, x.normalized_max_diff, x.worst_index) == (0.25, 0.5, 3)
    assert x.cosine == pytest.approx(36 / math.sqrt(30 * 46))
    assert litegauge.load(tmp_path / "r").passing_atol == 2
    assert "could hide a real fault" in outcome.words


@pytest.mark.parametrize(
    ("base", "test", "options", "verdict"),
    [
        (np.int8([1, 2]), [1, 3], {}, "rounding"),
        (np.int32([1, 2]), [1, 3], {}, "mismatch"),
        (np.int8([1, 2]), [1, 3], {"strict": True}, "mismatch"),
        ([1.0, 100.0], [1.005, 100.0], {}, "rounding"),
        ([1.0, 100.0], [1.005, 100.0], {"rtol": 0.001}, "mismatch"),
        ([1.0, 100.0], [1.0, 109.0], {"rtol": 0.1}, "rounding"),
        ([np.nan, np.inf], [np.nan, np.inf], {}, "identical"),
        ([np.nan, 1.0], [0.0, 1.0], {"atol": 1e300}, "mismatch"),
        ([np.inf], [-np.inf], {"rtol": 9}, "mismatch"),
        ([2**60], [2**60 + 2], {}, "mismatch"),
        (np.int8([1, 0, 0]), np.int8([0, 0, 1]), {}, "mismatch"),
        (np.int8([1, 0, 0]), np.int8([0, 0, 1]), {"atol": 1}, "rounding"),
        (np.uint8([8, 7, 7]), np.uint8([7, 7, 8]), {}, "mismatch"),
        (np.int16([0]), np.int16([1]), {}, "mismatch"),
        (np.int8([37]), np.int8([38]), {}, "rounding"),
        (np.float32([20001, 20000]), np.float32([20000, 20001]), {}, "mismatch"),
        (np.float16([201, 200]), np.float16([200, 201]), {}, "mismatch"),
        (np.float32([0.5, 0.5]), np.float32([0.5, 0.50001]), {}, "rounding"),
        ([True], [False], {}, "mismatch"),
        (["a", "b"], ["a", "c"], {}, "mismatch"),
        ([1, 2], [1, 2, 3], {}, "mismatch"),
        (np.zeros((2, 3)), np.zeros((3, 2)), {}, "mismatch"),
        (np.zeros((2, 3)), np.zeros(6), {}, "identical"),
    ],
)
def test_verdicts(base, test, options, verdict, tmp_path):
    result = litegauge.diff_tensors({"x": base}, {"x": test}, **options)
    litegauge.save(result, tmp_path / "result.json")
    assert litegauge.load(tmp_path / "result.json") == result
    assert result.verdict == verdict


def test_one_hot_rows_in_text_that_name_other_classes_are_a_mismatch(cli, tmp_path):
    (tmp_path / "a.csv").write_text("1,0,0\n")
    (tmp_path / "b.csv").write_text("0,0,1\n")
    assert cli("diff-tensors", tmp_path / "a.csv", tmp_path / "b.csv").code == 1


def test_text_and_raw_bytes_take_the_type_of_the_other_file(tmp_path):
    values = np.random.default_rng(0).normal(size=(2, 5)).astype(np.float32)
    np.savez(tmp_path / "a.npz", x=values)
    np.savetxt(tmp_path / "b.csv", values, "%.9g", ";")
    values.tofile(tmp_path / "c.bin")
    for other in ("b.csv", "c.bin"):
        assert litegauge.diff_tensors(tmp_path / "a.npz", tmp_path / other).verdict == "identical"


def test_a_missing_tensor_is_a_mismatch_and_none_in_common_is_an_error():
    result = litegauge.diff_tensors({"x": [1], "y": [2]}, {"x": [1]})
    assert (result.verdict, result.only_in_base, result.passing_atol) == ("mismatch", ["y"], None)
    with pytest.raises(UsageError, match="nothing was compared"):
        litegauge.diff_tensors({"x": [1]}, {"y": [1]})
    with pytest.raises(UsageError, match="nothing was compared"):
        litegauge.diff_tensors({"x": []}, {"x": []})


def test_a_tensor_of_several_blocks_has_the_figures_of_the_whole():
    base = np.zeros((300_000, 10), np.float32)
    base[:, 0] = 2
    test = base.copy()
    test[[5, -1], 3] = 3, 6
    (found,) = litegauge.diff_tensors(base, test).tensors
    assert (found.top1_flips, found.worst_index, found.normalized_max_diff) == (2, 2_999_993, 3)
    assert found.normalized_l2_error == pytest.approx(normalized_l2_error(base, test))


def test_save_never_replaces_a_compared_file(cli, tmp_path):
    np.save(path := tmp_path / "a.npy", [1])
    assert cli("diff-tensors", path, path, "--save", path).code == 2


def test_a_header_that_was_read_as_values_is_warned_of(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("0,1,2\n7,8,9\n")
    result = litegauge.diff_tensors(path, np.int32([[0, 1, 2], [7, 8, 9]]))
    assert [warning.code for warning in result.warnings] == ["ambiguous-table"]
