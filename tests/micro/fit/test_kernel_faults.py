import pytest
from micro.networks import clamped, noise, padded_batches, single
from support import codes

import litegauge
from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit.analysis import analyze
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit import sections


def quantized_input(b):
    return b.input((1, 6, 1, 2), "int8", scale=0.1, zero_point=-20)


def test_wrong_padding_is_found_without_a_run():
    b = Builder()
    result = litegauge.fit(b.build(padded_batches(b, quantized_input(b))), no_run=True)
    assert (codes(result), result.exit_code) == (["kernel-mismatch"], 0)
    assert "op 0 (SPACE_TO_BATCH_ND)" in result.warnings[0].message
    assert "the zero point, -20" in result.warnings[0].message


def test_an_op_that_does_not_pad_is_right():
    b = Builder()
    model = b.build(padded_batches(b, quantized_input(b), padding=0))
    assert codes(litegauge.fit(model, no_run=True)) == []


@pytest.mark.parametrize(
    ("scale", "zero_point", "differing"),
    [(0.1, 0, ()), (0.1001, 0, ()), (0.05, 0, (1,)), (0.1, -128, (1,))],
)
def test_a_relu6_is_wrong_if_it_must_rescale(scale, zero_point, differing):
    assert analyze(clamped(scale, zero_point), DEFAULT_TARGETS, None).differing_ops == differing


def test_a_fault_in_a_subgraph_makes_its_caller_differ():
    b = Builder()
    branch = b.subgraph()
    branch.output(padded_batches(branch, branch.input((1, 6, 1, 2))))
    operands = b.input((1,), "bool"), b.abs(b.input((1, 6, 1, 2)))
    chosen = b.if_(*operands, then_subgraph_index=branch, else_subgraph_index=branch)
    analysis = analyze(b.build(chosen), DEFAULT_TARGETS, None)
    assert analysis.differing_ops == (1,)
    assert "op 0 (SPACE_TO_BATCH_ND) of subgraph 1" in analysis.warnings[0].message


def test_per_channel_dense_weights_get_a_note_and_no_warning():
    def fit(axis):
        weights = constants.weights(noise(4, 8), axis=axis)
        return litegauge.fit(single("FULLY_CONNECTED", (1, 8), "int8", weights), no_run=True)

    assert fit(axis=None).notes == []
    result = fit(axis=0)
    (note,) = result.notes
    assert (note.code, codes(result)) == ("per-channel-fully-connected", [])
    assert "before September 2024" in note.message
    assert ("note", note.message) in sections(result).needs[0].rows
