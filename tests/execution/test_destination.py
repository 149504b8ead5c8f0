"""Cases go to a file or into the result, and a bad place is refused at once."""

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


def test_arrays_are_what_the_file_would_hold(lookup, tmp_path):
    written = litegauge.inputs(lookup, tmp_path / "x.npz", cases=4, seed=1)
    kept = litegauge.inputs(lookup, cases=4, seed=1)
    with np.load(tmp_path / "x.npz") as archive:
        np.testing.assert_equal(kept.arrays, dict(archive))
    assert (kept.arrays["gain"].shape, kept.file, kept.cases) == ((4, 1, 3), None, 4)
    with pytest.raises(UsageError, match=r"they are in .*x\.npz"):
        _ = written.arrays


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("-o", "x.csv"), "can hold one tensor, but there are 2: gain, ids"),
        (("-o", "x.json"), "names no format"),
        (("-o", "missing/x.npz"), "there is no folder missing"),
        (("-o", "model.bin"), "would destroy an input"),
        (("-o", "x.txt", "--cases", 10**6, "--shape", "ids=99"), "Use .npz, or fewer --cases"),
        (("--cases", 10**6, "--shape", "ids=9999"), "Use fewer --cases"),
    ],
)
def test_a_bad_destination_is_refused(cli, saved, lookup, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    outcome = cli("inputs", saved(lookup, "model.bin"), *flags)
    assert (outcome.code, message in outcome.err) == (2, True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [bytes(lookup)]


def test_json_never_holds_the_arrays(lookup, tmp_path):
    result = litegauge.inputs(lookup)
    litegauge.save(result, tmp_path / "before.json")
    assert result.arrays is result.arrays
    litegauge.save(result, tmp_path / "after.json")
    assert (tmp_path / "before.json").read_bytes() == (tmp_path / "after.json").read_bytes()
    with pytest.raises(UsageError, match="a saved result has none"):
        _ = litegauge.load(tmp_path / "after.json").arrays
