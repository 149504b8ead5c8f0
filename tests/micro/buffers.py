"""Random buffers for the tests of the planner and of the packing search."""

from hypothesis import strategies as st

from litegauge.micro.arena.planner import Buffer


def buffer(size, first, length, fixed=None):
    return Buffer(16 * size, first, first + length, (0, 0), fixed_offset=fixed)


def buffers(fixed):
    each = st.builds(buffer, st.integers(0, 9), st.integers(-1, 12), st.integers(0, 5), fixed)
    return st.lists(each, max_size=14)


def clash(a, at_a, b, at_b):
    in_time = a.first <= b.last and b.first <= a.last
    return in_time and max(at_a, at_b) < min(at_a + a.size, at_b + b.size)
