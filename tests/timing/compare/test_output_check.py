import numpy as np
from support import own_warnings

import litegauge
from litegauge.testing import Builder


def test_a_float_model_and_its_quantized_twin_get_the_same_real_inputs():
    def doubler(*kind, **scale):
        b = Builder()
        x = b.input((1, 64), *kind, **scale)
        return b.build(b.add(x, x, **{name: 2 * value for name, value in scale.items()}))

    result = litegauge.compare(doubler(), doubler("int8", scale=0.25), processes=4)
    assert (result.outputs.identical, result.outputs.cases) == (True, 3)


def test_outputs_one_apart_differ_however_large_they_are():
    def adder(amount):
        b = Builder()
        return b.build(b.add(b.input((1,), "int64"), np.int64([amount])))

    result = litegauge.compare(adder(2**60), adder(2**60 + 1), processes=4)
    (warning,) = own_warnings(result)
    assert warning.code == "outputs-differ"
    assert warning.message.startswith("The outputs differ. 'litegauge diff'")
    outputs = result.outputs
    assert (outputs.agree, outputs.identical, outputs.max_error) == (False, False, 1)
