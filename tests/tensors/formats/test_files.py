"""Whatever the writer writes, the reader reads back exactly."""

import zipfile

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


@given(
    st.text(min_size=1) | st.text(":,;=#\"' /.%\\1a\n", min_size=1),
    st.sampled_from([".npz", ".txt"]),
)
def test_any_name_round_trips(folder, name, suffix):
    values = np.float32([1, 2])
    path = write(folder / f"x{suffix}", {name: "float32", name + "y": "float32"}, [[values] * 2])
    assert [item.name for item in read_tensors(path)] == [name, name + "y"]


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
    assert [each.tolist() for each in ragged.content] == [[0], [0], [0, 1, 2], [0, 1]]
    assert even.values().tolist() == [1, 1, 3, 2]
    with pytest.raises(UsageError, match="differ in shape"):
        write(tmp_path / "x.npy", {"a": "int64"}, [case[:1] for case in cases])
    assert [each.name for each in tmp_path.iterdir()] == ["x.npz"]


def test_names_cannot_leave_an_archive_or_become_formulas(tmp_path):
    types, case = {"../up": "int64", "=cmd()": "int64"}, [np.array(1)] * 2
    with zipfile.ZipFile(write(tmp_path / "x.npz", types, [case])) as archive:
        assert "/" not in "".join(archive.namelist())
    assert "\n=" not in write(tmp_path / "x.txt", types, [case]).read_text()


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_pickles_are_never_loaded(tmp_path, save):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with (tmp_path / "x.npz").open("wb") as file:
        save(file, np.array([Trap()]))
    with pytest.raises(UsageError, match="pickled Python objects"):
        read_tensors(tmp_path / "x.npz")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("suffix", [".npz", ".npy", ".bin"])
def test_a_file_cut_off_anywhere_is_refused(tmp_path, suffix):
    made = model()
    path = write(tmp_path / f"x{suffix}", {"x": "float32"}, Feed(made))
    data = path.read_bytes()
    for length in range(0, len(data), 3):
        path.write_bytes(data[:length])
        with pytest.raises(UsageError, match=f"x{suffix}"):
            Feed(made, inputs=path)


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed, lambda f, a: a.tofile(f)])
def test_a_file_large_enough_to_be_mapped(tmp_path, save):
    values = np.repeat(np.arange(20, dtype="float32"), 2**16).reshape(20, -1)
    path = tmp_path / "x.bin"
    with path.open("wb") as file:
        save(file, values)
    if zipfile.is_zipfile(path):
        path = path.rename(tmp_path / "x.npz")
    feed = Feed(model("int8", (2**16,), scale=0.5), inputs=path, quantize=True)
    assert [set(feed.case(n)[0]) for n in (19, 0, 1, 7)] == [{38}, {0}, {2}, {14}]


def test_a_bad_value_in_a_late_case_is_found_before_any_work():
    values = np.zeros((40, 2**14), "int64")
    values[38, 4] = 300
    with pytest.raises(UsageError, match="value 5 of case 39 in the given array is 300"):
        Feed(model("int8", (2**14,)), inputs=values)


def test_arrays_may_be_flat_or_lack_ones_but_not_be_transposed():
    made, values = model(shape=(1, 2, 3)), np.arange(6.0)
    for given_as in (
        values,
        values.reshape(2, 3),
        np.asfortranarray(values.reshape(2, 3)),
        values.astype(">f4"),
    ):
        assert Feed(made, inputs=given_as).case(0)[0].tolist() == [[[0, 1, 2], [3, 4, 5]]]
    with pytest.raises(UsageError, match=r"holds 6 \(3x2\)\nTranspose"):
        Feed(made, inputs=values.reshape(3, 2))


def test_raw_bytes_have_the_tensors_type_or_float32_with_quantize(tmp_path):
    made, path = model("int8", (2,), scale=0.5), tmp_path / "x.bin"
    path.write_bytes(np.float32([1, -2]).tobytes())
    assert [x.tolist() for (x,) in Feed(made, inputs=path, quantize=True)] == [[2, -4]]
    path.write_bytes(b"\x01\xff\x02")
    with pytest.raises(
        UsageError, match=r"input 'x' needs 2 bytes \(2 int8\), but .*x.bin holds 3"
    ):
        Feed(made, inputs=path)


def test_each_input_needs_values_unless_given_alone(tmp_path):
    made = model(shape=(2,), names=("left", "right"))
    np.savez(tmp_path / "x.npz", left=[1, 2])
    with pytest.raises(UsageError, match="has no values for input 'right'"):
        Feed(made, inputs=tmp_path / "x.npz")
    feed = Feed(made, input={"left": tmp_path / "x.npz"}, cases=2)
    assert [left.tolist() for left, _ in feed] == [[1, 2], [1, 2]]
    assert [each.source for each in feed.inputs] == ["given", "default"]
    np.savez(tmp_path / "x.npz", left=[1, 2], rigth=[1, 2])
    with pytest.raises(UsageError, match="Did you mean 'right'"):
        Feed(made, inputs=tmp_path / "x.npz")
    with pytest.raises(UsageError, match="differ in their number of cases"):
        Feed(made, inputs=[np.ones((2, 2)), np.ones((3, 2))])
