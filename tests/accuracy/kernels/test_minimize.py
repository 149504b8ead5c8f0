import litegauge
from litegauge.accuracy.kernels.runner import CaseOutcome


def test_a_failure_is_minimized_to_its_cause(spoil):
    def wrong_past_eight_channels(case, outcome):
        (op,) = case.entry.subgraph.operators
        if case.inputs[0].shape[3] <= 8 or op.option("strideW") == 1:
            return outcome
        return CaseOutcome("ran", outputs=[outcome.outputs[0] ^ 64])

    spoil("builtin", wrong_past_eight_channels)
    result = litegauge.kernels(op="conv_2d", type="int8", backend="builtin")
    (finding,), (kernel,) = result.findings, result.kernels
    assert (result.exit_code, finding.fault, finding.count) == (1, "mismatch", kernel.failed)
    assert 0 < kernel.failed < kernel.compared == 20
    assert finding.description.startswith("1x1x1x9 ")
    assert "stride=(1, 2), dilation=(1, 1), padding=valid, activation=none" in finding.description
