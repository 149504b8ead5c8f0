"""Give buffers offsets in the arena's head, so that no two that are alive together overlap."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from litegauge.micro.arena.placed_ops import Place


class Buffer(NamedTuple):
    size: int  # A multiple of 16.
    first: int
    last: int
    owner: Place  # The tensor, or the op whose scratch this is.
    scratch: bool = False
    fixed: int | None = None  # Its offset in an offline plan.


class Space:
    """The bytes that are taken at each time.

    Comparing each buffer with all others would take quadratic time. So time is a binary tree, and
    a node holds merged byte ranges, as a sorted list of their starts and ends.
    """

    def __init__(self, buffers: Sequence[Buffer]) -> None:
        end = max((buffer.last for buffer in buffers), default=0)
        self._zero = (1 << (end + 1).bit_length()) + 1  # The leaf of time 0; time -1 is before it.
        self._throughout: defaultdict[int, list[int]] = defaultdict(list)
        self._sometime: defaultdict[int, list[int]] = defaultdict(list)

    def first_fit(self, buffer: Buffer, offset: int = 0) -> int:
        """The lowest offset from `offset` on at which the buffer is clear of all that is taken."""
        inside, above = self._nodes(buffer)
        taken = [edges for node in inside if (edges := self._sometime.get(node))]
        taken += [edges for node in above if (edges := self._throughout.get(node))]
        tried = None
        while tried != offset and buffer.size:
            tried = offset
            for edges in taken:
                start = bisect_right(edges, offset) & ~1  # Of the first range that ends later.
                while start < len(edges) and edges[start] < offset + buffer.size:
                    offset = edges[start + 1]
                    start += 2
        return offset

    def take(self, buffer: Buffer, offset: int) -> None:
        if not buffer.size:
            return
        inside, above = self._nodes(buffer)
        span = [offset, offset + buffer.size]
        lists = [self._throughout[node] for node in inside]
        for edges in lists + [self._sometime[node] for node in above.union(inside)]:
            low, high = bisect_left(edges, offset), bisect_right(edges, span[1])
            # An edge that falls within a range, at an odd position, merges with it.
            edges[low:high] = span[low & 1 : 2 - (high & 1)]

    def _nodes(self, buffer: Buffer) -> tuple[list[int], set[int]]:
        """The nodes that tile the buffer's lifetime, and the nodes above its two ends."""
        low, high = self._zero + buffer.first, self._zero + buffer.last
        above = {leaf >> level for leaf in (low, high) for level in range(leaf.bit_length())}
        inside = []
        while low <= high:
            if low & 1:
                inside.append(low)
            if not high & 1:
                inside.append(high)
            low, high = (low + 1) >> 1, (high - 1) >> 1
        return inside, above


def place(buffers: Sequence[Buffer], order: Iterable[int]) -> list[int]:
    """Each buffer's offset, when those of an offline plan go first and the rest go in `order`."""
    space, offsets = Space(buffers), [0] * len(buffers)
    for index in sorted(order, key=lambda i: buffers[i].fixed is None):
        buffer = buffers[index]
        offsets[index] = space.first_fit(buffer) if buffer.fixed is None else buffer.fixed
        space.take(buffer, offsets[index])
    return offsets


def greedy(buffers: Sequence[Buffer]) -> list[int]:
    """TFLite Micro's own plan: the largest first, and of equals the later one."""
    return place(buffers, sorted(range(len(buffers)), key=lambda i: (-buffers[i].size, -i)))


def height(buffers: Sequence[Buffer], offsets: Sequence[int]) -> int:
    return max((at + each.size for each, at in zip(buffers, offsets, strict=True)), default=0)


def loads(buffers: Sequence[Buffer], end: int) -> list[int]:
    """The bytes alive at each time up to `end`. The last item, at index -1, is for time -1."""
    changes = [0] * (end + 3)
    for buffer in buffers:
        changes[buffer.first + 1] += buffer.size
        changes[buffer.last + 2] -= buffer.size
    before, *rest = accumulate(changes[:-1])
    return [*rest, before]
