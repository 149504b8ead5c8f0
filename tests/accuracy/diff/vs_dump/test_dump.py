"""How a dump is matched with a model's tensors and with the cases."""

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder


def two_outputs():
    b = Builder()
    x = b.input((1, 4), name="x")
    return b.build(b.abs(x, name="size"), b.neg(x, name="opposite"))


@pytest.mark.parametrize(
    ("expected", "message"),
    [
        ({"feature": np.zeros(64, np.int8)}, "Did you mean 'features'"),
        ({"image": np.zeros(192, np.int8)}, "holds nothing that an op computes"),
        ({"features": np.zeros(63, np.int8)}, "needs 64 int8 values"),
        ({"features": np.zeros((3, 64), np.int8)}, "holds 3 cases, but the inputs have 1"),
    ],
)
def test_a_dump_that_does_not_fit_is_refused(expected, message):
    with pytest.raises(UsageError, match=message):
        litegauge.diff(models.conv_int8(), inputs=[np.zeros(192, np.int8)], expected=expected)


def test_a_dumped_tensor_that_no_op_computes_is_not_compared():
    x = np.float32([[1, -2, 3, -4]])
    expected = {"x": x, "size": abs(x), "opposite": -x}
    result = litegauge.diff(two_outputs(), inputs=[x], expected=expected)
    assert (result.verdict, codes(result)) == ("identical", ["not-compared"])
    assert result.warnings[0].message == "No op computes 'x' in expected, so it was not checked."


def test_an_output_that_the_dump_lacks_is_not_compared():
    x = np.float32([[1, -2, 3, -4]])
    result = litegauge.diff(two_outputs(), inputs=[x], expected={"size": abs(x)})
    assert (result.verdict, codes(result)) == ("identical", ["not-compared"])
    assert result.warnings[0].message == "expected lacks output 'opposite'."


@pytest.mark.parametrize(("cases", "compared"), [(None, 3), (2, 2)])
def test_the_dump_sets_the_number_of_generated_cases_unless_the_user_does(cases, compared):
    arrays = litegauge.run(two_outputs(), cases=3).arrays
    result = litegauge.diff(two_outputs(), expected=arrays, cases=cases)
    assert (result.verdict, result.cases) == ("identical", compared)
    assert result.comparisons[0].outputs[0].cases == compared


def test_real_values_that_are_clipped_in_a_dump_get_a_warning():
    b = Builder()
    model = b.build(b.relu(b.input((2,), "int8", scale=0.5, name="x"), name="y"))
    given = {"inputs": np.float32([1, 2]), "quantize": True}
    result = litegauge.diff(model, expected={"y": np.float32([1, 900])}, **given)
    assert "clipped-values" in codes(result)


def test_a_header_in_a_dump_gets_a_warning(tmp_path):
    b = Builder()
    model = b.build(b.neg(b.input((2,), name="x")))
    (tmp_path / "y.csv").write_text("0,1\n7,9\n")
    assert "ambiguous-table" in codes(litegauge.diff(model, expected=tmp_path / "y.csv"))
