"""Arrays and raw bytes must fill whole cases."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


def model(kind="float32", shape=(2, 3), names=("x",), **quantization):
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name, **quantization) for name in names))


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


@pytest.mark.parametrize(
    ("given", "shape", "cases", "words"),
    [
        ((3, 1, 4), (1, 12), 1, "3x4 flattened to 1x12"),
        ((5, 3, 4), (1, 12), 5, "3x4 flattened to 1x12"),
        ((6, 4), (1, 12), 2, "the rows of 6x4 grouped 3 to a case"),
        ((6, 4), (1, 3, 4), 2, "the rows of 6x4 grouped 3 to a case"),
        ((2, 12), (1, 3, 4), 2, None),
    ],
)
def test_an_array_is_flattened_or_grouped(given, shape, cases, words):
    values = np.arange(12.0 * cases)
    feed = Feed(model(shape=shape), inputs=values.reshape(given))
    assert np.array_equal(np.stack([case for (case,) in feed]), values.reshape(cases, *shape))
    assert feed.inputs[0].preparation == words


@pytest.mark.parametrize(
    ("given", "shape"),
    [((12, 2), (1, 12)), ((3, 8), (1, 12)), ((7, 4), (3, 4)), ((8, 3), (3, 4)), ((2, 6), (3, 4))],
)
def test_an_array_that_could_mean_something_else_is_not(given, shape):
    with pytest.raises(UsageError, match="needs 12 float32 values"):
        Feed(model(shape=shape), inputs=np.zeros(given))
