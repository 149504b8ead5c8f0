"""Give buffers offsets in the arena's head, so that no two that are alive together overlap."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from litegauge.micro.arena.placed_ops import Place


class Buffer(NamedTuple):
    """A block of the head that is alive from time `first` to time `last`, both included."""

    size: int  # A multiple of the arena's alignment.
    first: int
    last: int
    owner: Place  # The tensor, or the op whose scratch this is.
    is_scratch: bool = False
    fixed_offset: int | None = None  # From an offline plan.


class Occupancy:
    """The bytes of the head that are taken at each time.

    Comparing each buffer with all others would take quadratic time. So time is a binary tree, in
    which interval 1 is all time, and interval n has the halves 2n and 2n + 1. Each interval holds
    merged byte ranges as a sorted list of edges: a start at each even position, and then its end.

    Args:
        buffers: All that may be taken later. They decide how much time the tree spans.
    """

    def __init__(self, buffers: Sequence[Buffer]) -> None:
        end = max((buffer.last for buffer in buffers), default=0)
        first_leaf = 1 << (end + 1).bit_length()  # It stands for time -1.
        self._leaf_of_time_0 = first_leaf + 1
        self._taken_throughout: defaultdict[int, list[int]] = defaultdict(list)
        self._taken_sometime: defaultdict[int, list[int]] = defaultdict(list)

    def first_fit(self, buffer: Buffer, offset: int = 0) -> int:
        """The lowest offset from `offset` on at which the buffer is clear of all that is taken."""
        if not buffer.size:
            return offset
        inside, above = self._intervals(buffer)
        candidates = [self._taken_sometime.get(interval) for interval in inside]
        candidates += [self._taken_throughout.get(interval) for interval in above]
        edge_lists = [edges for edges in candidates if edges]
        previous = None
        while offset != previous:
            previous = offset
            for edges in edge_lists:
                # The position of the first range that ends after the offset.
                start = bisect_right(edges, offset) // 2 * 2
                while start < len(edges) and edges[start] < offset + buffer.size:
                    offset = edges[start + 1]
                    start += 2
        return offset

    def take(self, buffer: Buffer, offset: int) -> None:
        """Mark the buffer's bytes at `offset` as taken for its lifetime."""
        if not buffer.size:
            return
        inside, above = self._intervals(buffer)
        end = offset + buffer.size
        for interval in inside:
            _merge_range(self._taken_throughout[interval], offset, end)
        for interval in above.union(inside):
            _merge_range(self._taken_sometime[interval], offset, end)

    def _intervals(self, buffer: Buffer) -> tuple[list[int], set[int]]:
        """The intervals that tile the buffer's lifetime, and those that hold one of its ends."""
        low = self._leaf_of_time_0 + buffer.first
        high = self._leaf_of_time_0 + buffer.last
        above = {leaf >> level for leaf in (low, high) for level in range(leaf.bit_length())}
        inside = []
        while low <= high:
            # An interval whose other half lies outside the lifetime cannot merge into its parent.
            if low % 2 == 1:
                inside.append(low)
            if high % 2 == 0:
                inside.append(high)
            low = (low + 1) // 2
            high = (high - 1) // 2
        return inside, above


def _merge_range(edges: list[int], start: int, end: int) -> None:
    """Add a range to a list of edges. An edge that falls within a range merges with that range."""
    low = bisect_left(edges, start)
    high = bisect_right(edges, end)
    new_edges = []
    if low % 2 == 0:
        new_edges.append(start)
    if high % 2 == 0:
        new_edges.append(end)
    edges[low:high] = new_edges


def place_in_order(buffers: Sequence[Buffer], order: Iterable[int]) -> list[int]:
    """Return each buffer's offset: fixed ones go first, and the rest by first fit in `order`."""
    occupancy = Occupancy(buffers)
    offsets = [0] * len(buffers)
    for index in sorted(order, key=lambda index: buffers[index].fixed_offset is None):
        buffer = buffers[index]
        offset = buffer.fixed_offset
        if offset is None:
            offset = occupancy.first_fit(buffer)
        occupancy.take(buffer, offset)
        offsets[index] = offset
    return offsets


def greedy_offsets(buffers: Sequence[Buffer]) -> list[int]:
    """Plan as GreedyMemoryPlanner does: the largest buffer first, and of equals the later one."""
    order = sorted(range(len(buffers)), key=lambda index: (-buffers[index].size, -index))
    return place_in_order(buffers, order)


def head_bytes(buffers: Sequence[Buffer], offsets: Sequence[int]) -> int:
    """The size of the head that holds the buffers at these offsets."""
    ends = (offset + buffer.size for buffer, offset in zip(buffers, offsets, strict=True))
    return max(ends, default=0)


def live_bytes(buffers: Sequence[Buffer], end: int) -> list[int]:
    """The bytes that are alive at each time up to `end`.

    Any time is an index into the list, even -1: the last item is for that time.
    """
    # The change at each time from -1 to end + 1, so at the index time + 1.
    changes = [0] * (end + 3)
    for buffer in buffers:
        changes[buffer.first + 1] += buffer.size
        changes[buffer.last + 2] -= buffer.size
    totals = list(accumulate(changes[:-1]))
    return totals[1:] + totals[:1]
