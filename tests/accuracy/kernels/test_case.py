from dataclasses import replace

import numpy as np

from litegauge.accuracy.kernels.case import build
from litegauge.accuracy.kernels.runner import Runner
from litegauge.model.analysis.defects import find_defects
from litegauge.session.config import RuntimeConfig
from litegauge.testing import kernel_cases

COMMON = """ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEQUANTIZE FULLY_CONNECTED
LEAKY_RELU LOGISTIC MAX_POOL_2D MEAN MUL PACK PAD QUANTIZE RELU RESHAPE SOFTMAX SPLIT STRIDED_SLICE
SUB SVDF TANH TRANSPOSE TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK"""


def test_the_base_runs_every_case_and_its_simplest_form():
    cases = kernel_cases(cases=3, seed=11)
    assert {case.op for case in cases} >= set(COMMON.split())
    assert len({case.op for case in cases}) >= 30
    simplest = [replace(case, _choices=()) for case in cases if not case.number]
    with Runner(RuntimeConfig("reference")) as runner:
        for case in cases + simplest:
            built = build(case)
            outcome = runner.run(built)
            assert outcome.kind == "ran", (case, outcome.message)
            stored = [(port.tensor.shape, port.tensor.type) for port in built.entry.outputs]
            assert [(each.shape, each.dtype.name) for each in outcome.outputs] == stored, case
            assert all(np.isfinite(each).all() for each in outcome.outputs), case
            assert not find_defects(case.model.graph), case


def test_a_case_depends_only_on_its_name_and_seed():
    def data(case):
        build.cache_clear()
        return bytes(case.model), [each.tobytes() for each in case.inputs]

    alone = kernel_cases("conv_2d", "int8", cases=2)[1]
    (among,) = (case for case in kernel_cases(cases=5) if str(case) == "CONV_2D-int8-1")
    assert data(alone) == data(among) != data(kernel_cases("conv_2d", "int8", seed=1)[1])


def test_convolutions_cover_their_options_and_do_not_saturate():
    cases = kernel_cases("conv_2d", "int8", cases=60)
    ops = [case.model.graph.subgraphs[0].operators[0] for case in cases]
    for option, count in {"strideW": 3, "padding": 2, "dilationHFactor": 3}.items():
        assert len({op.option(option) for op in ops}) == count
    assert len({op.option("fusedActivationFunction") for op in ops}) == 4
    with Runner(RuntimeConfig("reference")) as runner:
        outputs = [runner.run(build(case)).outputs[0] for case in cases]
    assert np.median([np.mean((y > -128) & (y < 127)) for y in outputs]) > 0.4
