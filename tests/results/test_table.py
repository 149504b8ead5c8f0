"""Every kind of result as a dict, as rows and as CSV."""

import csv
import json

import msgspec
import pandas as pd

import litegauge
from litegauge.render import markdown
from litegauge.render.views import view
from litegauge.results import json_file


def test_the_dict_is_the_json(result):
    assert result.to_dict() == json.loads(json_file.to_json(result))


def test_the_dict_has_null_for_nan_and_lists_for_tuples(examples):
    odd = msgspec.structs.replace(examples["boards"], settings={"a": float("nan"), "b": (1, 2)})
    assert odd.to_dict()["settings"] == {"a": None, "b": [1, 2]}


def test_rows_are_flat_and_alike(result):
    rows = result.rows()
    assert rows
    for row in rows:
        assert list(row) == list(rows[0])
        assert {type(value) for value in row.values()} <= {str, int, float, bool, type(None)}


def test_no_two_columns_share_a_name(result):
    assert len(result.rows()[0]) == len(result._table().columns)


def test_pandas_takes_the_rows_and_reads_the_same_from_csv(result, tmp_path):
    frame = pd.DataFrame(result.rows()).dropna(axis="columns", how="all")
    figures = frame.filter(regex="_(ns|bytes|hz)$")
    assert list(figures.select_dtypes("number")) == list(figures)
    result._table().write_csv(tmp_path / "t.csv")
    read = pd.read_csv(tmp_path / "t.csv")
    assert list(read) == list(result.rows()[0])
    pd.testing.assert_frame_equal(read[list(figures)], figures)


def test_shapes_are_written_as_the_flag_takes_them():
    first = litegauge.inspect("sample:dscnn").rows()[0]
    assert first["input_shapes"] == "1x49x10x1 64x10x4x1 64"
    assert (first["name"], first["macs"]) == ("CONV_2D", 320_000)
    assert litegauge.inputs("sample:dscnn").rows()[0]["shape"] == "1x49x10x1"


def test_a_failed_benchmark_is_a_row_with_no_figures():
    result = litegauge.bench(["sample:dscnn", "absent.tflite"], runs=3)
    measured, failed = result.rows()
    assert measured["median_ns"] == result.benchmarks[0].latency.median_ns
    assert (measured["runs"], measured["error"]) == (3, None)
    assert (failed["model"], failed["median_ns"]) == ("absent.tflite", None)
    assert "cannot read" in failed["error"]


def test_a_tensor_that_one_file_lacks_is_a_row(examples):
    result = msgspec.structs.replace(examples["diff-tensors"], only_in_base=["lost"])
    last = result.rows()[-1]
    assert (last["name"], last["verdict"], last["max_error"]) == ("lost", "mismatch", None)


def test_an_empty_table_still_has_its_header(examples, tmp_path):
    msgspec.structs.replace(examples["inspect"], operators=[])._table().write_csv(tmp_path / "t")
    with (tmp_path / "t").open() as file:
        assert list(csv.reader(file)) == [list(examples["inspect"].rows()[0])]


def test_every_kind_has_markdown(result):
    assert markdown.text(view(result)).strip()


def test_a_board_has_one_row_whose_estimates_are_named_so():
    result = litegauge.fit("sample:dscnn", no_run=True, board="nano33ble")
    (row,) = result.rows()
    assert row["estimated_latency_ns"] == result.targets[row["target"]].latency_ns > 0
