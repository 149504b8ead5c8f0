"""A GPU is judged by its precision: its rounding passes, and a fault does not."""

from dataclasses import replace

import models
import numpy as np
import pytest

import litegauge
from litegauge import Model
from litegauge.numerics import float16
from litegauge.session.config import RuntimeConfig
from litegauge.session.python_worker import client
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.output_check import OutputCheck

ON_GPU = {"accelerator": "software-gpu"}


def classifier():
    b = Builder()
    x = b.input((1, 32), "int8", scale=0.02)
    for layer in range(2):
        weights = np.random.default_rng(layer).normal(size=(32, 32)) / 32**0.5
        x = b.fully_connected(x, weights, scale=0.05)
    return b.build(b.softmax(x))


def plant_fault(monkeypatch, model, factor, *, only_in_whole_model=False):
    """Have the GPU alone get the second op's weights multiplied by `factor`."""
    subgraph = Model(model).graph.subgraphs[0]
    weights = subgraph.tensors[subgraph.operators[1].inputs[1]].values
    wrong = (weights * factor).astype(weights.dtype)
    load_spec = client.load_spec

    def faulty(config, transport, entry, *rest):
        spec = load_spec(config, transport, entry, *rest)
        if not config.uses_gpu or (only_in_whole_model and len(entry.subgraph.operators) == 1):
            return spec
        return replace(spec, model=bytes(spec.model).replace(weights.tobytes(), wrong.tobytes()))

    monkeypatch.setattr(client, "load_spec", faulty)


def test_rounding_keeps_what_would_overflow():
    values = np.array([1 + 2**-12, 1e6, np.inf], np.float32)
    assert float16.rounded(values).tolist() == [1, 1e6, np.inf]


@pytest.mark.parametrize("length", [1, 16, 1024])
@pytest.mark.parametrize("mean", [0, 1])
def test_the_allowance_covers_a_sum_in_float16_and_little_more(length, mean):
    random = np.random.default_rng(0)
    weights = random.normal(mean, size=(256, length)).astype(np.float32)
    data = float16.rounded(random.normal(mean, size=(1, length)).astype(np.float32))
    b = Builder()
    (subgraph,) = Model(b.build(b.fully_connected(b.input(data.shape), weights))).graph.subgraphs
    (op,) = subgraph.operators
    exact = data @ weights.T
    terms = data.astype(np.float16) * weights.astype(np.float16)
    error = np.abs(np.add.accumulate(terms, axis=1)[:, -1] - exact).max()
    values = {op.inputs[0]: data, op.outputs[0]: exact}
    assert error < float16.allowance(subgraph, op, op.outputs[0], values) < 30 * error


def test_a_quantized_model_passes_as_a_whole_too(software_gpu):
    result = litegauge.diff(classifier(), **ON_GPU)
    (comparison,) = result.comparisons
    assert (result.verdict, result.settings["precision"]) == ("rounding", "float16")
    assert comparison.graph[0].max_error > 0
    assert comparison.runtime_host.adapter.type == "software"


@pytest.mark.parametrize(("precision", "factor"), [("float16", 1.03), ("float32", 1.001)])
def test_a_fault_is_found_at_its_op(software_gpu, monkeypatch, precision, factor):
    model = models.dense(16, layers=3)
    plant_fault(monkeypatch, model, factor)
    (comparison,) = litegauge.diff(model, precision=precision, cases=4, **ON_GPU).comparisons
    assert [op.verdict == "mismatch" for op in comparison.operators] == [False, True, False]
    assert comparison.graph[0].verdict != "mismatch"


def test_a_fault_of_the_whole_graph_is_found(software_gpu, monkeypatch):
    plant_fault(monkeypatch, classifier(), 0.5, only_in_whole_model=True)
    result = litegauge.diff(classifier(), cases=4, **ON_GPU)
    assert (result.verdict, result.first_mismatch) == ("mismatch", None)
    assert "the whole model differs" in result.comparisons[0].finding


def test_an_op_is_not_blamed_for_the_rounding_of_its_input(software_gpu):
    b = Builder()
    model = b.build(b.floor(b.input((1, 2))))
    result = litegauge.diff(model, inputs=[np.array([[0.99999, 2.5]], np.float32)], **ON_GPU)
    assert (result.verdict, result.comparisons[0].outputs[0].max_error) == ("rounding", 1)


def test_kernels_pass(software_gpu):
    result = litegauge.kernels(op=["EXP", "MEAN"], type="float32", cases=3, **ON_GPU)
    assert [(each.rounding > 0, each.failed) for each in result.kernels] == [(True, 0)] * 2
    assert result.runtime_host.adapter.type == "software"


@pytest.mark.parametrize(("factor", "agree"), [(1, True), (1.1, False)])
def test_compare_allows_float16_its_rounding_alone(software_gpu, monkeypatch, factor, agree):
    model = Model(models.dense(64, layers=3))
    plant_fault(monkeypatch, model, factor)
    cpu = LiveSide("A", Feed(model, cases=3), RuntimeConfig())
    gpu = LiveSide("B", Feed(model, cases=3), RuntimeConfig.of(ON_GPU))
    check = OutputCheck(cpu, gpu)
    check.run(cpu, gpu)
    assert check.agreement().agree is agree
