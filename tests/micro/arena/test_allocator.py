"""Arenas to the byte, against figures measured on 32-bit builds of TFLite Micro under QEMU."""

import csv
from pathlib import Path

import pytest
from micro import networks
from micro.measured import (
    MEASURED,
    branches,
    resource_variables,
)
from micro.networks import M4, TARGETS
from support import needs_micro

import litegauge
from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import TARGETS as ALL_TARGETS
from litegauge.micro.fit.analysis import analyze


def figures(fit):
    return fit.layout.head_bytes, fit.layout.tail_bytes, fit.min_arena_bytes


@pytest.mark.parametrize("name", MEASURED)
def test_the_arena_is_the_measured_one(name):
    build, *measured = MEASURED[name]
    result = litegauge.fit(build(), no_run=True)
    assert result.blockers == []
    for target, (head, tail, least) in zip(TARGETS, measured * 3, strict=False):
        fit = result.targets[target]
        assert (*figures(fit), fit.exact) == (head, tail, align_up(least), True), target


@needs_micro
def test_the_head_is_that_of_the_real_planner():
    """With the reference kernels, these ops' buffers do not depend on the width of a pointer."""
    for model in (networks.tangle(1, 60), branches(), resource_variables()):
        with litegauge.MicroRunner(model) as runner:
            head = runner.allocations().head_bytes
        assert litegauge.fit(model, no_run=True).targets[M4].layout.head_bytes == head


def too_high_figures(shared, truth_file):
    """Check each row of a truth file. Returns the excess of each model that has any."""
    with (shared / "reference" / truth_file).open() as file:
        rows = list(csv.DictReader(file))
    targets = [ALL_TARGETS[name] for name in {row["target"] for row in rows}]
    files = {row["file"] for row in rows}
    analyses = {name: analyze(litegauge.Model(shared / name), targets, None) for name in files}
    too_high = {}
    for row in rows:
        fit = analyses[row["file"]].target_fit(ALL_TARGETS[row["target"]])
        excess = fit.min_arena_bytes - align_up(int(row["min_arena"]))
        assert figures(fit)[:2] == (int(row["head"]), int(row["tail"])), row
        if excess:
            assert not fit.exact, row
            too_high.setdefault(Path(row["file"]).stem, set()).add(excess)
    return too_high


TOO_HIGH_ON_ARM = {
    "add_n_9_inputs_int8": {48},
    "fc_per_channel_int16": {16},
    "fc_per_channel_int8": {16},
    "fc_per_channel_runtime_weights_int8": {16},
    "synth_fc1": {16},
    "synth_fc3": {16},
}


def test_every_measured_public_model(shared):
    assert too_high_figures(shared, "arena-truth.csv") == TOO_HIGH_ON_ARM


def test_every_measured_public_model_on_the_other_targets(shared):
    matmuls = {"batch_matmul_const_rhs_int8": {16}, "batch_matmul_rank2_int8": {16}}
    assert too_high_figures(shared, "arena-truth-more.csv") == TOO_HIGH_ON_ARM | matmuls


@pytest.mark.parametrize("target", ALL_TARGETS.values(), ids=ALL_TARGETS)
def test_an_external_variable_table_leaves_only_the_tail(target):
    model = resource_variables()
    count = litegauge.fit(model, no_run=True).resource_variables
    inside = analyze(model, [target], None)
    outside = analyze(model, [target], None, external_variables=True)
    before, after = inside.target_fit(target).layout, outside.target_fit(target).layout
    assert after.buffers == before.buffers
    # The table also aligns the tail, so the later padding may differ.
    assert abs(before.tail_bytes - after.tail_bytes - (12 + 20 * count)) < 32
    assert after.tail_bytes < before.tail_bytes
    assert inside.notes == []
    assert f"needs {align_up(116 + 12 + 20 * count)} bytes" in outside.notes[0].message
