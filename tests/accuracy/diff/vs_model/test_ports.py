"""Two models whose inputs or outputs are not the same, or not in the same order."""

import pytest
from support import codes

import litegauge
from litegauge.render.views.diff import sentence
from litegauge.testing import Builder


def build(inputs=("a", "b"), outputs=("size", "opposite")):
    b = Builder()
    nodes = {name: b.input((1, 4), name=name) for name in inputs}
    results = {"size": b.abs(nodes["a"], name="size")}
    results["opposite"] = b.neg(nodes.get("b", nodes["a"]), name="opposite")
    return b.build(*(results[name] for name in outputs))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"outputs": ("opposite", "size")}, "output 'size' has moved from position 0 to 1"),
        ({"outputs": ("size",)}, "output 'opposite' of the first model is missing"),
        ({"inputs": ("b", "a")}, "input 'a' has moved from position 0 to 1"),
        ({"inputs": ("a",)}, "input 'b' of the first model is missing"),
        ({"inputs": ("a", "b", "c")}, "input 'c' is new"),
    ],
)
def test_a_port_that_moves_or_is_lost_is_a_mismatch_at_any_tolerance(change, words):
    result = litegauge.diff(build(), build(**change), cases=1, atol=100)
    assert (result.verdict, result.first_mismatch, result.passing_atol) == ("mismatch", None, None)
    assert words in sentence(result)


def test_an_output_that_is_added_at_the_end_is_only_not_compared():
    result = litegauge.diff(build(outputs=("size",)), build(), cases=1)
    assert (result.verdict, codes(result)) == ("identical", ["not-compared"])
    assert result.warnings[0].message.endswith("has output 'opposite'.")
