import numpy as np
import pytest
from micro.networks import M4, blockers, noise, single
from models import edited

import litegauge
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.operands import placeholder


def detector(entries, **options):
    """With `entries` of None, its outputs have no shape, as the converter leaves them."""
    b = Builder()
    operands = b.input((1, 12, 4)), b.input((1, 12, 3)), np.ones((12, 4))
    shapes = [(1, entries, 4), (1, entries), (1, entries), (1,)] if entries else [()] * 4
    outputs = [placeholder(shape) for shape in shapes]
    options = {"max_detections": 3, "num_classes": 2, "max_classes_per_detection": 1} | options
    code = "TFLite_Detection_PostProcess"
    return b.build(*b.custom(code, *operands, outputs=outputs, options=options))


def test_outputs_without_a_shape_block_the_model():
    result = litegauge.fit(detector(None), no_run=True)
    assert (blockers(result), result.exit_code) == ([("small-output", [0])], 1)
    assert "without a shape, so it gets 4 bytes where it needs 48." in result.blockers[0].message
    assert not result.targets[M4].exact


def test_a_model_with_small_outputs_is_not_exported(tmp_path):
    result = litegauge.export(detector(None), output=tmp_path / "firmware")
    assert (blockers(result), result.exit_code) == ([("small-output", [0])], 1)


@pytest.mark.parametrize(
    ("options", "entries"),
    [
        ({}, 3),
        ({"max_classes_per_detection": 2}, 12),
        ({"max_classes_per_detection": 2, "use_regular_nms": True}, 3),
    ],
)
def test_a_detector_needs_room_for_all_that_its_kernel_writes(options, entries):
    assert blockers(litegauge.fit(detector(entries, **options), no_run=True)) == []
    too_small = litegauge.fit(detector(entries - 1, **options), no_run=True)
    assert blockers(too_small) == [("small-output", [0])]


def halves():
    b = Builder()
    return b.build(*b.unpack(b.input((2, 6)), num=2, axis=0))


def spectrum():
    b = Builder()
    return b.build(b.custom("SignalRfft", b.input((16,)), shape=(18,), options={"fft_length": 16}))


@pytest.mark.parametrize(
    ("build", "shape"),
    [
        (lambda: single("ABS", (2, 5)), ()),
        (lambda: single("CONV_2D", (1, 4, 4, 2), "int8", noise(3, 1, 1, 2)), (1, 2, 4, 3)),
        (halves, (3,)),
        (spectrum, (16,)),
    ],
)
def test_any_op_is_blocked_by_an_output_that_is_too_small(build, shape):
    model = build()
    last_output = model.graph.subgraphs[0].operators[0].outputs[-1]
    assert blockers(litegauge.fit(model, no_run=True)) == []
    result = litegauge.fit(edited(model, last_output, shape=shape), no_run=True)
    assert blockers(result) == [("small-output", [0])]


def test_a_kernel_that_resizes_its_output_is_not_blocked():
    model = single("SPACE_TO_DEPTH", (1, 4, 4, 1), block_size=2)
    assert blockers(litegauge.fit(edited(model, 1, shape=(1, 1, 1, 1)), no_run=True)) == []
