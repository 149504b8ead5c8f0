"""The warnings that `run` gives about outputs."""

from models import counter
from support import codes, needs_micro

import litegauge
from litegauge.testing import Builder


def test_non_finite_outputs_get_a_warning_and_survive_json(tmp_path):
    b = Builder()
    model = b.build(b.log(b.input([3])))
    result = litegauge.run(model, inputs=[[-1, 0, 1]], backend="reference")
    assert codes(result) == ["non-finite"]
    (output,) = result.outputs
    assert (output.first_values, output.non_finite, output.min) == (["nan", "-inf", 0], 2, 0)
    litegauge.save(result, tmp_path / "r.json")
    assert litegauge.load(tmp_path / "r.json") == result


@needs_micro
def test_a_streaming_op_that_ends_an_invoke_early_gets_a_warning():
    b = Builder()
    x = b.input((1, 1, 1, 2), "int8", scale=1)
    y = b.custom("CIRCULAR_BUFFER", x, options={"cycles_max": 2}, shape=(1, 4, 1, 2))
    (warning,) = litegauge.run(b.build(y), backend="micro", cases=4, stateful=True).warnings
    assert warning.code == "partial-runs" and "In 2 of 4 cases" in warning.message


def test_the_advice_for_non_finite_outputs_depends_on_where_the_inputs_came_from():
    b = Builder()
    model = b.build(b.log(b.input([3]), name="y"))
    (given,) = litegauge.run(model, inputs=[[-1, 0, 1]], backend="reference").warnings
    assert given.message == "Output 'y' holds 2 NaN or infinite values. Check the inputs."
    (generated,) = litegauge.run(model, range={0: (-2, -1)}, backend="reference").warnings
    assert generated.message == (
        "Output 'y' holds 3 NaN or infinite values. Narrow the generated inputs with --range."
    )


def test_state_that_is_reset_between_cases_gets_a_warning():
    (warning,) = litegauge.run(counter(), cases=3).warnings
    assert warning.code == "stateful"
    assert "each of the 3 cases" in warning.message and "--stateful" in warning.message
    assert codes(litegauge.run(counter(), cases=3, stateful=True)) == []
    assert codes(litegauge.run(counter())) == []


def test_a_variable_that_is_only_set_up_is_no_state():
    b = Builder()
    start = b.subgraph()
    start.assign_variable(start.var_handle(shared_name="gain"), [10.0])
    b.call_once(init_subgraph_index=start)
    gain = b.read_variable(b.var_handle(shared_name="gain"), shape=[1])
    assert codes(litegauge.run(b.build(b.mul(gain, b.input([1]))), cases=2)) == []


@needs_micro
def test_a_streaming_op_is_state():
    b = Builder()
    x = b.input((1, 1, 1, 2), "int8", scale=1)
    y = b.custom("CIRCULAR_BUFFER", x, options={"cycles_max": 1}, shape=(1, 4, 1, 2))
    assert codes(litegauge.run(b.build(y), backend="micro", cases=2)) == ["stateful"]
