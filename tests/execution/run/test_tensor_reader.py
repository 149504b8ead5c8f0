"""`run --tensor` gives intermediate values, and leaves the outputs alone."""

import numpy as np
import pytest
from support import BACKENDS, codes, needs_micro

import litegauge
from litegauge.micro.arena.offline_plan import with_plan
from litegauge.micro.arena.placed_ops import Place
from litegauge.testing import Builder

CASES = np.float32([[-1, 2], [3, -4]])


def chain():
    """Tensors 0 to 3 are x, negated, positive and y."""
    b = Builder()
    positive = b.relu(b.neg(b.input([2], name="x"), name="negated"), name="positive")
    return b.build(b.square(positive, name="y"))


def as_lists(result):
    return {name: values.tolist() for name, values in result.arrays.items()}


@pytest.mark.parametrize("backend", [*BACKENDS, "compiled"])
def test_tensors_follow_the_outputs(backend):
    result = litegauge.run(chain(), inputs=CASES, tensor=["negated", "x"], backend=backend)
    assert list(as_lists(result).items()) == [
        ("y", [[1, 0], [0, 16]]),
        ("negated", [[1, -2], [-3, 4]]),
        ("x", CASES.tolist()),
    ]
    assert [each.name for each in result.outputs] == ["y"]
    assert codes(result) == []


def test_the_values_are_shown_and_the_file_is_a_dump(cli, saved, tmp_path):
    b = Builder()
    x = b.input([6], "int8", scale=0.5, zero_point=-3)
    model = saved(b.build(b.reshape(b.relu(x, name="positive"), [2, 3])))
    (tmp_path / "x.csv").write_text("-9,-3,-2,-1,0,1")
    flags = ("--inputs", tmp_path / "x.csv", "--tensor", "positive")
    shown = cli("run", model, *flags, "--dequantize").words
    assert "positive 6 float32 0 2 0 0 0.5 1 1.5 2" in shown
    assert cli("run", model, *flags, "-o", tmp_path / "dump.txt").code == 0
    checked = litegauge.diff(model, inputs=tmp_path / "x.csv", expected=tmp_path / "dump.txt")
    assert checked.verdict == "identical"


def test_the_copy_keeps_its_state_as_the_model_does():
    b = Builder()
    total = b.svdf(b.input([1, 1]), [[1.0]], [[1.0, 1.0]], [0.0], b.variable([1, 2]), name="sum")
    model = b.build(-total)
    for stateful, expected in ((False, [1, 2, 3]), (True, [1, 3, 5])):
        result = litegauge.run(model, inputs=np.float32([1, 2, 3]), tensor="sum", stateful=stateful)
        assert result.arrays["sum"].ravel().tolist() == expected


@needs_micro
def test_a_stored_plan_does_not_write_over_a_tensor():
    reusing = with_plan(chain(), {Place(0, index): 16 * (index % 2) for index in range(4)})
    result = litegauge.run(reusing, inputs=CASES[0], tensor="negated", backend="micro")
    assert as_lists(result) == {"y": [1, 0], "negated": [1, -2]}


@needs_micro
def test_the_outputs_are_those_of_the_unchanged_model():
    b = Builder()
    x = b.input([2])
    model = b.build(b.add(x, b.neg(x, name="negated"), name="y"))
    overlapping = with_plan(model, {Place(0, 0): 0, Place(0, 1): 0})
    result = litegauge.run(overlapping, inputs=CASES[0], tensor="negated", backend="micro")
    assert as_lists(result) == {"y": [2, -4], "negated": [1, -2]}
    assert codes(result) == ["tensor-run-differs"]


def test_weights_that_a_delegate_unpacks_are_read():
    b = Builder()
    weights = b.dequantize(np.float16([[1, 2], [3, 4]]), name="weights")
    model = b.build(b.add(b.input([2, 2]), weights))
    assert litegauge.run(model, tensor="weights").arrays["weights"].tolist() == [[1, 2], [3, 4]]


def test_compiled_gives_no_values_for_a_tensor_that_outgrows_its_buffer():
    b = Builder()
    found = b.where(b.input([3], "bool"), shape=(-1, 1), dtype="int64")
    places = b.cast(found, dtype="float32", shape=(-1, 1), name="places")
    model = b.build(b.sum(places, [0, 1]))
    options = {"inputs": [[True, False, True]], "tensor": "places"}
    assert litegauge.run(model, **options).arrays["places"].tolist() == [[0], [2]]
    with pytest.raises(litegauge.LitegaugeError, match="compiled"):
        litegauge.run(model, backend="compiled", **options)
