"""Whatever the writer writes, the reader reads back exactly."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from litegauge import UsageError
from litegauge.model import dtypes
from litegauge.model.schema import TYPE_CODES
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.read import read_tensors
from litegauge.tensors.formats.write import tensor_writer
from litegauge.testing import Builder

SUFFIXES = (".npz", ".npy", ".csv", ".txt", ".bin")


def model(kind="float32", shape=(2, 3), names=("x",), **quantization):
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name, **quantization) for name in names))


def write(path, types, cases):
    with tensor_writer(path, types) as add:
        for case in cases:
            add(case)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tensors")


@pytest.mark.parametrize("kind", [kind for kind in TYPE_CODES if kind not in dtypes.HANDLES])
def test_every_type_round_trips_in_every_format(folder, kind):
    for shape, count in (((3, 1), 3), ((), 1), ((), 2), ((1, 5), 1)):
        made = model(kind, shape)
        cases = list(Feed(made, cases=count))
        for suffix in SUFFIXES:
            if kind == "string" and (suffix == ".csv" or (suffix == ".bin" and count > 1)):
                with pytest.raises(UsageError, match=r"Use \.npz or \.txt"):
                    write(folder / f"x{suffix}", {"x": kind}, cases)
                continue
            back = list(Feed(made, inputs=write(folder / f"x{suffix}", {"x": kind}, cases)))
            assert [(x.dtype, x.tolist()) for (x,) in back] == [
                (x.dtype, x.tolist()) for (x,) in cases
            ]


@given(
    arrays.arrays(
        st.sampled_from(["float16", "float32", "float64", "int64", "uint64", "complex64"]), (2, 3)
    ),
    st.sampled_from([".csv", ".txt"]),
)
@example(values=np.array([[-0.0, np.inf, -3]] * 2, np.float32), suffix=".csv")
def test_any_number_round_trips_as_text(folder, values, suffix):
    path = write(folder / f"x{suffix}", {"x": values.dtype.name}, [[values]])
    (back,) = Feed(model(values.dtype), inputs=path).case(0)
    assert repr(back.tolist()) == repr(values.tolist())  # Tells -0.0 from 0.0, and equates NaNs.


def test_the_layout_of_each_format(tmp_path):
    cases = [[np.int16([[1, -2]])], [np.int16([[3, 4]])]]
    paths = {
        suffix: write(tmp_path / f"x{suffix}", {"in:0": "int16"}, cases) for suffix in SUFFIXES
    }
    assert paths[".csv"].read_text() == "1,-2\n3,4\n"
    assert paths[".txt"].read_text() == "in:0:1,-2\nin:0:3,4\n"
    assert paths[".bin"].read_bytes() == b"\x01\x00\xfe\xff\x03\x00\x04\x00"
    with np.load(paths[".npz"]) as archive:
        assert archive["in:0"].tolist() == np.load(paths[".npy"]).tolist() == [[[1, -2]], [[3, 4]]]


@pytest.mark.parametrize("suffix", [".npz", ".npy", ".txt", ".bin"])
def test_a_tensor_without_elements_round_trips(tmp_path, suffix):
    path = write(tmp_path / f"x{suffix}", {"x": "float32"}, [[np.empty((0, 3), "float32")]])
    assert Feed(model(shape=(0, 3)), inputs=path).case(0)[0].shape == (0, 3)


def test_cases_of_different_shapes_need_npz(tmp_path):
    cases = [[np.arange(n), np.array(n)] for n in (1, 1, 3, 2)]
    path = write(tmp_path / "x.npz", {"a": "int64", "b": "int64"}, cases)
    ragged, even = read_tensors(path)
    assert [each.tolist() for each in ragged.arrays] == [[0], [0], [0, 1, 2], [0, 1]]
    assert even.values().tolist() == [1, 1, 3, 2]
    with pytest.raises(UsageError, match="differ in shape"):
        write(tmp_path / "x.npy", {"a": "int64"}, [case[:1] for case in cases])
    assert [each.name for each in tmp_path.iterdir()] == ["x.npz"]


@pytest.mark.parametrize("suffix", [".npz", ".npy", ".bin"])
def test_a_file_cut_off_anywhere_is_refused(tmp_path, suffix):
    made = model()
    path = write(tmp_path / f"x{suffix}", {"x": "float32"}, Feed(made))
    data = path.read_bytes()
    for length in range(0, len(data), 3):
        path.write_bytes(data[:length])
        with pytest.raises(UsageError, match=f"x{suffix}"):
            Feed(made, inputs=path)
