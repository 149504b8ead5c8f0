from hypothesis import given
from hypothesis import strategies as st
from micro.buffers import buffers, clash

from litegauge.micro.arena import planner


@given(buffers(st.none() | st.none() | st.integers(0, 300)))
def test_the_greedy_plan_is_first_fit_by_size(found):
    placed = {i: each.fixed_offset for i, each in enumerate(found) if each.fixed_offset is not None}
    for i in sorted(set(range(len(found))) - set(placed), key=lambda i: (-found[i].size, -i)):
        ends = sorted({0, *(at + found[j].size for j, at in placed.items())})
        placed[i] = next(
            end
            for end in ends
            if not any(clash(found[i], end, found[j], at) for j, at in placed.items())
        )
    assert planner.greedy_offsets(found) == [placed[i] for i in range(len(found))]
