"""The names that --tensor takes."""

import pytest
from models import counter, edited

from litegauge import UsageError
from litegauge.execution.run.tensor_choice import chosen_tensors
from litegauge.model.entry import select
from litegauge.testing import Builder


def chain():
    """Tensors 0 to 3 are x, negated, positive and y."""
    b = Builder()
    positive = b.abs(b.neg(b.input([2], name="x"), name="negated"), name="positive")
    return b.build(b.neg(positive, name="y"))


def chosen(model, names):
    return [(port.name, port.index) for port in chosen_tensors(select(model), names)]


def test_each_tensor_comes_once_and_no_output_comes_again():
    names = ["positive", "tensor_2", "y", "tensor_3", "tensor_1", "x"]
    assert chosen(chain(), names) == [("positive", 2), ("tensor_1", 1), ("x", 0)]


@pytest.mark.parametrize(
    ("rename", "name", "message"),
    [
        ("negated", "positiv", "Did you mean 'positive'"),
        ("negated", "tensor_9", "tensor_0 to tensor_3"),
        ("positive", "positive", "Name one by its index: tensor_1, tensor_2"),
        ("y", "y", "Name one by its index: tensor_1, tensor_3"),
        ("", "", "by its index"),
        ("", "other", "Choose from: tensor_1, positive, y"),
    ],
)
def test_a_name_that_means_no_single_tensor_is_refused(rename, name, message):
    with pytest.raises(UsageError, match=message):
        chosen(edited(chain(), 1, name=rename), name)


def test_a_tensor_without_values_of_a_run_is_refused():
    b = Builder()
    branch = b.subgraph()
    branch.output(branch.neg(branch.input([2]), name="inner"))
    x = b.add(b.input([2]), [1.0, 2.0])
    y = b.if_(b.input([1], "bool"), x, then_subgraph_index=branch, else_subgraph_index=branch)
    model = b.build(y)
    with pytest.raises(UsageError, match="'inner' is in subgraph 1"):
        chosen(model, "inner")
    constant = model.graph.subgraphs[0].operators[0].inputs[1]
    with pytest.raises(UsageError, match="is a constant"):
        chosen(model, f"tensor_{constant}")
    types = [tensor.type for tensor in counter().graph.subgraphs[0].tensors]
    with pytest.raises(UsageError, match="resource tensor, which has no values"):
        chosen(counter(), f"tensor_{types.index('resource')}")
