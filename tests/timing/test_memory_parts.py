"""The parts of the peak, on models whose sizes are known."""

import sys

import models
import numpy as np
import pytest
from support import MICRO, needs_linux

import litegauge
from litegauge.session.protocol import ResidentMemory
from litegauge.testing import Builder
from litegauge.timing.memory import Memory, memory_of
from litegauge.timing.memory_parts import MemoryParts, Part, split

MIB = 2**20
RUNTIME_BYTES = 12 * MIB  # Above what an interpreter takes for itself, and below a missed part.

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="it tells only the peak")


def parts_of(model, backend, **options):
    (row,) = litegauge.bench(model, backend=backend, runs=1, warmup=0, **options).benchmarks
    return row.memory_parts, row.memory.peak_bytes


def widening(height):
    """Tensors of 1, 16, 32 and 1 channels. At a height of 512, a channel has 1 MiB."""
    b = Builder()
    x = b.input((1, height, 512, 1), name="x")
    for before, after in ((1, 16), (16, 32), (32, 1)):
        x = b.conv_2d(x, np.ones((after, 1, 1, before), np.float32))
    return b.build(x)


@pytest.mark.parametrize("backend", ["xnnpack", "builtin", "compiled", MICRO])
def test_xnnpack_holds_the_weights_twice(saved, backend):
    b = Builder()
    model = b.build(b.fully_connected(b.input((1, 2048)), np.ones((2048, 2048), np.float32)))
    parts, peak_bytes = parts_of(saved(model), backend)
    is_packed = backend in ("xnnpack", "compiled")
    assert parts.weights_bytes == pytest.approx((32 if is_packed else 16) * MIB, rel=0.01)
    assert ("weights_bytes" in parts.estimated) == is_packed
    _, runtime_bytes = parts_of(models.dense(), backend)  # What it takes for a model of no size.
    assert parts.other_bytes == pytest.approx(runtime_bytes, abs=4 * MIB)
    assert parts.weights_bytes + parts.activations_bytes + parts.other_bytes == peak_bytes


@pytest.mark.parametrize("backend", ["xnnpack", "builtin", MICRO])
def test_the_activations_are_those_in_use_at_one_op(backend):
    parts, _ = parts_of(widening(512), backend)
    assert parts.activations_bytes == (48 if backend == "micro" else 49) * MIB
    assert ("activations_bytes" in parts.estimated) == (backend != "micro")
    assert parts.other_bytes < RUNTIME_BYTES


def test_the_activations_follow_the_given_shape():
    parts, _ = parts_of(widening(8), "builtin", shape={"x": (1, 256, 512, 1)})
    assert parts.activations_bytes == 24.5 * MIB


@needs_linux
def test_rows_that_are_never_looked_up_do_not_count(saved):
    b = Builder()
    model = b.build(b.gather(np.ones((MIB // 8, 64), np.float32), b.input((1,), "int32")))
    parts, _ = parts_of(saved(model), "builtin")
    assert 0 < parts.weights_bytes < 16 * MIB


def test_the_activations_of_other_subgraphs_are_not_guessed():
    parts, _ = parts_of(models.counter(), "builtin")
    assert (parts.activations_bytes, parts.other_bytes) == (None, None)


def test_parts_never_contradict_the_peak():
    memory = Memory(baseline_bytes=0, load_bytes=50, peak_bytes=100)
    assert split(memory, Part(60), Part(40)) == MemoryParts(60, 40, 0, [])
    assert split(memory, Part(60), Part(41, is_estimate=True)) == MemoryParts(60, None, None, [])
    assert split(memory, Part(60), Part(41)) is None


def test_a_reading_that_did_not_grow_is_unknown():
    class Loaded:
        def memory(self):
            return ResidentMemory(before_load=7, after_load=7, peak=9)

    assert memory_of(Loaded()) is None


def test_the_view_marks_what_is_estimated(cli, saved):
    words = cli("bench", saved(widening(512)), "--backend", "builtin", "--runs", 1).words
    assert "of the peak weights 2.38 KiB, activations ~49.0 MiB, other ~" in words
    assert "(~ estimated)" in words
