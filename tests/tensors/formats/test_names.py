"""Any tensor name is safe in a file, and reads back."""

import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litegauge.tensors.formats.read import read_tensors
from litegauge.tensors.formats.write import tensor_writer


def write(path, types, cases):
    with tensor_writer(path, types) as add:
        for case in cases:
            add(case)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tensors")


@given(
    st.text(min_size=1) | st.text(":,;=#\"' /.%\\1a\n", min_size=1),
    st.sampled_from([".npz", ".txt"]),
)
def test_any_name_round_trips(folder, name, suffix):
    values = np.float32([1, 2])
    path = write(folder / f"x{suffix}", {name: "float32", name + "y": "float32"}, [[values] * 2])
    assert [item.name for item in read_tensors(path)] == [name, name + "y"]


def test_names_cannot_leave_an_archive_or_become_formulas(tmp_path):
    types, case = {"../up": "int64", "=cmd()": "int64"}, [np.array(1)] * 2
    with zipfile.ZipFile(write(tmp_path / "x.npz", types, [case])) as archive:
        assert "/" not in "".join(archive.namelist())
    assert "\n=" not in write(tmp_path / "x.txt", types, [case]).read_text()
