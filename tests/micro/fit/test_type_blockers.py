import models
from micro.networks import blockers, noise

import litegauge
from litegauge.model.builder.builder import Builder


def test_float16_weights_are_to_be_left_out():
    b = Builder()
    weights = b.dequantize(b.constant(noise(4, 8), "float16"))
    model = b.build(b.fully_connected(b.input((1, 8)), weights))
    (blocker,) = litegauge.fit(model, no_run=True).blockers
    assert blocker.fix.startswith("Convert the model without float16 weights")


def test_uint8_quantization_is_one_cause():
    b = Builder()
    x = b.input((1, 4), "uint8", scale=0.1, zero_point=128)
    result = litegauge.fit(b.build(b.relu(x + x)), no_run=True)
    assert blockers(result) == [("unsupported-type", [0, 1])]
    assert "does not support uint8" in result.blockers[0].message
    assert "full int8" in result.blockers[0].fix


def test_a_loop_cannot_change_a_type():
    result = litegauge.fit(models.edited(models.endless(), 1, type="int64"), no_run=True)
    assert blockers(result) == [("malformed", [0])]
    assert "as float32, but leaves it as int64" in result.blockers[0].message
