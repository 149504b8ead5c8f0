"""Search for the order of the ops in which the fewest bytes are alive at once.

Where a model has branches, finishing one before starting the next can lower the peak.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.model import dtypes
from litegauge.model.analysis.state import RANDOM_OPS

# The partial orders that are kept at each length are this many, divided by the number of ops.
_EFFORT = 8_000
_MAX_CHOICES = 8  # Of the ops that can run next, only the earliest ones are tried.


class _Partial(NamedTuple):
    """The start of an order. Of two, the better sorts first, and of equals the less changed."""

    peak: int
    waiting: int  # The bytes of the tensors that still have readers.
    order: tuple[int, ...]
    done: int  # A bit for each op in `order`.
    ready: tuple[int, ...]  # The ops that can run next.


def best_order(allocator: Allocator, targets: Sequence[Target]) -> tuple[int, ...]:
    """The indices of the ops of subgraph 0, in the best order that a beam search finds."""
    scheduler = _Scheduler(allocator, targets)
    count = len(allocator.graph.subgraphs[0].operators)
    beam = [scheduler.start()]
    for _ in range(count):
        # Partial orders of the same ops have the same future, so only the best one counts.
        by_ops: dict[int, _Partial] = {}
        for longer in sorted(each for partial in beam for each in scheduler.extended(partial)):
            by_ops.setdefault(longer.done, longer)
        beam = list(by_ops.values())[: max(1, _EFFORT // count)]
    return beam[0].order


class _Scheduler:
    """Sets of ops are integers with a bit for each op."""

    def __init__(self, allocator: Allocator, targets: Sequence[Target]) -> None:
        self._main = allocator.graph.subgraphs[0]
        self._bytes = defaultdict(int, allocator.main_tensor_bytes())
        ops = allocator.main_ops
        self._scratch = [max(sum(allocator.memory[t][op].scratch) for t in targets) for op in ops]
        self._readers: defaultdict[int, int] = defaultdict(int)  # By tensor.
        for index in self._main.outputs:
            self._readers[index] = 1 << len(ops)  # An op that is never done.
        self._predecessors = []
        self._successors: list[list[int]] = [[] for _ in ops]
        writers: dict[int, int] = {}
        last_with_state: set[int] = set()
        for position, op in enumerate(ops):
            earlier = {writers[index] for index in op.op.inputs if index in writers}
            if _has_state(op):
                earlier |= last_with_state
                last_with_state = {position}
            self._predecessors.append(sum(1 << each for each in earlier))
            for each in earlier:
                self._successors[each].append(position)
            for index in op.op.inputs:
                self._readers[index] |= 1 << position
            writers |= dict.fromkeys(op.op.outputs, position)

    def start(self) -> _Partial:
        """The empty order."""
        waiting = sum(self._bytes[index] for index in set(self._main.inputs))
        ready = tuple(index for index, earlier in enumerate(self._predecessors) if not earlier)
        return _Partial(waiting, waiting, (), 0, ready)

    def extended(self, partial: _Partial) -> Iterator[_Partial]:
        """Yield the orders that are one op longer."""
        for position in partial.ready[:_MAX_CHOICES]:
            op = self._main.operators[position]
            done = partial.done | 1 << position
            alive = partial.waiting + sum(self._bytes[index] for index in op.outputs)
            dead = [
                index for index in {*op.inputs, *op.outputs} if not self._readers[index] & ~done
            ]
            ready = [each for each in partial.ready if each != position]
            ready += [s for s in self._successors[position] if not self._predecessors[s] & ~done]
            yield _Partial(
                peak=max(partial.peak, alive + self._scratch[position]),
                waiting=alive - sum(self._bytes[index] for index in dead),
                order=(*partial.order, position),
                done=done,
                ready=tuple(sorted(ready)),
            )


def _has_state(op: PlacedOp) -> bool:
    """Whether an op may read or change more than its operands. Such ops keep their order."""
    if op.op.custom or op.op.subgraphs or op.name in RANDOM_OPS:
        return True
    return any(tensor.variable or tensor.type in dtypes.HANDLES for tensor in op.operands)
