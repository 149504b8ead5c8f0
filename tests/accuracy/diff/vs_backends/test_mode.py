"""One model on several backends."""

import shlex
import struct
import subprocess
import sys

import models
import numpy as np
import pytest
from support import build_delegate, codes, needs_compiler, needs_micro

import litegauge
from litegauge import Model, RunError
from litegauge.render.views.diff import sentence
from litegauge.testing import Builder, quantized, weights


def quarter(*scales):
    """Each int8 layer copies its input to another scale. At scale 4 every backend differs."""
    b = Builder()
    x = b.input((1, 64), "int8", scale=1.0)
    for scale in scales:
        identity = quantized(np.eye(64), 1.0)
        x = b.fully_connected(x, identity, scale=scale, zero_point=0)
    return b.build(x)


def overlapping():
    """The offline plan puts two tensors that are both still needed at offset 0."""
    b = Builder()
    x = b.input((1, 16))
    first, second = b.abs(x), b.neg(x)
    total = first + second
    offsets = [0 if index in (first.index, second.index) else -1 for index in range(4)]
    plan = struct.pack("<7i", 1, 1, 4, *offsets)
    return b.build(total, metadata={"OfflineMemoryAllocation": plan})


def pytest_outcome(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_reproducer.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_rounding_is_told_apart_from_what_it_grows_into(cli, saved, tmp_path):
    outcome = cli("diff", saved(quarter(4.0, 0.25)), "--save", tmp_path / "diff.json")
    result = litegauge.load(tmp_path / "diff.json")
    assert (outcome.code, result.verdict, result.first_mismatch) == (0, "rounding", None)
    assert "accumulated rounding reaches 16 steps" in outcome.words
    assert max(map(len, outcome.out.splitlines()[1:])) <= 80
    found = next(each for each in result.comparisons if each.backend == "xnnpack")
    assert [op.own.max_error for op in found.operators] == [1, 0]
    assert [op.inherited.max_error for op in found.operators] == [0, 16]
    assert (found.outputs[0].max_error, found.outputs[0].unit) == (16, "steps")
    assert (result.cases, result.passing_atol) == (20, 1)


def test_strict_finds_the_op_and_the_reported_tolerance_passes(cli, saved):
    arguments = ("diff", saved(quarter(1.0, 4.0)), "--backend", "xnnpack", "--cases", 2)
    outcome = cli(*arguments, "--strict", "--json")
    assert (outcome.code, outcome.json["verdict"]) == (1, "mismatch")
    assert outcome.json["first_mismatch"] == {"index": 1, "name": "FULLY_CONNECTED"}
    assert cli(*arguments, "--atol", outcome.json["passing_atol"]).code == 0


@needs_compiler
def test_the_reproducer_is_one_op_that_fails_in_pytest_and_compiles(tmp_path):
    folder = tmp_path / "new" / "bug"
    options = {"backend": "xnnpack", "cases": 2, "strict": True, "reproducer": folder}
    assert litegauge.diff(quarter(1.0, 4.0), **options).reproducer == str(folder)
    assert len(Model(folder / "model.tflite").graph.subgraphs[0].operators) == 1
    assert "1 failed" in pytest_outcome(folder).stdout
    on_base = litegauge.run(
        folder / "model.tflite", inputs=folder / "inputs.npz", backend="reference"
    )
    np.testing.assert_array_equal(
        *on_base.arrays.values(), np.load(folder / "expected.npz")["arr_0"]
    )
    (folder / "use.c").write_text(
        '#include "reproducer.h"\nint f(void) { return reproducer_input_0[0]; }'
    )
    subprocess.run(["cc", "-std=c11", "-Werror", "-c", "use.c"], cwd=folder, check=True)


@needs_micro
@pytest.mark.parametrize("sides", [{"backend": "micro"}, {"base": "micro", "backend": "builtin"}])
def test_a_plan_that_overlaps_live_tensors_is_a_mismatch_of_no_op(sides):
    result = litegauge.diff(overlapping(), cases=2, **sides)
    assert (result.verdict, result.first_mismatch, result.exit_code) == ("mismatch", None, 1)
    assert "on micro: the whole model differs from its own ops" in sentence(result)
    assert all(op.verdict != "mismatch" for each in result.comparisons for op in each.operators)


@needs_micro
def test_a_wrong_kernel_is_found_at_its_op():
    b = Builder()
    x = b.abs(b.input((1, 256), "int16", scale=1e-3))
    model = b.build(b.rsqrt(x, scale=1e-3, zero_point=0))
    # Micro interpolates a table that is far too coarse near zero.
    result = litegauge.diff(model, backend="micro", cases=2, range={0: (1, 200)})
    assert (result.verdict, result.first_mismatch.index) == ("mismatch", 1)


@needs_compiler
@pytest.mark.parametrize("mode", ["crash", "late"])
def test_a_crash_on_one_side_is_a_finding(tmp_path, mode):
    library = build_delegate("idle", tmp_path / "d.so")
    result = litegauge.diff(
        models.dense(), delegate=library, delegate_option={"mode": mode}, cases=2
    )
    (found,) = result.comparisons
    assert (result.verdict, found.crashed, result.passing_atol) == ("mismatch", True, None)
    assert "crashed with SIG" in sentence(result)


def assert_the_delegate_is_blamed(cli, saved, library, *flags):
    library.parent.mkdir(exist_ok=True)
    delegate = ("--delegate", build_delegate("greedy", library), "--delegate-option", "mode=fail")
    outcome = cli("diff", saved(models.dense()), *delegate, *flags, "--cases", 1, "--json")
    assert (outcome.code, outcome.json["verdict"], outcome.json["skipped"]) == (1, "mismatch", [])
    assert outcome.json["first_mismatch"] == {"index": 0, "name": "FULLY_CONNECTED"}


@needs_compiler
@pytest.mark.parametrize("path", ["libmine.so", "libnpu_support.so", "types/libmine.so"])
def test_a_failing_delegate_is_a_mismatch_whatever_its_path(cli, saved, tmp_path, path):
    assert_the_delegate_is_blamed(cli, saved, tmp_path / path)


@needs_compiler
def test_a_failing_delegate_is_a_mismatch_whatever_the_path_of_python(cli, saved, tmp_path):
    python = tmp_path / "unsupported" / "types" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    assert_the_delegate_is_blamed(cli, saved, tmp_path / "libmine.so", "--python", python)


@needs_micro
def test_a_backend_that_lacks_an_op_is_skipped_and_nothing_compared_fails():
    b = Builder()
    model = b.build(b.tile(b.input((1, 2)), [2, 2], shape=(2, 4)))
    result = litegauge.diff(model, backend=["micro", "builtin"], cases=2)
    assert (result.verdict, result.exit_code) == ("identical", 3)
    assert "no kernel for TILE" in result.skipped[0].reason
    with pytest.raises(RunError, match="nothing was compared"):
        litegauge.diff(model, backend="micro")


@needs_micro
@pytest.mark.parametrize("stateful", [False, True])
def test_ops_that_share_a_resource_are_checked_together(stateful):
    result = litegauge.diff(models.counter(), backend="micro", cases=3, stateful=stateful)
    assert {op.verdict for op in result.comparisons[0].operators} == {"identical"}
    assert codes(result) == ([] if stateful else ["stateful"])


def test_a_variable_carries_over_in_the_slices_as_in_the_model():
    random, b = np.random.default_rng(0), Builder()
    constants = (random.normal(size=shape).astype(np.float32) for shape in ((4, 8), (4, 4), (4,)))
    state = b.rnn(b.input((1, 8)), *constants, b.variable((1, 4)), shape=(1, 4), activation="tanh")
    result = litegauge.diff(b.build(state * 2.0), backend="builtin", cases=4, stateful=True)
    assert (result.exit_code, codes(result)) == (0, [])
    assert result.comparisons[0].graph[0].verdict == "identical"


def test_a_random_op_is_listed_and_a_flat_output_is_warned_of():
    b = Builder()
    x = b.input((4,))
    noise = b.random_uniform([4], shape=(4,), dtype="float32")
    result = litegauge.diff(b.build(x * 1e-4 + noise * 1e-4 + 1.0), backend="builtin", cases=3)
    assert [op.name for op in result.comparisons[0].operators if not op.own] == ["RANDOM_UNIFORM"]
    assert (result.verdict, codes(result)) == ("rounding", ["not-isolated", "flat-outputs"])


def test_what_correct_float_kernels_do_is_no_mismatch():
    random, b = np.random.default_rng(0), Builder()
    x = b.input((1, 4096))
    half = b.dequantize(random.normal(size=(8, 4096)).astype(np.float16), dtype="float32")
    outputs = (
        b.fully_connected(x, half, None),
        b.fully_connected(x, random.normal(size=(1, 4096))),
        b.fully_connected(x, weights(random.normal(size=(1, 4096)), "int8"), None),
        b.softmax(x + np.where(np.arange(4096) % 2, -np.inf, 0).astype(np.float32)),
        b.relu(b.sqrt(b.sin(x * 9.0))),
    )
    result = litegauge.diff(b.build(*outputs), backend="xnnpack")
    assert result.verdict == "rounding"
    assert "not-isolated" not in codes(result)


def test_a_loop_is_checked_as_one_op_on_shapes_set_at_run_time():
    b = Builder()
    cond, body = b.subgraph("cond"), b.subgraph("body")
    cond.output(cond.less(cond.input((1,)), np.float32([5])))
    body.output(body.input((1,)) + 1.5)
    total = b.reshape(b.sum(b.input((1, -1)), [1]), [1])
    model = b.build(b.while_(total, cond_subgraph_index=cond, body_subgraph_index=body))
    result = litegauge.diff(model, backend="xnnpack", cases=3, shape={0: (1, 7)})
    assert result.exit_code == 0
    assert all(op.own for op in result.comparisons[0].operators)
