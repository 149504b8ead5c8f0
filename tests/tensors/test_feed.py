"""What a Feed refuses, and how it puts its sources together."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.tensors.input_info import InputInfo
from litegauge.testing import Builder


def model(kind="float32", shape=(20_000,), **quantization):
    b = Builder()
    return b.build(b.input(shape, kind, name="x", **quantization))


def test_a_case_depends_only_on_the_seed_and_its_number():
    few, many, other = (
        [case[0].tolist() for case in Feed(model(shape=(4,)), cases=cases, seed=seed)]
        for cases, seed in ((2, 7), (5, 7), (2, 8))
    )
    assert few == many[:2]
    assert len({tuple(case) for case in many + other}) == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"range": {"x": (0, 300)}}, "does not fit int8, -128 to 127"),
        ({"range": {"x": (0.5, 2)}}, "has a fraction"),
        ({"range": {"x": (3, 2)}}, "low then high"),
        ({"range": {"x": (0, np.nan)}}, "finite"),
        ({"range": {"xx": (0, 1)}}, "no such input"),
        ({"range": {"x": (0, 1)}, "input": {0: [1, 2]}}, "both given values and a --range"),
        ({"shape": {"x": (2, 2)}}, "has 1 dimension"),
        ({"shape": {"x": (0,)}}, "positive whole numbers"),
        ({"distribution": "gausian"}, "Did you mean 'gaussian'"),
        ({"seed": -1}, "--seed must be"),
        ({"cases": 0}, "--cases must be"),
        ({"cases": 3, "inputs": [[[1, 2], [3, 4]]]}, "--cases is 3, but"),
        ({"signature": "serving_default"}, "It has none"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(UsageError, match=message):
        Feed(model("int8", (2,)), **options)


def test_an_input_too_large_to_generate_is_refused_at_once():
    with pytest.raises(UsageError, match=r"the limit is 2\.00 GiB"):
        Feed(model(shape=(2**20, 2**20)))


class Counting:
    """A source that is neither a file nor random: case n is filled with n."""

    count = 3
    warnings = ()

    def case(self, number):
        return np.full(2, number, "int8")

    def describe(self):
        return InputInfo("x", "int8", [2], 2, "given", file="a counter")


def test_any_case_source_can_stand_behind_a_feed(monkeypatch):
    monkeypatch.setattr("litegauge.tensors.feed.tensor_sources", lambda *_: {0: Counting()})
    feed = Feed(model("int8", (2,)), inputs=np.zeros(2, "int8"))
    assert [values.tolist() for (values,) in feed] == [[0, 0], [1, 1], [2, 2]]
    assert feed.inputs[0].origin == "from a counter"
