"""A delegate that took no op gets no credit for agreeing."""

import models
import pytest
from support import build_delegate, codes, needs_compiler

import litegauge
from litegauge.testing import Builder


@pytest.mark.parametrize(("base", "backend"), [("reference", "xnnpack"), ("xnnpack", "builtin")])
def test_xnnpack_without_an_op_proves_nothing(base, backend):
    b = Builder()
    model = b.build(b.cumsum(b.input((1, 8)), 1))
    result = litegauge.diff(model, base=base, backend=backend, cases=2)
    assert codes(result) == ["not-delegated"]
    assert result.warnings[0].message.startswith("XNNPACK took no op")


def test_a_delegate_at_work_or_none_at_all_gives_no_warning():
    assert codes(litegauge.diff(models.dense(), backend=["xnnpack", "builtin"], cases=2)) == []


@needs_compiler
def test_an_idle_external_delegate_proves_nothing_although_xnnpack_takes_the_ops(tmp_path):
    delegate = build_delegate("idle", tmp_path / "libidle.so")
    result = litegauge.diff(models.dense(), backend="xnnpack", delegate=delegate, cases=2)
    assert codes(result) == ["not-delegated"]
    assert result.warnings[0].message.startswith("The delegate took no op")
