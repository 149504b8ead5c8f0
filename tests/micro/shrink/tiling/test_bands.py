"""Tilings that the search might never choose are exact too."""

import random

import numpy as np
import pytest
from micro.random_networks import random_network
from support import needs_micro

from litegauge import Model
from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.regions.cuts import CHANNELS, COLUMNS, ROWS
from litegauge.micro.regions.finding import find_regions
from litegauge.micro.regions.windows import Window
from litegauge.micro.shrink.tiling.bands import Tiling, can_be_padded
from litegauge.micro.shrink.tiling.draft import MAX_JOINED
from litegauge.micro.shrink.tiling.rewrite import tiled_graph
from litegauge.model.entry import select
from litegauge.model.slices import Slicer
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed


def random_tiling(region, chance):
    rows = region.ops[-1].output.shape[region.axis]
    cuts = chance.sample(range(1, rows), min(rows - 1, chance.choice((1, 2, 3, 12))))
    paddable = [
        op.place.index
        for op, cut in zip(region.ops, region.cuts, strict=True)
        if isinstance(cut.window, Window) and can_be_padded(op, cut.window)
    ]
    return Tiling(
        region,
        sizes=tuple(np.diff([0, *sorted(cuts), rows]).tolist()),
        cropped=frozenset(op.place.index for op in region.ops if chance.random() < 0.4),
        padded=frozenset(index for index in paddable if chance.random() < 0.4),
        cuts_first=chance.random() < 0.5,
    )


def values_at(session, model, index, case):
    loaded = session.load(Slicer(select(model)).with_outputs([index]).entry)
    values = loaded.run([case])[0][0]
    loaded.unload()
    return values.tobytes()


@pytest.mark.parametrize("backend", [pytest.param("micro", marks=needs_micro), "reference"])
def test_any_tiling_of_any_region_changes_no_bit(backend):
    tilings = []
    with open_session(RuntimeConfig(backend)) as session:
        for seed in range(12):
            model = random_network(seed, largest_side=18)
            allocator = Allocator(model.graph, DEFAULT_TARGETS[:1])
            regions = find_regions(allocator, [10**9] * len(allocator.ops))
            chance = random.Random(seed)
            case = Feed(model).case(0)
            for region in chance.sample(regions, min(3, len(regions))):
                tilings.append(random_tiling(region, chance))
                graph, new_index = tiled_graph(allocator.graph, tilings[-1:])
                after = values_at(session, Model.from_graph(graph), new_index[region.output], case)
                assert after == values_at(session, model, region.output, case), (seed, tilings[-1])
    assert {each.region.axis for each in tilings} == {ROWS, COLUMNS, CHANNELS}
    assert {each.region.ops[0].output.type for each in tilings} == {"int8", "int16", "float32"}
    assert max(len(each.sizes) for each in tilings) > MAX_JOINED
