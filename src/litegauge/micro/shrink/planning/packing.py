"""Search for offsets that pack buffers into a smaller head than TFLite Micro's planner does.

First fit in the right order reaches any packing, so the search is over orders.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from litegauge.micro.arena import planner
from litegauge.micro.arena.planner import Buffer, Occupancy
from litegauge.micro.shrink.planning.stacks import stacked_order

# The effort is counted in placements, not seconds, so that a model always gets the same plan.
_MAX_PLACEMENTS = 100_000
_MAX_TILED_PLACEMENTS = 15_000  # Several tiled versions of a model are planned.
_MIN_PLACEMENTS_PER_TRY = 50  # Fewer buffers count as this many.
_FIXED_ORDERS = 4  # These are tried however many buffers there are.
_PATIENCE = 100  # Repairs without a gain, after which the search starts from another order.
_TRIES_PER_STACKING = 4


def lower_bound(buffers: Sequence[Buffer]) -> int:
    """The most bytes that are alive at once. No plan has a smaller head."""
    end = max((buffer.last for buffer in buffers), default=0)
    return max(planner.live_bytes(buffers, end))


def max_placements(for_tiling: bool) -> int:
    """The effort of one search."""
    return _MAX_TILED_PLACEMENTS if for_tiling else _MAX_PLACEMENTS


def tightest_offsets(buffers: Sequence[Buffer], *, for_tiling: bool = False) -> list[int]:
    """The best packing found. The search ends at the lower bound, or when its effort is spent."""
    bound = lower_bound(buffers)
    best = planner.greedy_offsets(buffers)
    best_head = planner.head_bytes(buffers, best)
    packings = _tiled_packings(buffers, bound) if for_tiling else _packings(buffers, bound)
    tries = max_placements(for_tiling) // max(len(buffers), _MIN_PLACEMENTS_PER_TRY)
    for _ in range(max(_FIXED_ORDERS, tries)):
        if best_head == bound:
            break
        offsets = next(packings)
        head = planner.head_bytes(buffers, offsets)
        if head < best_head:
            best = offsets
            best_head = head
    return best


def _packings(buffers: Sequence[Buffer], bound: int) -> Iterator[list[int]]:
    """Yield packings for a few fixed orders, then for random repairs of those orders, forever."""
    orders = _fixed_orders(buffers, bound)
    for order in orders:
        yield planner.place_in_order(buffers, order)
    rng = random.Random(0)
    while True:
        for order in orders:
            yield from _repairs(buffers, order, bound, rng)


def _tiled_packings(buffers: Sequence[Buffer], bound: int) -> Iterator[list[int]]:
    """Yield packings for random stackings, forever. Each gets a few repairs, as does each order."""
    rng = random.Random(0)
    orders = _fixed_orders(buffers, bound)
    while True:
        yield from islice(
            _repairs(buffers, stacked_order(buffers, bound, rng), bound, rng), _TRIES_PER_STACKING
        )
        if orders:
            yield from islice(_repairs(buffers, orders.pop(0), bound, rng), _TRIES_PER_STACKING)


def _fixed_orders(buffers: Sequence[Buffer], bound: int) -> list[list[int]]:
    live = planner.live_bytes(buffers, max(buffer.last for buffer in buffers))
    crowding = [max(live[buffer.first], live[buffer.last]) for buffer in buffers]
    area = [buffer.size * (buffer.last - buffer.first + 1) for buffer in buffers]
    indices = range(len(buffers))
    forwards = sorted(indices, key=lambda i: (buffers[i].first, buffers[i].is_scratch))
    backwards = sorted(indices, key=lambda i: (-buffers[i].last, buffers[i].is_scratch))
    return [
        _from_both_ends(buffers, forwards, bound),
        _from_both_ends(buffers, backwards, bound),
        sorted(indices, key=lambda i: (-crowding[i], -area[i])),
        sorted(indices, key=lambda i: -area[i]),
    ]


def _from_both_ends(buffers: Sequence[Buffer], order: list[int], top: int) -> list[int]:
    """Put each buffer as near to offset 0 or to `top` as it gets, and order them by those offsets.

    In a chain of ops the tensors then take turns at the two ends, which reaches the lower bound.
    """
    from_bottom = Occupancy(buffers)
    from_top = Occupancy(buffers)  # The same bytes, with offsets counted down from `top`.
    offsets = {}
    for index in order:
        buffer = buffers[index]
        gap_below = from_bottom.first_fit(buffer)
        gap_above = from_top.first_fit(buffer)
        goes_on_top = gap_above < gap_below and gap_above + buffer.size <= top
        offset = top - gap_above - buffer.size if goes_on_top else gap_below
        from_bottom.take(buffer, offset)
        from_top.take(buffer, top - offset - buffer.size)
        offsets[index] = offset
    return sorted(order, key=offsets.__getitem__)


def _repairs(
    buffers: Sequence[Buffer], order: list[int], bound: int, rng: random.Random
) -> Iterator[list[int]]:
    """Yield a packing, move each buffer that ends above the bound up the order, and repeat."""
    least_excess = None
    tries_without_gain = 0
    while tries_without_gain < _PATIENCE:
        offsets = planner.place_in_order(buffers, order)
        yield offsets
        pairs = zip(buffers, offsets, strict=True)
        excess = [max(0, offset + buffer.size - bound) for buffer, offset in pairs]
        if least_excess is None or sum(excess) < least_excess:
            least_excess = sum(excess)
            tries_without_gain = 0
        else:
            tries_without_gain += 1
        ranks = {
            index: rank * rng.random() if excess[index] else rank
            for rank, index in enumerate(order)
        }
        order = sorted(order, key=ranks.__getitem__)
