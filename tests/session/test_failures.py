import os
import pickle
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import models
import numpy as np
import pytest
from support import (
    BACKENDS,
    COMMAND,
    MICRO,
    build_delegate,
    hear_interrupts,
    needs_compiler,
    needs_linux,
    needs_micro,
    until,
)

import litegauge
from litegauge.model.builder.builder import Builder
from litegauge.testing import quantized


@pytest.fixture(scope="module")
def delegate(tmp_path_factory):
    return build_delegate("idle", tmp_path_factory.mktemp("delegate") / "libtest.so")


@needs_compiler
def test_a_delegate_that_takes_nothing_is_not_credited(delegate):
    result = litegauge.bench(models.dense(), backend="builtin", delegate=delegate, runs=2)
    assert result.benchmarks[0].delegation.delegated_ops == 0
    assert "not-delegated" in [warning.code for warning in result.warnings]


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "words"),
    [
        ("crash", "crashed with SIGSEGV while loading the model"),
        ("hang", "timed out after 0.5 s while loading the model"),
        ("refuse", "no such board"),
        ("late", "crashed with SIGABRT while freeing the model"),
    ],
)
def test_a_failing_runtime_gives_its_cause_and_no_latency(cli, saved, delegate, mode, words):
    options = ("--delegate", delegate, "--delegate-option", f"mode={mode}", "--runs", 2)
    limit = ("--timeout", 0.5) if mode == "hang" else ()
    outcome = cli("bench", saved(models.dense()), *options, *limit)
    assert (outcome.code, outcome.out) == (3, "")
    assert words in outcome.err
    assert len(outcome.err.splitlines()) == 2


@pytest.mark.parametrize("backend", ["builtin", MICRO])
def test_an_endless_invoke_times_out(backend):
    with pytest.raises(litegauge.RunError, match=r"timed out after 0\.5 s while running"):
        litegauge.bench(models.endless(), backend=backend, timeout=0.5, runs=1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_missing_kernel_is_named(backend):
    with pytest.raises(litegauge.RunError, match=r"no kernel for Mystery \(op 0\)") as caught:
        litegauge.bench(models.custom(), backend=backend, runs=1)
    assert (caught.value.kind, caught.value.phase) == ("unsupported", "load")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("edgetpu-custom-op", "compiled for an Edge TPU"),
        ("ethos-u", "compiled for an Ethos-U"),
        ("Landmarks2TransformMatrix", "made for MediaPipe"),
        ("FlexAddV2", "need TensorFlow"),
    ],
)
def test_a_known_custom_op_is_explained_and_no_upgrade_advised(code, words):
    with pytest.raises(litegauge.RunError, match=rf"no kernel for {code} \(op 0\)") as caught:
        litegauge.run(models.custom(code))
    assert words in caught.value.hint
    assert "upgrade" not in caught.value.hint


@needs_micro
@pytest.mark.parametrize(
    ("op", "activations", "weights", "words"),
    [
        ("conv_2d", "uint8", "uint8", r"op 0 \(CONV_2D\): uint8 is unsupported\nQuantize .* int8"),
        ("depthwise_conv_2d", "uint8", "uint8", r"UINT8.*\nQuantize the model to int8"),
        ("conv_2d", "float32", "int8", r"no hybrid kernels \(float32 activations with int8"),
        ("conv_2d", "float32", "float16", "no kernel for float32 activations with float16"),
    ],
)
def test_only_a_hybrid_model_is_called_hybrid(op, activations, weights, words):
    b = Builder()
    x = b.input((1, 4, 4, 1), activations, scale=None if activations == "float32" else 0.1)
    values = np.ones((1, 3, 3, 1))
    filters = values.astype(weights) if weights == "float16" else quantized(values, 1, 0, weights)
    with pytest.raises(litegauge.RunError, match=words):
        litegauge.run(b.build(b.op(op, x, b.constant(filters))), backend="micro")


@needs_linux
@pytest.mark.parametrize(
    ("name", "words"),
    [("libabsent.so", "No such file"), ("libm.so.6", "lacks tflite_plugin_create_delegate")],
)
def test_a_library_that_is_no_delegate_gives_no_traceback(name, words):
    with pytest.raises(litegauge.RunError, match=words) as caught:
        litegauge.run(models.dense(), delegate=name)
    assert "Traceback" not in str(caught.value)
    assert "--backend" not in caught.value.hint


@needs_linux
@pytest.mark.parametrize("backend", ["xnnpack", "compiled", MICRO])
def test_a_path_that_is_not_utf8_is_no_failure(cli, tmp_path, monkeypatch, backend):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))  # Where the worker's copy is made.
    path = folder / os.fsdecode(b"\xff.tflite")
    path.write_bytes(bytes(models.dense()))
    outcome = cli("run", path, "--backend", backend, "--json")
    assert outcome.code == 0
    assert outcome.json["model"]["name"].endswith("\ufffd.tflite")


def test_a_failed_invoke_names_the_op_and_verbose_shows_the_log(cli, saved):
    b = Builder()
    path = saved(b.build(b.gather(np.ones((3, 2), np.float32), b.input((1,), "int32", name="i"))))
    outcome = cli("bench", path, "--range", "i=9,9", "--runs", 1)
    assert (outcome.code, outcome.out) == (3, "")
    assert "while running the model: op 0 (GATHER)" in outcome.err
    assert "INFO:" not in outcome.err
    assert "INFO:" in cli("bench", path, "--range", "i=9,9", "--runs", 1, "--verbose").err


def test_an_accelerator_never_falls_back_to_the_cpu(cli, saved):
    outcome = cli("bench", saved(models.dense()), "--accelerator", "npu", "--runs", 1)
    assert (outcome.code, outcome.out) == (3, "")
    assert "there is no NPU here that runs every op" in outcome.err
    assert "never times the CPU in its place" in outcome.err


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "kind", "phase"),
    [
        ("crash", "crash", "load"),
        ("hang", "timeout", "load"),
        ("refuse", "error", "load"),
        ("late", "crash", "cleanup"),
    ],
)
def test_a_failure_is_data_whatever_the_delegate_is_called(tmp_path, mode, kind, phase):
    library = build_delegate("idle", tmp_path / "libnpu_support.types.so")
    timeout = 0.5 if mode == "hang" else None
    with pytest.raises(litegauge.RunError) as caught:
        litegauge.run(
            models.dense(), delegate=library, delegate_option={"mode": mode}, timeout=timeout
        )
    assert (caught.value.kind, caught.value.phase, caught.value.op) == (kind, phase, None)


def test_a_failed_invoke_carries_its_op_through_the_command_and_a_pickle():
    b = Builder()
    index = b.input((1,), "int32", name="i")
    model = b.build(b.gather(np.ones((3, 2), np.float32), index + 0))
    with pytest.raises(litegauge.RunError) as caught:
        litegauge.run(model, backend="builtin", range={"i": (9, 9)}, cases=2)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.phase, error.op) == ("error", "invoke", (1, "GATHER"))
    assert error.reason == "gather index out of bounds"
    assert error.message.startswith("case 1 of 2: builtin failed while running the model")


@needs_linux
def test_without_the_micro_wheel_the_rest_works(cli, tmp_path, monkeypatch):
    (tmp_path / "tflite_micro.py").write_text("raise ImportError('no wheel')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    outcome = cli("bench", "sample:dscnn", "--backend", "micro", "--backend", "builtin", "--runs=1")
    assert outcome.code == 2
    assert "only for Linux on x86-64" in outcome.err
    assert "builtin" in outcome.out


@needs_linux
def test_a_python_that_is_not_one_is_refused(cli):
    for python, words in (("/bin/false", "cannot run the worker"), ("/absent", "cannot start")):
        outcome = cli("bench", "sample:dscnn", "--python", python)
        assert (outcome.code, words in outcome.err) == (2, True)


def test_another_python_reports_its_own_versions():
    row = litegauge.bench(models.dense(), python=sys.executable, runs=1).benchmarks[0]
    assert row.host.numpy == np.__version__


def status(pid):
    """The fields of /proc/PID/stat from the state on, or none if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


@needs_linux
@needs_micro
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_parent_leaves_no_worker(saved, name):
    number = signal.Signals[name]
    command = [*COMMAND, "bench", saved(models.endless()), "--backend", "micro", "--runs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear_interrupts) as parent:

        def spinning():
            found = {p.name: status(p.name) for p in Path("/proc").glob("[0-9]*")}
            return [
                p for p, f in found.items() if f and int(f[1]) == parent.pid and int(f[11]) > 50
            ]

        (worker,) = until(spinning)
        os.kill(parent.pid, number)
        assert b"Traceback" not in parent.stderr.read()
    assert parent.returncode in (128 + number, -signal.SIGKILL)
    until(lambda: status(worker)[:1] in ([], ["Z"]))
