import random
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from micro.buffers import buffer, buffers, clash

from litegauge.micro.arena import planner
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink.planning import packing
from litegauge.micro.shrink.planning.stacks import stacked_order


@given(buffers(st.none()))
def test_a_packing_is_valid_and_between_the_bound_and_the_greedy_one(found):
    offsets = packing.tightest_offsets(found)
    assert not any(clash(*a, *b) for a, b in combinations(zip(found, offsets, strict=True), 2))
    assert all(at >= 0 and at % 16 == 0 for at in offsets)
    greedy = planner.head_bytes(found, planner.greedy_offsets(found))
    assert packing.lower_bound(found) <= planner.head_bytes(found, offsets) <= greedy


@given(st.lists(st.integers(1, 99), min_size=1, max_size=60))
def test_a_chain_is_packed_to_its_lower_bound(sizes):
    found = [buffer(size, time, 1) for time, size in enumerate(sizes)]
    assert planner.head_bytes(found, packing.tightest_offsets(found)) == packing.lower_bound(found)


def test_results_that_pile_up_beside_a_chain_are_stacked_without_a_gap():
    buffers = [Buffer(4096, 0, 58, None), Buffer(1280, 61, 62, None)]
    for start in range(1, 60, 3):
        buffers += [Buffer(512, start, start + 1, None), Buffer(768, start + 1, start + 2, None)]
        buffers.append(Buffer(64, start + 2, 61, None))
    bound = packing.lower_bound(buffers)
    order = stacked_order(buffers, bound, random.Random(0))
    assert planner.head_bytes(buffers, planner.place_in_order(buffers, order)) == bound
