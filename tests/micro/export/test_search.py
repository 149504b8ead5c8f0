import models
import numpy as np
import pytest
from micro import networks
from micro.compiling import needs_compilers
from micro.export.devices import Firmware
from support import codes, needs_micro

import litegauge
from litegauge import MicroRunner
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select

pytestmark = [needs_compilers, needs_micro]


def detector():
    """Noise and blank inputs all give it the lowest score. Only a loud input raises that."""
    b = Builder()
    x = b.input((1, 64), "int8", scale=0.05)
    return b.build(b.logistic(b.fully_connected(x, np.full((1, 64), 0.05), np.array([-12.0]))))


def comparison():
    """Its one output is true for a blank input, so no single case tells all faults."""
    b = Builder()
    return b.build(b.less(b.input((1,)), 0.5))


def computing(runner, change=lambda values: values):
    """A device in its initial state, which computes on what `change` makes of its input."""
    runner.reset()

    def compute(values):
        runner.set_input(change(values))
        runner.run()
        return runner.output()

    return compute


@pytest.mark.parametrize("build", [detector, comparison, models.counter])
def test_only_a_sound_device_passes(tmp_path, build):
    model = build()
    assert codes(litegauge.export(model, tmp_path)) == []
    firmware = Firmware(tmp_path, model)
    zero_point = select(model).outputs[0].tensor.zero_point
    with MicroRunner(model) as runner:
        assert firmware.passes(computing(runner), function="first_step")
        assert firmware.passes(computing(runner), overlap=True)
        assert firmware.passes(computing(runner))
        # Not even the right answer, left in the arena by an earlier run, helps an empty invoke.
        assert not firmware.passes(lambda _: None, holding=runner.output())
        assert not firmware.passes(computing(runner, np.zeros_like))
    assert not firmware.passes(lambda _: None, overlap=True)
    assert not firmware.passes(lambda _: 0)
    assert not firmware.passes(lambda _: zero_point)


def test_a_device_with_other_rounding_passes_a_chosen_input(tmp_path):
    model = detector()
    assert litegauge.export(model, tmp_path).self_test.size_bytes == 64 + 1

    def compute(values):
        (output,) = litegauge.run(model, inputs=values).arrays.values()
        return output

    assert Firmware(tmp_path, model).passes(compute)


def test_a_device_that_loses_its_state_fails(tmp_path):
    model = models.counter()
    assert litegauge.export(model, tmp_path).self_test.invokes == 4
    assert not Firmware(tmp_path, model).passes(lambda values: values)


def test_a_stateful_model_takes_given_cases_as_a_sequence(tmp_path):
    model = models.counter()
    clip = np.float32([0, 0, 0, 0, 5, -5, 0]).reshape(-1, 1)
    result = litegauge.export(model, tmp_path, inputs=clip)
    assert (result.self_test.invokes, codes(result)) == (5, [])
    seen = []

    def compute(values):
        seen.append(values.item())
        return sum(seen)

    assert Firmware(tmp_path, model).passes(compute)
    assert seen == [0, 0, 0, 0, 5]


def test_a_model_that_no_input_moves_warns_but_fails_an_empty_invoke(tmp_path):
    model = networks.single("ZEROS_LIKE", (1,))
    (warning,) = litegauge.export(model, tmp_path).warnings
    assert warning.code == "weak-self-test"
    assert "writes only zeros or ignores its input" in warning.message
    firmware = Firmware(tmp_path, model)
    assert (firmware.passes(lambda _: 0), firmware.passes(lambda _: None)) == (True, False)


def test_a_circular_buffer_is_filled_before_it_is_checked(tmp_path):
    b = Builder()
    x = networks.source(b, (1, 1, 1, 8), "int8")
    model = b.build(b.custom("CIRCULAR_BUFFER", x, shape=(1, 6, 1, 8), options={"cycles_max": 1}))
    assert litegauge.export(model, tmp_path).self_test.invokes == 6
    slots = [np.full(8, 77)] * 6

    def compute(values):
        slots.append(values.ravel())
        return np.reshape(slots[-6:], (1, 6, 1, 8))

    assert Firmware(tmp_path, model).passes(compute)


def test_a_buffer_that_later_ops_overwrite_is_not_checked(tmp_path):
    b = Builder()
    x = networks.source(b, (1, 1, 1, 8), "int8")
    kept = b.custom("CIRCULAR_BUFFER", x, shape=(1, 6, 1, 8), options={"cycles_max": 1})
    model = b.build(networks.layers(b, b.reshape(kept, [1, 48]), (48, 48)))
    result = litegauge.export(model, tmp_path)
    assert (result.self_test.size_bytes, codes(result)) == (8, ["weak-self-test"])


def test_a_value_that_micro_computes_wrongly_is_not_expected(tmp_path):
    b = Builder()
    x = b.input((1, 2, 2, 1), "int8", scale=0.05, zero_point=-20)
    model = b.build(b.space_to_batch_nd(x, [2, 2], [[1, 1], [1, 1]]))
    result = litegauge.export(model, tmp_path)
    assert result.self_test.backend == "reference"
    assert "self-test-from-reference" in codes(result)

    def compute(values):
        (output,) = litegauge.run(model, backend="builtin", inputs=values).arrays.values()
        assert np.count_nonzero(output == -20) >= 12
        return output

    firmware = Firmware(tmp_path, model)
    assert firmware.passes(compute)
    with MicroRunner(model) as runner:
        assert not firmware.passes(computing(runner))


def test_boolean_inputs_are_tried_all_true(tmp_path):
    model = networks.single("REDUCE_ALL", (1, 40), "bool", [1])
    assert codes(litegauge.export(model, tmp_path)) == []
