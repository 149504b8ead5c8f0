"""Files, mappings and arrays all become items."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.formats.read import to_items


def named_values(source, **options):
    return [(item.name, item.values().tolist()) for item in to_items(source, "base", **options)]


def test_a_file_and_a_mapping_give_the_same_items(tmp_path):
    tensors = {"a": [1, 2], "b": [3]}
    np.savez(tmp_path / "x.npz", **tensors)
    assert named_values(tmp_path / "x.npz") == named_values(tensors) == list(tensors.items())


def test_a_list_is_one_tensor_unless_numbered():
    assert named_values([[1], [2]]) == [(None, [[1], [2]])]
    assert named_values([[1], [2]], numbered=True) == [("0", [1]), ("1", [2])]
    assert named_values(np.array([1, 2]), numbered=True) == [("0", [1, 2])]


@pytest.mark.parametrize("copy", [True, False])
def test_arrays_are_copied_unless_that_is_turned_off(copy):
    array = np.ones(3)
    (item,) = to_items(array, "base", copy=copy)
    assert np.shares_memory(item.values(), array) != copy


@pytest.mark.parametrize(
    ("source", "message"),
    [({}, "base holds no tensors"), ([[1], [1, 2]], "the base values are not regular arrays")],
)
def test_errors_use_the_label(source, message):
    with pytest.raises(UsageError, match=message):
        to_items(source, "base")


def test_an_item_tells_its_kind(tmp_path):
    (tmp_path / "x.csv").write_text("1,2")
    (tmp_path / "x.bin").write_bytes(b"12")
    (text,) = to_items(tmp_path / "x.csv", "base")
    (raw,) = to_items(tmp_path / "x.bin", "base")
    (array,) = to_items([1, 2], "base")
    kinds = [(x.is_text, len(x.rows), x.raw, len(x.arrays)) for x in (text, raw, array)]
    assert kinds == [(True, 1, None, 0), (False, 0, b"12", 0), (False, 0, None, 1)]


def test_a_ragged_item_gives_its_cases_one_by_one(tmp_path):
    np.savez(tmp_path / "x.npz", **{"a#case0": [1], "a#case1": [2, 3]})
    (item,) = to_items(tmp_path / "x.npz", "base")
    assert item.is_ragged
    assert item.values().tolist() == [1, 2, 3]
    assert item.ragged_case(1).values().tolist() == [2, 3]
