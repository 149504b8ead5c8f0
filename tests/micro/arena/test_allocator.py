"""Arenas to the byte, against figures measured on Arm builds of TFLite Micro under QEMU."""

import csv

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


def test_every_measured_public_model(shared):
    with (shared / "reference/arena-truth.csv").open() as file:
        rows = list(csv.DictReader(file))
    results = {
        name: litegauge.fit(shared / name, no_run=True) for name in {r["file"] for r in rows}
    }
    too_high = set()
    for row in rows:
        fit = results[row["file"]].targets[row["target"]]
        excess = fit.min_arena_bytes - align_up(int(row["min_arena"]))
        assert figures(fit)[:2] == (int(row["head"]), int(row["tail"])), row
        assert excess == 0 or (not fit.exact and excess == (48 if "add_n" in row["file"] else 16))
        if excess:
            too_high.add(row["file"].removeprefix("arena/").removesuffix(".tflite"))
    assert too_high == {
        "add_n_9_inputs_int8",
        "fc_per_channel_int16",
        "fc_per_channel_int8",
        "fc_per_channel_runtime_weights_int8",
        "synth_fc1",
        "synth_fc3",
    }
