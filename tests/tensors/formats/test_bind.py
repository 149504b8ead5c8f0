"""Given values are converted a block at a time."""

import zipfile

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def model(kind="float32", shape=(2, 3), names=("x",), **quantization):
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name, **quantization) for name in names))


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


@pytest.mark.parametrize(
    ("value", "message"),
    [(2**70, f"value 1 in the given array is {2**70}"), (10**5000, "far too large for input 'x'")],
    ids=["beyond int64", "beyond float64"],
)
def test_a_huge_integer_for_a_scalar_is_refused(value, message):
    with pytest.raises(UsageError, match=message):
        Feed(model("int64", ()), inputs={"x": value})


def test_a_bad_value_in_a_late_case_is_found_before_any_work():
    values = np.zeros((40, 2**14), "int64")
    values[38, 4] = 300
    with pytest.raises(UsageError, match="value 5 of case 39 in the given array is 300"):
        Feed(model("int8", (2**14,)), inputs=values)
