import models
import pytest
from compat.helpers import failed
from support import build_delegate, needs_compiler


@needs_compiler
def test_an_external_delegate(benchmark, tmp_path):
    library = build_delegate("idle", tmp_path / "libtest.so")
    flag = f"--external_delegate_path={library}"
    assert "will not be executed by the delegate" in benchmark(models.dense(), flag).out
    failed(benchmark(models.dense(), flag, "--require_full_delegation=1"), "Disallowed CPU")
    late = "--external_delegate_options=mode:late;url:a:b"
    failed(benchmark(models.dense(), flag, late), "crashed with SIGABRT")


@pytest.mark.parametrize("flags", [(), ("--use_xnnpack=false",)])
def test_full_delegation_fails_without_an_explicit_delegate(benchmark, flags):
    outcome = benchmark(models.dense(), "--require_full_delegation=true", *flags)
    failed(outcome, "ERROR: Disallowed CPU fallback detected.\n")
    assert "Give --use_xnnpack=true" in outcome.err


@needs_compiler
def test_each_of_two_delegates_gets_a_line(benchmark, tmp_path):
    library = build_delegate("idle", tmp_path / "libtest.so")
    outcome = benchmark(models.dense(), f"--external_delegate_path={library}", "--use_xnnpack=1")
    assert (
        "INFO: EXTERNAL delegate created.\n"
        "INFO: Going to apply 2 delegates one after another.\n"
        "INFO: Though EXTERNAL delegate is explicitly applied, the model graph will not be "
        "executed by the delegate.\n"
        "INFO: Explicitly applied XNNPACK delegate, and the model graph will be completely "
        "executed by the delegate.\n"
    ) in outcome.out
