"""Choosing the subgraph that runs."""

import pytest

import litegauge
from litegauge.model.builder.builder import Builder


def two_subgraphs(main_signature):
    b = Builder()
    other = b.subgraph()
    other.output(other.input((2,), name="b") * 2.0, signature="second")
    return b.build(b.input((1,), name="a") + 1.0, signature=main_signature)


@pytest.mark.parametrize(
    ("main_signature", "used"), [("first", "signature 'first'"), (None, "subgraph 0")]
)
def test_other_signatures_are_listed(main_signature, used):
    (warning,) = litegauge.inspect(two_subgraphs(main_signature)).warnings
    assert warning.code == "other-signatures"
    assert warning.message == f"Using {used}. Choose another with --signature: second."


def test_a_signature_is_chosen_by_its_key():
    model = two_subgraphs("first")
    result = litegauge.inspect(model, signature="second")
    assert (result.operators[0].name, result.warnings) == ("MUL", [])
    with pytest.raises(litegauge.UsageError, match="Did you mean 'second'"):
        litegauge.inspect(model, signature="secnd")
