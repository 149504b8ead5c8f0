"""Choose the offline plan that makes the targets' whole arenas smallest."""

from collections import Counter
from collections.abc import Iterator

from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.offline_plan import Plan, stand_in
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink import packing
from litegauge.micro.targets import TARGETS
from litegauge.progress import progress


def best_plan(allocator: Allocator, targets: list[str]) -> Plan | None:
    """The plan that saves most over these targets and costs none of them a byte, if any saves."""
    before = {name: allocator.arena(name).minimum for name in TARGETS}
    best, least = None, (sum(before[name] for name in targets), 0)
    for plan in _candidates(allocator, targets):
        after = {name: allocator.arena(name, plan).minimum for name in TARGETS}
        cost = sum(after[name] for name in targets), sum(after.values())
        if cost < least and all(after[name] <= before[name] for name in targets):
            best, least = plan, cost
    return best


def _candidates(allocator: Allocator, targets: list[str]) -> Iterator[Plan]:
    """A plan holds only tensors. Packing them with the scratch buffers leaves the gaps that the
    runtime will then find for those."""
    if allocator.stored_plan:
        yield {}
    own = [allocator.buffers(name, {}) for name in targets]
    problems = list(dict.fromkeys(map(tuple, (*own, _for_all(own)))))
    graph = allocator.graph
    # Variables stay in the tail: in the head, the planner would let others overwrite them.
    unplanned = {
        stand_in(graph, (number, index))
        for number, subgraph in enumerate(graph.subgraphs)
        for index, tensor in enumerate(subgraph.tensors)
        if tensor.variable
    }
    tensors = [each.owner for each in own[0] if not each.scratch]  # They precede the scratch.
    packings = []
    for done, buffers in enumerate(problems):
        progress("searching for a plan", done, len(problems) + 1)
        packings.append(packing.tightest(buffers)[: len(tensors)])
    if len(problems) > 1:
        limits = [allocator.arena(name).head for name in targets]
        packings.append(packing.compromise(own, packings, limits))
    for offsets in packings:
        yield {t: at for t, at in zip(tensors, offsets, strict=True) if t not in unplanned}


def _for_all(problems: list[list[Buffer]]) -> list[Buffer]:
    """The tensors, and for each op one block in which any target's scratch buffers fit."""
    largest = Counter[Buffer]()
    for buffers in problems:
        sizes = Counter[Buffer]()
        for buffer in (each for each in buffers if each.scratch):
            sizes[buffer._replace(size=0)] += buffer.size
        largest |= sizes
    blocks = [buffer._replace(size=size) for buffer, size in largest.items()]
    return [each for each in problems[0] if not each.scratch] + blocks
