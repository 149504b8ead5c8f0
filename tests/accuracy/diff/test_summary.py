"""The warnings that diff adds to those of its modes."""

import models
import numpy as np
from support import codes

import litegauge


def test_no_reproducer_is_written_without_a_mismatch(tmp_path):
    folder = tmp_path / "bug"
    result = litegauge.diff(models.dense(), backend="builtin", cases=2, reproducer=folder)
    assert (codes(result), result.reproducer, folder.exists()) == (["no-reproducer"], None, False)
    assert result.warnings[0].message == "No reproducer was written: there is no mismatch."


def test_no_reproducer_is_written_of_dumped_ops_that_share_state(tmp_path):
    folder = tmp_path / "bug"
    wrong = {"inputs": [np.float32([1])], "expected": [np.float32([5])]}
    result = litegauge.diff(models.counter(), **wrong, stateful=True, reproducer=folder)
    assert (result.verdict, result.reproducer, folder.exists()) == ("mismatch", None, False)
    assert codes(result) == ["no-reproducer"]
    assert result.warnings[0].message.endswith("the base gave no values to expect.")


def test_a_backend_that_is_its_own_base_is_warned_of():
    result = litegauge.diff(models.dense(), base="builtin", backend="builtin", cases=2)
    assert (result.verdict, codes(result)) == ("identical", ["same-backend"])
    assert result.warnings[0].message.startswith("builtin was compared with itself.")


def test_two_models_may_share_a_backend():
    result = litegauge.diff(models.dense(), models.dense(), backend="builtin", cases=2)
    assert (result.base, codes(result)) == ("builtin", [])
