from types import SimpleNamespace

import models
import numpy as np
import pytest
from msgspec.structs import replace

from litegauge.checking.result import BaselineChange, CheckedModel
from litegauge.checking.rules import Rules
from litegauge.checking.steps.fingerprints import compare_fingerprints, fingerprint
from litegauge.checking.steps.latency import judge_slowdown
from litegauge.checking.steps.saved_row import compare_with_saved
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine
from litegauge.tensors.feed import Feed


def made(outputs, seed=0):
    """The fingerprint of a model that gave a row of these outputs in each case."""
    quantization = {"scale": 0.5} if outputs.dtype == np.int8 else {}
    model = models.passing(outputs.shape[1:], outputs.dtype.name, **quantization)
    feed = Feed(model, cases=len(outputs), seed=seed)
    return fingerprint(feed, SimpleNamespace(arrays={feed.entry.outputs[0].name: outputs}))


def change(old, new, is_same_cpu=True):
    return compare_fingerprints(
        made(old), made(new), is_same_cpu=is_same_cpu, tolerance=None
    ).change


@pytest.mark.parametrize("size", [1, 10, 50_000])
def test_floats_may_differ_in_their_last_bits_only(size):
    random = np.random.default_rng(size)
    old = random.normal(size=(4, size)).astype(np.float32)
    one_off = old.copy()
    one_off[2, size // 2] += 0.05
    assert change(old, old.copy()) == "identical"
    assert (
        change(old, old * random.uniform(1 - 1e-5, 1 + 1e-5, old.shape).astype("f")) == "rounding"
    )
    assert change(old, old * np.float32(1.002)) == "changed"
    assert change(old, one_off) == "changed"
    assert change(old, np.roll(old, 1)) == "changed"
    assert change(np.zeros_like(old), np.full_like(old, np.nan)) == "changed"


def test_one_step_is_a_change_unless_the_cpu_is_another():
    old = np.arange(40, dtype=np.int8).reshape(4, 10)
    assert change(old, old + 1) == "changed"
    assert change(old, old + 1, is_same_cpu=False) == "rounding"
    assert change(old, old + 2, is_same_cpu=False) == "changed"
    assert change(old.astype(np.int32), old.astype(np.int32) + 1, is_same_cpu=False) == "changed"
    assert change(old, old[:, :5]) == "changed"


def test_saved_sums_keep_their_signs():
    assert made(np.ones((2, 4), np.float32)).outputs[0].sums == [1, -1, -1, -1, 1, 1, -1, 1]


def row(sha256="a", **fields):
    machine = local_machine()
    defaults = {"host": machine, "timing_host": machine, "change": BaselineChange(model="same")}
    return CheckedModel(name="m", sha256=sha256, **defaults | fields)


def test_other_inputs_and_flat_outputs_prove_nothing():
    flat = np.ones((4, 3), np.float32)
    old = row(fingerprint=made(flat), host=replace(local_machine(), numpy="1.0"))
    other_inputs = compare_with_saved(row(fingerprint=made(flat, seed=1)), old, Rules({}))
    assert other_inputs.change == "unknown"
    assert "numpy was 1.0" in other_inputs.reason
    assert compare_with_saved(row("b", fingerprint=made(flat)), old, Rules({})).change == "unknown"
    assert compare_with_saved(row(fingerprint=made(flat)), old, Rules({})).change == "identical"


@pytest.mark.parametrize(
    ("factor", "fields", "expected"),
    [
        (2.0, {}, "failed"),
        (1.2, {}, "undecided"),
        (1.0, {}, "undecided"),
        (0.5, {}, "passed"),
        (2.0, {"timing_host": replace(local_machine(), cpu="another")}, "undecided"),
        (0.5, {"warnings": [Notice("shared-cpu", "")]}, "undecided"),
    ],
)
def test_a_saved_time_is_judged_only_beyond_the_machines_drift(factor, fields, expected):
    times = np.array([99.0, 100.0, 101.0])
    old = row(process_medians_ns=list(times), **fields)
    new = row(process_medians_ns=list(factor * times))
    for is_strict in (False, True):
        rules = Rules({"fail_if_slower": "5%", "fail_if_unsure": is_strict})
        judged = judge_slowdown(new, None, SimpleNamespace(rules=rules, old_row=old))
        assert judged.gates[0].status == expected
        assert judged.outcome == ("failed" if is_strict and expected == "undecided" else expected)
