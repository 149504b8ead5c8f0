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
