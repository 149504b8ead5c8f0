"""Several files give their cases in order."""

import numpy as np
import pytest

import litegauge
from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(*names, shape=(1,), kind="float32"):
    b = Builder()
    return b.build(*(b.input(shape, kind, name=name) for name in names))


def cases(feed):
    return [[values.item() for values in case] for case in feed]


@pytest.mark.parametrize("flag", ["--inputs=", "--input=x="])
def test_every_file_is_read_and_none_is_written_over(cli, saved, tmp_path, flag):
    np.float32([1, 2]).tofile("a.bin")
    (tmp_path / "b.csv").write_text("3\n")
    line = ("inputs", saved(model("x")), f"{flag}a.bin", f"{flag}b.csv")
    result = cli(*line, "-o", "all.csv", "--json").json
    assert (tmp_path / "all.csv").read_text() == "1\n2\n3\n"
    assert result["inputs"][0]["file"] == "a.bin, b.csv"
    assert (result["settings"]["inputs"] or result["settings"]["input"]["x"]) == ["a.bin", "b.csv"]
    for output in ("-o", "--save"):
        assert "would destroy an input" in cli(*line, output, "b.csv").err


def test_the_inputs_of_one_file_stay_together():
    np.savez("a.npz", x=[1, 2], y=[10])
    np.savez("b.npz", y=[20, 30], x=[3])
    feed = Feed(model("x", "y"), inputs=["a.npz", "b.npz"])
    assert cases(feed) == [[1, 10], [2, 10], [3, 20], [3, 30]]
    np.savez("c.npz", x=[1, 2, 3], y=[1, 2])
    with pytest.raises(UsageError, match=r"the inputs in c\.npz differ in their number of cases"):
        Feed(model("x", "y"), inputs=["a.npz", "c.npz"])


def test_only_a_python_list_may_have_a_file_for_each_input(cli, saved):
    np.save("a.npy", [1])
    np.save("b.npy", [2])
    assert cases(Feed(model("x", "y"), inputs=["a.npy", "b.npy"])) == [[1, 2]]
    assert cases(Feed(model("x"), inputs=["a.npy", "b.npy"])) == [[1], [2]]
    outcome = cli("inputs", saved(model("x", "y")), "--inputs=a.npy", "--inputs=b.npy")
    assert outcome.code == 2 and "--input NAME=FILE" in outcome.err


def test_a_list_of_text_for_a_string_input_is_its_values():
    feed = Feed(model("x", kind="string"), input={"x": ["a.npy", "b.npy"]})
    assert cases(feed) == [[b"a.npy"], [b"b.npy"]]
    assert feed.settings["input"] == {"x": "arrays"}


def test_a_longer_case_does_not_pass_for_two():
    np.save("a.npy", np.ones((1, 3)))
    np.save("b.npy", np.ones((1, 6)))
    with pytest.raises(UsageError, match=r"differ in shape: 1x3 in a\.npy, 1x6 in b\.npy"):
        Feed(model("x", shape=(1, -1)), inputs=["a.npy", "b.npy"])


def test_bench_takes_one_array():
    result = litegauge.bench(model("x"), inputs=np.float32([1, 2]), runs=1, warmup=0)
    assert "first-case" in [warning.code for warning in result.warnings]


@pytest.mark.parametrize(
    ("command", "quick"), [("profile", {"runs": 1}), ("compare", {"processes": 4})]
)
def test_a_command_that_times_one_case_says_so(command, quick):
    b = Builder()
    negated = b.build(b.neg(b.input((1,), name="x")))
    result = getattr(litegauge, command)(negated, inputs=np.float32([1, 2]), **quick)
    assert "first-case" in [warning.code for warning in result.warnings]
