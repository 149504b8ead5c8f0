"""`inputs` from end to end."""

import numpy as np
import pytest

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder


@pytest.fixture
def lookup():
    b = Builder()
    gain, ids = b.input([1, 3], name="gain"), b.input([5], "int32", name="ids")
    return b.build(
        rows=b.embedding_lookup(ids, np.ones((7, 3))) * gain, signature="serving_default"
    )


def test_the_command_says_what_it_inferred(cli, saved, lookup, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("inputs", saved(lookup).name, "-o", "x.npz", "--seed", 3)
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out == (
        "Wrote 1 case (uniform, seed 3) to x.npz.\n"
        "\n"
        "input  shape  type     values\n"
        "gain   1x3    float32  -1 to 1\n"
        "ids    5      int32    0 to 6: indices into 7 entries in op 0 (EMBEDDING_LOOKUP)\n"
    )
    with np.load("x.npz") as archive:
        found = [(name, each.shape, each.dtype.name) for name, each in archive.items()]
    assert found == [("gain", (1, 3), "float32"), ("ids", (5,), "int32")]


def test_the_same_seed_gives_the_same_bytes(lookup, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        litegauge.inputs(lookup, tmp_path / f"{name}.npz", seed=seed)
    a, b, c = ((tmp_path / f"{name}.npz").read_bytes() for name in "abc")
    assert a == b != c


def test_the_result_survives_json(lookup, tmp_path):
    result = litegauge.inputs(lookup, range={"gain": (0, 2)})
    litegauge.save(result, tmp_path / "r.json")
    assert litegauge.load(tmp_path / "r.json") == result
    assert [(each.source, each.high) for each in result.inputs] == [("range", 2), ("inferred", 6)]


def test_given_inputs_are_converted(cli, saved, tmp_path):
    b = Builder()
    model = saved(b.build(b.input([3], "int8", scale=0.5, zero_point=1)))
    (tmp_path / "real.csv").write_text("0;1;-1.25")
    flags = ("--inputs", tmp_path / "real.csv", "--quantize", "-o", tmp_path / "x.bin")
    assert cli("inputs", model, *flags).code == 0
    assert (tmp_path / "x.bin").read_bytes() == bytes([1, 3, 254])


def test_a_misspelt_keyword_is_refused(lookup):
    with pytest.raises(UsageError, match="Did you mean 'cases'"):
        litegauge.inputs(lookup, case=2)


def test_huge_dimensions_beside_a_zero_are_refused():
    b = Builder()
    with pytest.raises(litegauge.UsageError, match="the limit is"):
        litegauge.inputs(b.build(b.abs(b.input((0, *[2**31 - 1] * 3)))))
