"""Scratch buffers on the ESP chips. The sizes are what ESP-NN's own C functions return."""

import numpy as np
import pytest
from micro.networks import single

from litegauge.hardware.targets import TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.model.builder import constants

VECTOR_CHIPS = ("esp32-s3", "esp32-s3-nn112", "esp32-p4")


def scratch(model, name):
    target = TARGETS[name]
    (memory,) = Allocator(model.graph, [target]).memory[target].values()
    return memory.scratch


def square(op, side, depth, weights, dtype="int8", **options):
    return single(op, (1, side, side, depth), dtype, weights, **options)


@pytest.mark.parametrize(
    ("side", "depth", "filters", "window", "stride", "padding", "sizes"),
    [
        (4, 12, 5, 1, 1, "SAME", (656, 624, 164)),
        (2, 24, 5, 1, 1, "SAME", (184, 152, 152)),
        (9, 3, 8, 3, 1, "SAME", (416, 1579, 91)),
        (9, 8, 8, 3, 1, "SAME", (3952, 2184, 136)),
        (9, 8, 8, 3, 2, "VALID", (2816, 1216, 1216)),
        (9, 1, 8, 3, 1, "VALID", (1632, 1216, 2512)),
        (9, 1, 8, 3, 1, "SAME", (1874, 1337, 1337)),
        (200, 1, 2, 3, 1, "SAME", (82064, 41132, 39112)),
    ],
)
def test_convolutions(side, depth, filters, window, stride, padding, sizes):
    weights = np.ones((filters, window, window, depth))
    model = square("CONV_2D", side, depth, weights, stride=stride, padding=padding)
    assert [scratch(model, name) for name in VECTOR_CHIPS] == [[size] for size in sizes]
    assert scratch(model, "esp32") == []


@pytest.mark.parametrize(
    ("side", "depth", "multiplier", "window", "stride", "padding", "new", "old"),
    [
        (9, 16, 1, 3, 1, "VALID", 160, 160),
        (9, 16, 1, 3, 1, "SAME", 2096, 2096),
        (60, 16, 1, 3, 2, "SAME", 3136, 61664),
        (9, 24, 1, 3, 1, "SAME", 8352, 4336),
        (9, 8, 1, 3, 1, "SAME", 1472, 1456),
        (60, 8, 1, 5, 1, "SAME", 5232, 32),
        (9, 3, 4, 3, 1, "SAME", 734, 718),
        (9, 5, 1, 3, 1, "SAME", 2208, 32),
        (9, 3, 2, 3, 1, "SAME", 32, 32),
    ],
)
def test_depthwise_convolutions(side, depth, multiplier, window, stride, padding, new, old):
    weights = np.ones((1, window, window, depth * multiplier))
    model = square("DEPTHWISE_CONV_2D", side, depth, weights, stride=stride, padding=padding)
    assert [scratch(model, name) for name in VECTOR_CHIPS] == [[new], [old], []]


def test_int4_weights_are_unpacked_first():
    model = square("CONV_2D", 4, 12, constants.weights(np.ones((5, 1, 1, 12)), "int4"))
    assert scratch(model, "esp32-s3") == [60, 656]


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_other_types_have_no_scratch(dtype):
    conv = square("CONV_2D", 9, 8, np.ones((8, 3, 3, 8)), dtype)
    assert scratch(conv, "esp32-s3") == scratch(single("SOFTMAX", (1, 9), dtype), "esp32") == []


def test_softmax_asks_by_dimension_1():
    model = single("SOFTMAX", (1, 30, 4), "int8")
    assert (scratch(model, "esp32"), scratch(model, "rv32")) == ([120], [])


def test_cmsis_nn_needs_no_scratch_here_without_dsp():
    depthwise = square("DEPTHWISE_CONV_2D", 9, 8, np.ones((1, 5, 5, 8)))
    pool = single("AVERAGE_POOL_2D", (1, 4, 4, 8), "int8", filter=2)
    assert [scratch(each, "cortex-m4-cmsis") for each in (depthwise, pool)] == [[400], [32]]
    assert [scratch(each, "cortex-m0plus-cmsis") for each in (depthwise, pool)] == [[], []]
