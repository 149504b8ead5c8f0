import pytest
from micro.networks import M4_CMSIS, M55, hourglass, noise, source
from micro.random_networks import random_network

from litegauge.hardware.targets import TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.fit.warnings import find_warnings, overlapping_tensors
from litegauge.micro.shrink.passes import PLAIN_PASSES, TILING_PASSES, run_passes
from litegauge.micro.shrink.timing import Timing
from litegauge.micro.shrink.version import Goal, Version
from litegauge.model.builder.builder import Builder


def best(model, target, passes=TILING_PASSES, max_slowdown=0.25):
    goal = Goal((target,), "default", max_slowdown, None)
    return goal.best(run_passes(passes, Version(model, Allocator(model.graph, [target])), goal))


@pytest.mark.parametrize(("seed", "name"), list(enumerate(TARGETS)))
def test_it_is_never_worse_than_a_plan_and_keeps_to_the_slowdown(seed, name):
    model, target = random_network(seed, "int8", largest_side=30), TARGETS[name]
    tiled = best(model, target, max_slowdown=0.1)
    timing = Timing.of(target, "default")
    slowdown = timing.total(tiled.model.graph) / timing.total(model.graph) - 1
    assert tiled.arenas[target] <= best(model, target, PLAIN_PASSES).arenas[target]
    assert tiled.slowdown == pytest.approx(max(slowdown, 0))
    assert tiled.slowdown <= 0.1
    assert list(overlapping_tensors(tiled.allocator)) == []


def test_an_op_without_cycles_is_not_free_to_repeat():
    """The table has no ABS, and the dense layer makes all that it has look cheap."""
    b = Builder()
    x = b.abs(b.pad(source(b, (1, 24, 24, 1)), [[0, 0], [0, 0], [0, 0], [0, 15]]))
    x = b.max_pool_2d(x, filter=7, stride=4, padding="VALID")
    model = b.build(b.fully_connected(b.reshape(x, [1, 400]), noise(2000, 400)))
    for limit in (0.05, 0.4):
        main = best(model, TARGETS[M4_CMSIS], max_slowdown=limit).model.graph.subgraphs[0]
        computed = sum(
            main.tensors[op.outputs[0]].count for op in main.operators if op.name == "ABS"
        )
        assert computed <= 24 * 24 * 16 * (1 + limit)
    assert computed > 24 * 24 * 16


def test_int16_copies_are_charged_although_the_table_lacks_them():
    model, target = hourglass("int16"), TARGETS[M4_CMSIS]
    tiled = best(model, target)
    timing = Timing.of(target, "default")
    assert 0 < timing.total(tiled.model.graph) / timing.total(model.graph) - 1 < tiled.slowdown


def test_no_band_takes_a_faulty_path_of_helium():
    """On one row, a convolution whose last window stops short takes such a path."""
    b = Builder()
    x = b.conv_2d(source(b, (1, 3, 402, 4), "int8"), noise(32, 1, 3, 4), stride=(1, 4))
    model = b.build(b.conv_2d(b.conv_2d(x, noise(64, 1, 1, 32)), noise(1, 1, 1, 64)))
    tiled = best(model, TARGETS[M4_CMSIS])
    helium = [TARGETS[M55]]
    assert tiled.rewrites
    assert find_warnings(Allocator(tiled.model.graph, helium), helium) == []
