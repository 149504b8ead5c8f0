import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import build_delegate, needs_compiler, needs_micro

import litegauge
from litegauge.accuracy.kernels.case import build
from litegauge.accuracy.kernels.judge import Outcome, Runner
from litegauge.model.analysis.defects import find_defects
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import SESSION_TYPES
from litegauge.session.python_worker.client import WorkerSession
from litegauge.testing import kernel_cases

COMMON = """ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEQUANTIZE FULLY_CONNECTED
LEAKY_RELU LOGISTIC MAX_POOL_2D MEAN MUL PACK PAD QUANTIZE RELU RESHAPE SOFTMAX SPLIT STRIDED_SLICE
SUB SVDF TANH TRANSPOSE TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK"""


@pytest.fixture(scope="module")
def delegated(tmp_path_factory):
    library = build_delegate("greedy", tmp_path_factory.mktemp("delegate") / "libgreedy.so")

    def kernels(mode, **options):
        chosen = {"delegate": library, "delegate_option": {"mode": mode}}
        return litegauge.kernels(op="logistic", type="float32", cases=5, **chosen, **options)

    return kernels


def spoil(monkeypatch, backend, change):
    """Pass each outcome on one backend through `change(case, outcome)`."""
    real = Runner.run

    def run(self, case):
        outcome = real(self, case)
        return change(case, outcome) if self.config.backend == backend else outcome

    monkeypatch.setattr(Runner, "run", run)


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


def test_the_table_and_the_saved_result(cli, tmp_path):
    flags = ["--op", "conv_2d,Reshape", "--backend", "xnnpack", "--cases", 4]
    outcome = cli("kernels", *flags, "--save", tmp_path / "r.json")
    assert (outcome.code, outcome.err) == (0, "")
    assert "24 cases of 2 ops against reference (seed 0)" in outcome.out
    assert "op xnnpack CONV_2D rounding RESHAPE identical" in outcome.words
    result = litegauge.load(tmp_path / "r.json")
    assert [each.identical + each.rounding for each in result.kernels] == [4] * 6
    assert cli("kernels", *flags, "--strict").code == 1


@needs_micro
def test_a_missing_kernel_is_not_a_failure(cli):
    outcome = cli("kernels", "--op", "exp", "--op", "mirror_pad", "--cases", 2)
    assert outcome.code == 0
    assert "identical 2/6" in outcome.words
    assert "micro int8 EXP, int16 EXP, int16 MIRROR_PAD" in outcome.words
    assert max(map(len, outcome.out.splitlines())) <= 80


@needs_micro
def test_a_backend_that_ran_nothing_has_not_passed():
    options = {"op": "exp", "type": "int8", "cases": 1}
    (warning,) = litegauge.kernels(backend=["micro", "builtin"], **options).warnings
    assert warning.code == "nothing-compared"
    with pytest.raises(litegauge.RunError, match="nothing was compared on micro"):
        litegauge.kernels(backend="micro", **options)


def test_a_failure_shrinks_to_its_cause(monkeypatch):
    def wrong_past_eight_channels(case, outcome):
        (op,) = case.entry.subgraph.operators
        if case.inputs[0].shape[3] <= 8 or op.option("strideW") == 1:
            return outcome
        return Outcome("ran", outputs=[outcome.outputs[0] ^ 64])

    spoil(monkeypatch, "builtin", wrong_past_eight_channels)
    result = litegauge.kernels(op="conv_2d", type="int8", backend="builtin")
    (finding,), (kernel,) = result.findings, result.kernels
    assert (result.exit_code, finding.fault, finding.count) == (1, "mismatch", kernel.failed)
    assert 0 < kernel.failed < kernel.compared == 20
    assert finding.description.startswith("1x1x1x9 ")
    assert "stride=(1, 2), dilation=(1, 1), padding=valid, activation=none" in finding.description


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y[None], "has shape 1x1, not 1"),
        (lambda y: y.astype(float), "is float64, not float32"),
        (lambda y: y * np.float32("nan"), "is nan at [0]"),
    ],
)
def test_a_wrong_shape_type_or_nan_is_a_mismatch(monkeypatch, tmp_path, change, message):
    spoil(monkeypatch, "builtin", lambda _, ran: replace(ran, outputs=[change(ran.outputs[0])]))
    result = litegauge.kernels(op="neg", backend="builtin", cases=1, atol=1e9)
    assert message in result.findings[0].message
    litegauge.save(result, tmp_path / "r.json")
    assert litegauge.load(tmp_path / "r.json") == result


def test_a_reproducer_fails_as_the_case_did(tmp_path):
    options = {"op": "average_pool_2d", "type": "float32", "backend": "xnnpack", "strict": True}
    (finding,) = litegauge.kernels(reproducer=tmp_path / "new", **options).findings
    test = runpy.run_path(f"{finding.reproducer}/test_reproducer.py")["test_outputs_match"]
    with pytest.raises(AssertionError) as caught:
        test()
    assert str(caught.value) == finding.message


def test_a_crash_of_the_base_is_a_finding(monkeypatch, tmp_path):
    spoil(monkeypatch, "reference", lambda *_: Outcome("crash", "crashed with SIGSEGV"))
    result = litegauge.kernels(op="neg", backend="builtin", cases=5, reproducer=tmp_path)
    (finding,) = result.findings
    assert (finding.backend, finding.count, result.kernels[0].skipped) == ("reference", 3, 5)
    runpy.run_path(f"{finding.reproducer}/test_reproducer.py")["test_outputs_match"]()


def test_a_crash_that_does_not_recur_says_so(monkeypatch):
    crashes = [Outcome("crash", "crashed with SIGABRT")]
    spoil(monkeypatch, "builtin", lambda _, outcome: crashes.pop() if crashes else outcome)
    (finding,) = litegauge.kernels(op="neg", backend="builtin", cases=2).findings
    assert "did not recur" in finding.message


def test_a_crash_at_exit_is_a_finding(monkeypatch, cli):
    def close(self):
        if self.config.backend == "builtin":
            raise litegauge.RunError("builtin crashed with SIGABRT while exiting")

    monkeypatch.setattr(WorkerSession, "close", close)
    outcome = cli("kernels", "--op", "neg", "--backend", "builtin", "--cases", 1)
    assert outcome.code == 1 and "A crash on builtin" in outcome.out


def test_workers_are_reused(monkeypatch):
    started = []
    monkeypatch.setitem(
        SESSION_TYPES, "worker", lambda config: started.append(config) or WorkerSession(config)
    )
    litegauge.kernels(op=["add", "pad"], backend="builtin", cases=5)
    assert [each.backend for each in started] == ["reference", "builtin"]


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "fault", "failed", "words"),
    [
        ("idle", "mismatch", 5, "the output is"),
        ("fail", "error", 5, "failed while running"),
        ("crash", "crash", 3, "SIGSEGV"),
        ("hang", "timeout", 1, "timed out"),
    ],
)
def test_a_faulty_delegate(delegated, mode, fault, failed, words):
    result = delegated(mode, timeout=1 if mode == "hang" else None)
    (finding,), (kernel,) = result.findings, result.kernels
    assert (finding.fault, kernel.failed, kernel.skipped) == (fault, failed, 5 - failed)
    assert words in finding.message and "libgreedy.so" in finding.backend
    assert mode == "hang" or finding.description == "1 -> 1"


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "message"), [("decline", "did not take the op"), ("refuse", "failed while loading")]
)
def test_a_delegate_that_runs_nothing_gets_no_credit(delegated, mode, message):
    with pytest.raises(litegauge.RunError, match=message):
        delegated(mode)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--op conv2d", "Did you mean 'CONV_2D'?"),
        ("--type uint4", "no cases for type 'uint4'"),
        ("--op neg --type int8", "there are no int8 cases for NEG"),
        ("--cases 0", "--cases must be a whole number from 1"),
        ("--seed -1", "--seed must be"),
        ("--backend reference", "reference is the base too"),
        ("--strict --atol 1", "--strict allows no difference"),
        (f"--reproducer {Path(__file__).name}", "is a file, not a folder"),
    ],
)
def test_bad_options(cli, monkeypatch, flags, message):
    monkeypatch.chdir(Path(__file__).parent)
    outcome = cli("kernels", *flags.split())
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err


def test_a_fused_bound_that_falls_between_two_steps_is_rounding():
    result = litegauge.kernels(op="max_pool_2d", type="int8", seed=5, cases=200, backend="xnnpack")
    assert (result.kernels[0].failed, result.kernels[0].max_error) == (0, 1)
