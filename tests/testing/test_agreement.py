import inspect
import subprocess
import sys
from unittest import SkipTest

import pytest
from support import needs_micro

from litegauge import UsageError, diff
from litegauge.session.opening import SESSION_TYPES
from litegauge.testing import Builder, assert_backends_agree, kernel_cases


@pytest.mark.parametrize("case", kernel_cases(["conv_2d", "softmax"], "int8", cases=2))
def test_cases_are_parameters(case, request):
    assert request.node.name.endswith(f"[{case.op}-int8-{case.number}]")
    assert_backends_agree(case, backend="xnnpack")


def test_workers_outlive_an_assertion(monkeypatch):
    first, second = kernel_cases("add", "int8", cases=2)
    assert_backends_agree(first, backend="xnnpack")
    monkeypatch.delitem(SESSION_TYPES, "worker")
    assert_backends_agree(second, backend="xnnpack")


def test_a_disagreement_comes_with_its_smallest_case():
    with pytest.raises(AssertionError, match=r"(?s)on xnnpack: the output is .*smallest: 1x"):
        for case in kernel_cases("conv_2d", "float32"):
            assert_backends_agree(case, backend="xnnpack", strict=True)


@needs_micro
def test_a_missing_kernel_skips_the_test():
    with pytest.raises(SkipTest, match=r"micro: .*INT8"):
        assert_backends_agree(kernel_cases("exp", "int8")[0], backend="micro")


def test_any_model_goes_through_diff():
    b = Builder()
    model = b.build(b.fully_connected(b.input((64, 1), "int8", scale=1), [[1.0]], scale=4))
    assert_backends_agree(model, backend="xnnpack", cases=2)
    with pytest.raises(AssertionError, match="FULLY_CONNECTED"):
        assert_backends_agree(model, backend="xnnpack", cases=2, strict=True)


def test_a_misspelt_option_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'backend'"):
        assert_backends_agree(kernel_cases("add")[0], backends=["xnnpack"])


def test_the_kit_needs_no_pytest_and_exits_cleanly():
    script = (
        "import sys; sys.modules['pytest'] = None; from litegauge.testing import *;"
        "assert_backends_agree(kernel_cases('add')[0], backend='builtin')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("option", ["seed", "cases"])
def test_a_case_refuses_the_options_of_other_models(option):
    with pytest.raises(UsageError, match=f"has no option '{option}'"):
        assert_backends_agree(kernel_cases("add")[0], **{option: 1})


def test_help_names_every_keyword():
    listed = inspect.signature(assert_backends_agree).parameters
    for name in inspect.signature(diff).parameters:
        assert name in listed or f"`{name}`" in assert_backends_agree.__doc__
