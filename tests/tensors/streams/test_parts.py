"""Cases from Python: iterables, functions and --preprocess."""

import itertools
import os

import numpy as np
import pytest
from models import dense, passing

import litegauge
from litegauge import UsageError
from litegauge.tensors.feed import Feed

ONE = passing((1, 2))
TWO = passing((1, 2), names=("a", "b"))
ROWS = np.float32([[1, 2], [3, 4], [5, 6]])


def rows(feed, position=0):
    return [case[position].ravel().tolist() for case in feed]


@pytest.mark.parametrize(
    "make",
    [
        lambda: iter(ROWS),
        lambda: list(ROWS),
        lambda: lambda: ([row[np.newaxis]] for row in ROWS),
        lambda: [{"x": row} for row in ROWS],
        lambda: iter([ROWS[:2], ROWS[2]]),
    ],
)
def test_any_iterable_gives_its_cases_again_and_again(make):
    feed = Feed(ONE, inputs=make())
    assert rows(feed) == rows(feed) == ROWS.tolist()
    assert feed.file_of(0) is None


def test_the_inputs_of_a_case_stay_together():
    for cases in (zip(ROWS, -ROWS, strict=True), ({"b": -row, "a": row} for row in ROWS)):
        assert rows(Feed(TWO, inputs=cases), 1) == (-ROWS).tolist()
    assert rows(Feed(TWO, input={"b": iter(ROWS)}), 1) == ROWS.tolist()


def test_a_generator_that_reuses_its_array_or_never_ends():
    def counting():
        values = np.zeros(2)
        for number in itertools.count():
            values[:] = number
            yield values

    assert rows(Feed(ONE, inputs=counting, cases=3)) == [[0, 0], [1, 1], [2, 2]]


def test_a_generator_serves_every_feed_of_a_command():
    cases = (np.ones((1, 8)) for _ in range(2))
    params = litegauge.Params(inputs=cases, runs=1)
    result = litegauge.bench([dense(), dense(layers=2)], params=params)
    assert [each.inputs[0].source for each in result.benchmarks] == ["given", "given"]


@pytest.mark.parametrize(
    ("model", "cases", "message"),
    [
        (ONE, [], "holds no cases"),
        (ONE, [[1, 2], [1, 2, 3]], "given case 2 holds 3"),
        (ONE, [(ROWS[0], 7)], "given case 1 is not a regular array.*\n.*no label"),
        (TWO, [[ROWS[0]]], "has 2 inputs, but given case 1 holds 1 array"),
        (TWO, [{"a": ROWS[0]}], "given case 1 has no values for input 'b'"),
    ],
)
def test_a_bad_case_is_named(model, cases, message):
    with pytest.raises(UsageError, match=message):
        Feed(model, inputs=iter(cases))


SCRIPT = """\
from neighbour_of_prep import numbers

def whole(path):
    print("reading", path)
    return numbers(path)

def each(path):
    for number in numbers(path):
        yield [number, -number]

def failing(path):
    return 1 / 0

def forgetful(path):
    pass
"""


@pytest.fixture
def project(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    saved(ONE)
    (tmp_path / "prep.py").write_text(SCRIPT)
    (tmp_path / "neighbour_of_prep.py").write_text(
        "import json, pathlib\nnumbers = lambda path: json.loads(pathlib.Path(path).read_text())"
    )
    (tmp_path / "data").mkdir()
    for name, text in {"1.json": "[1, 2]", "2.json": "[3, 4]", "README.md": ""}.items():
        (tmp_path / "data" / name).write_text(text)


@pytest.mark.usefixtures("project")
def test_a_script_reads_each_file_and_its_prints_spoil_no_json(cli):
    command = "inputs model.tflite -o x.npy --inputs data --preprocess prep.py:whole --json"
    outcome = cli(*command.split())
    assert outcome.json["settings"]["prepared"] == {"x": "2 files read by prep.py:whole"}
    assert outcome.err.count("reading") == 2
    assert np.load("x.npy").tolist() == [[[1, 2]], [[3, 4]]]
    feed = Feed(ONE, inputs="data", preprocess="prep.py:each")
    assert rows(feed) == [[1, -1], [2, -2], [3, -3], [4, -4]]
    assert [feed.file_of(n) for n in (1, 2)] == [f"data{os.sep}{n}.json" for n in (1, 2)]
    assert rows(Feed(ONE, inputs="data/1.json", preprocess=lambda path: [len(path), 0])) == [
        [11, 0]
    ]


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("preprocess", "inputs", "message"),
    [
        ("prep.py:failing", "data", "failed on data.1.json: ZeroDivisionError.*\nSee line 12"),
        ("prep.py:forgetful", "data", "gave nothing for data.1.json"),
        ("prep.py:hole", "data", "Did you mean 'whole'"),
        ("prep.py", "data", "takes FILE.py:FUNCTION"),
        ("gone.py:whole", "data", "cannot read gone.py"),
        ("prep.py:whole", None, "has no files to read"),
        ("prep.py:whole", ROWS, "has no files to read"),
    ],
)
def test_a_bad_function_is_explained(preprocess, inputs, message):
    with pytest.raises(UsageError, match=message):
        Feed(ONE, inputs=inputs, preprocess=preprocess)
