from dataclasses import replace

import pytest
from micro.networks import M4_CMSIS, hourglass, noise, source, wasteful

from litegauge import Model
from litegauge.hardware.targets import TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.regions.cuts import ROWS
from litegauge.micro.regions.finding import find_regions, obstacle, tiling_could_help
from litegauge.model.builder.builder import Builder

TARGET = TARGETS[M4_CMSIS]


def allocator(model):
    return Allocator(model.graph, [TARGET])


def runs(model):
    ops = len(model.graph.subgraphs[0].operators)
    regions = find_regions(allocator(model), [10**9] * ops)
    return {(region.start, region.stop) for region in regions if region.axis == ROWS}


def test_only_the_last_output_leaves_a_region():
    b = Builder()
    x = b.relu(source(b, (1, 8, 8, 4)))
    y = b.conv_2d(b.tanh(x), noise(4, 3, 3, 4), padding="SAME")
    assert runs(b.build(x + y)) == {(0, 4), (1, 3), (1, 4), (2, 4)}


def test_an_output_of_the_model_ends_a_region():
    b = Builder()
    x = b.relu(b.abs(source(b, (1, 8, 8, 4))))
    assert runs(b.build(x, b.neg(b.tanh(x)))) == {(0, 2), (2, 4)}


def test_a_type_that_cannot_be_sliced_stays_outside():
    b = Builder()
    x = b.quantize(b.input((1, 8, 8, 4), "uint8", scale=0.1), scale=0.1)
    assert runs(b.build(b.tanh(b.relu(x)))) == {(1, 3)}


def test_a_height_that_litert_can_resize_is_not_cut():
    graph = hourglass().graph
    main = graph.subgraphs[0]
    tensors = tuple(
        each if each.constant else replace(each, shape_signature=(1, -1, *each.shape[2:]))
        for each in main.tensors
    )
    resizable = replace(graph, subgraphs=(replace(main, tensors=tensors),))
    assert (bool(runs(hourglass())), runs(Model.from_graph(resizable))) == (True, set())


def test_metadata_that_numbers_the_tensors_forbids_it():
    graph = replace(hourglass().graph, metadata=(("COMPRESSION_METADATA", memoryview(b"1")),))
    compressed = allocator(Model.from_graph(graph))
    assert "COMPRESSION_METADATA" in obstacle(compressed)
    assert not tiling_could_help(compressed, TARGET)


@pytest.mark.parametrize(
    ("build", "budget", "expected"),
    [
        (hourglass, None, True),
        (hourglass, 16_000, True),
        (hourglass, 3_000, False),
        (wasteful, None, False),
    ],
)
def test_whether_tiling_could_help(build, budget, expected):
    assert tiling_could_help(allocator(build()), TARGET, budget) is expected
