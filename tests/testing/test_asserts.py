import subprocess
import sys
from unittest import SkipTest

import numpy as np
import pytest
from support import needs_micro

from litegauge import UsageError
from litegauge.accuracy.kernels import judge
from litegauge.testing import Builder, assert_backends_agree, assert_outputs_close, kernel_cases

ONE, TWO = np.float32([1]), np.float32([1, 2])


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance"),
    [
        (np.float32([0.1, np.nan, -np.inf]), [0.1, np.nan, -np.inf], {}),
        (np.int8([[5, 7]]), [[6, 6]], {"atol": 1}),
        (np.float32([101, 0.5]), [100, 0], {"atol": 0.5, "rtol": 0.005}),
        ({"a": ONE, "b": TWO}, {"b": [1, 2], "a": [1]}, {}),
        ({"only": TWO}, [1, 2], {}),
        ([ONE, TWO], [[1], [1, 2]], {}),
        ({"ragged": [ONE, TWO]}, {"ragged": [ONE, TWO]}, {}),
        (np.array([b"a", b"bc"], object), [b"a", b"bc"], {}),
    ],
)
def test_close_outputs_pass(actual, expected, tolerance):
    assert assert_outputs_close(actual, expected, **tolerance) is None


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (
            np.int8([0, 127]),
            np.int8([0, -128]),
            r"is 127 at \[1\], not -128: off by 255, with 1 of",
        ),
        (np.uint64([2**63 + 2]), np.uint64([2**63]), "off by 2,"),
        (np.float32([np.nan]), [1], "is nan at"),
        (np.zeros((1, 3)), np.zeros(3), "has shape 1x3, not 3"),
        ({"a": ONE}, {"b": ONE}, "expected output 'b'; found output 'a'"),
        ({"a": ONE, "b": TWO}, {"a": ONE, "b": TWO + 3}, "output 'b' is 1.0 at"),
        ([ONE], [ONE, TWO], "expected output 0, output 1; found output 0"),
        ({}, {}, "no outputs to compare"),
        ([], [], "no outputs to compare"),
    ],
)
def test_a_difference_is_located(actual, expected, message):
    with pytest.raises(AssertionError, match=message):
        assert_outputs_close(actual, expected, atol=1)


def test_a_tolerance_cannot_be_nan():
    with pytest.raises(UsageError, match="atol"):
        assert_outputs_close(ONE, ONE, atol=float("nan"))


@pytest.mark.parametrize("case", kernel_cases(["conv_2d", "softmax"], "int8", cases=2))
def test_cases_are_parameters(case, request):
    assert request.node.name.endswith(f"[{case.op}-int8-{case.number}]")
    assert_backends_agree(case, backend="xnnpack")


def test_workers_outlive_an_assertion(monkeypatch):
    first, second = kernel_cases("add", "int8", cases=2)
    assert_backends_agree(first, backend="xnnpack")
    monkeypatch.delattr(judge, "open_session")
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
