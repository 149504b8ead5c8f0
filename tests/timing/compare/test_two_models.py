import models
from support import own_warnings

import litegauge


def test_a_model_can_be_compared_with_itself():
    # The verdict depends on this machine's noise, so the fake runtime is what tests that.
    result = litegauge.compare(models.dense(64), processes=4)
    (warning,) = own_warnings(result)
    assert warning.code == "same-sides"
    assert "the same model with the same settings" in warning.message
    assert (result.interleaved, result.confidence, result.outputs.identical) == (True, 0.99, True)
    assert len(result.a.process_medians_ns) == len(result.b.process_medians_ns) == 4
    assert result.ratio_low <= result.ratio <= result.ratio_high


def test_a_failure_names_its_side(cli, saved):
    outcome = cli("compare", saved(models.dense(4), "a.tflite"), saved(models.custom(), "b.tflite"))
    assert (outcome.code, outcome.out) == (3, "")
    assert outcome.err.startswith("error: B: xnnpack failed")
