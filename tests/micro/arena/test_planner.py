from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from litegauge.micro.arena import planner
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink import packing


def buffer(size, first, length, fixed=None):
    return Buffer(16 * size, first, first + length, (0, 0), fixed=fixed)


def buffers(fixed):
    each = st.builds(buffer, st.integers(0, 9), st.integers(-1, 12), st.integers(0, 5), fixed)
    return st.lists(each, max_size=14)


def clash(a, at_a, b, at_b):
    in_time = a.first <= b.last and b.first <= a.last
    return in_time and max(at_a, at_b) < min(at_a + a.size, at_b + b.size)


@given(buffers(st.none() | st.none() | st.integers(0, 300)))
def test_the_greedy_plan_is_first_fit_by_size(found):
    placed = {i: each.fixed for i, each in enumerate(found) if each.fixed is not None}
    for i in sorted(set(range(len(found))) - set(placed), key=lambda i: (-found[i].size, -i)):
        ends = sorted({0, *(at + found[j].size for j, at in placed.items())})
        placed[i] = next(
            end
            for end in ends
            if not any(clash(found[i], end, found[j], at) for j, at in placed.items())
        )
    assert planner.greedy(found) == [placed[i] for i in range(len(found))]


@given(buffers(st.none()))
def test_a_packing_is_valid_and_between_the_bound_and_the_greedy_one(found):
    offsets = packing.tightest(found)
    assert not any(clash(*a, *b) for a, b in combinations(zip(found, offsets, strict=True), 2))
    assert all(at >= 0 and at % 16 == 0 for at in offsets)
    greedy = planner.height(found, planner.greedy(found))
    assert packing.lower_bound(found) <= planner.height(found, offsets) <= greedy


@given(st.lists(st.integers(1, 99), min_size=1, max_size=60))
def test_a_chain_is_packed_to_its_lower_bound(sizes):
    found = [buffer(size, time, 1) for time, size in enumerate(sizes)]
    assert planner.height(found, packing.tightest(found)) == packing.lower_bound(found)
