"""Search for tensor offsets that suit several targets, whose scratch buffers differ.

A plan fixes only the tensors. Each target then fits its own scratch buffers around them greedily.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

from litegauge.micro.arena import planner
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink.planning.packing import lower_bound

_MIN_PLACEMENTS_PER_TRY = 200  # Fewer buffers count as this many.
_MAX_REACH = 3  # How far from a crowded time a tensor may be alive, and still be moved.


class TargetHead(NamedTuple):
    """What one target puts in its head."""

    buffers: Sequence[Buffer]  # The tensors, which all targets share, and then its scratch.
    limit: int  # The size that the head should not exceed.


class _Cost(NamedTuple):
    """Of two costs, the lower is the one with less above the limits, and then less in all."""

    bytes_over_limits: int
    total_bytes: int


class _Candidate(NamedTuple):
    offsets: list[int]
    cost: _Cost
    crowded_times: list[int]  # At which a buffer is born that ends above its target's lower bound.


def best_compromise(
    tensors: Sequence[Buffer], heads: Sequence[TargetHead], starts: Sequence[list[int]], effort: int
) -> list[int]:
    """Improve on the best of the offsets in `starts` by random changes, in `effort` placements."""
    bounds = [lower_bound(head.buffers) for head in heads]
    candidates = [_evaluate(offsets, tensors, heads, bounds) for offsets in starts]
    best = min(candidates, key=lambda candidate: candidate.cost)
    rng = random.Random(0)
    placements = sum(len(head.buffers) for head in heads)
    for _ in range(effort // max(placements, _MIN_PLACEMENTS_PER_TRY)):
        if not best.crowded_times:
            break
        order = _shuffled_order(best, tensors, min(bounds), rng)
        candidate = _evaluate(planner.place_in_order(tensors, order), tensors, heads, bounds)
        if candidate.cost <= best.cost:
            best = candidate
    return best.offsets


def _evaluate(
    offsets: list[int], tensors: Sequence[Buffer], heads: Sequence[TargetHead], bounds: list[int]
) -> _Candidate:
    pairs = zip(tensors, offsets, strict=True)
    fixed = [tensor._replace(fixed_offset=offset) for tensor, offset in pairs]
    bytes_over_limits = 0
    total_bytes = 0
    crowded_times = set()
    for head, bound in zip(heads, bounds, strict=True):
        buffers = [*fixed, *head.buffers[len(fixed) :]]
        placed = planner.greedy_offsets(buffers)
        head_bytes = planner.head_bytes(buffers, placed)
        bytes_over_limits += max(0, head_bytes - head.limit)
        total_bytes += head_bytes
        for buffer, offset in zip(buffers, placed, strict=True):
            if offset + buffer.size > bound:
                crowded_times.add(buffer.first)
    return _Candidate(offsets, _Cost(bytes_over_limits, total_bytes), sorted(crowded_times))


def _shuffled_order(
    candidate: _Candidate, tensors: Sequence[Buffer], bound: int, rng: random.Random
) -> list[int]:
    """Order the tensors by offset, but rank half of those around one crowded time at random."""
    time = rng.choice(candidate.crowded_times)
    reach = rng.randrange(_MAX_REACH + 1)
    ranks: list[float] = list(candidate.offsets)
    for index, tensor in enumerate(tensors):
        is_near = tensor.first - reach <= time <= tensor.last + reach
        if is_near and rng.random() < 0.5:
            # A negative rank puts it before all the tensors that keep theirs.
            ranks[index] = rng.uniform(-0.5, 1) * bound
    return sorted(range(len(tensors)), key=ranks.__getitem__)
