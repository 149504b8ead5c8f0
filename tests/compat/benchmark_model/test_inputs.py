import re

import numpy as np
import pytest
from compat.helpers import parsed

from litegauge import UsageError
from litegauge.compat.benchmark_model.inputs import make_inputs
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select


def inputs(kind, *arguments, shape=(4,)):
    b = Builder()
    entry = select(b.build(b.input(shape, kind, name="a")))
    return make_inputs(parsed(*arguments)[0], entry)[0]


def test_default_data_is_upstreams():
    assert inputs("float32")[:2].tolist() == np.float32([0.31472367, -0.364522994]).tolist()
    assert inputs("int8").tolist() == [80, -93, 103, 85]
    assert not inputs("int16").any()
    for kind, high in (("uint8", 254), ("int32", 99), ("int64", 99), ("bool", 1)):
        values = inputs(kind, shape=(5000,))
        assert (values.dtype, values.min(), values.max()) == (kind, 0, high)
    named = ("--input_layer=a", "--input_layer_shape=2")
    assert inputs("int8", *named, "--input_layer_value_range=a,200,200").tolist() == [-56, -56]


def test_string_files(tmp_path):
    for name, shape, values in (("a.txt", 2, [b"x", b"yz"]), ("a.pb", 1, [b"x\0yz\0"])):
        (tmp_path / name).write_bytes(b"x\0yz\0")
        flags = ("--input_layer=a", "--input_layer_shape=9")
        given = "--input_layer_value_files=a:" + str(tmp_path / name).replace(":", "::")
        assert inputs("string", *flags, given, shape=(shape,)).tolist() == values


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("=a", "has 0 shapes"),
        ("=a,b _shape=1:1", "the model has 1 input"),
        ("=a _shape=1,4", "has 1 dimension"),
        ("=a _shape=-1", "not a list of sizes"),
        ("=a _shape=1x4", "not a list of sizes"),
        ("=a _shape=2000000000", "the limit is 2.00 GiB"),
        ("=a _shape=4 _value_range=a,2,1", "not a name, a low and a high"),
        ("=a _shape=4 _value_range=a,0,0.5", "in whole numbers"),
        ("=a _shape=4 _value_range=b,0,1", "'b', which is not in --input_layer"),
        ("=a _shape=4 _value_files=a::b", "not a name and a path"),
        ("=a _shape=4 _value_files=a:::b", "names 'a:'"),
        ("=a _shape=4 _value_files=a:missing.bin", "cannot read missing.bin"),
        ("=a _shape=4 _value_files=a:FILE", "needs 16 bytes"),
    ],
)
def test_bad_layers_are_errors(flags, words):
    path = __file__.replace(":", "::")
    arguments = [f"--input_layer{each}".replace("FILE", path) for each in flags.split()]
    with pytest.raises(UsageError, match=re.escape(words)):
        inputs("float32", *arguments)
