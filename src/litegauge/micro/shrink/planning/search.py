"""Choose the offline plan that makes the targets' whole arenas smallest."""

from collections import Counter
from collections.abc import Iterator, Sequence

from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.lifetimes import hides_subgraphs
from litegauge.micro.arena.offline_plan import Plan, deciding_tensor
from litegauge.micro.arena.placed_ops import placed_tensors
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink.planning.compromise import TargetHead, best_compromise
from litegauge.micro.shrink.planning.packing import max_placements, tightest_offsets
from litegauge.micro.shrink.planning.sharing import merged, useful_hosts
from litegauge.progress import progress


def best_plan(
    allocator: Allocator, targets: Sequence[Target], *, for_tiling: bool = False
) -> Plan | None:
    """Find the plan that saves most over these targets, and costs none of them a byte.

    Of plans that save the same, the one that is best for all the allocator's targets wins.
    Returns None if no plan saves anything, or if no plan is safe. A search `for_tiling` is shorter,
    packs in a way that suits bands, and lets ops work in place.
    """
    # The planner knows no lifetimes in a subgraph that it skips, so such a model works by luck.
    if any(hides_subgraphs(op.op) for op in allocator.ops):
        return None
    before = {target: allocator.arena(target).minimum for target in targets}
    best = None
    least_cost = (sum(before.values()), 0)  # With the 0, a plan that only ties does not win.
    for plan in _candidates(allocator, targets, for_tiling):
        after = {target: allocator.arena(target, plan).minimum for target in allocator.targets}
        cost = (sum(after[target] for target in targets), sum(after.values()))
        if cost < least_cost and all(after[target] <= before[target] for target in targets):
            best = plan
            least_cost = cost
    return best


def _candidates(
    allocator: Allocator, targets: Sequence[Target], for_tiling: bool
) -> Iterator[Plan]:
    if allocator.stored_plan:
        yield {}  # Planning at run time may beat the model's own plan.
    graph = allocator.graph
    # Variables stay in the tail: in the head, the planner would let others overwrite them.
    left_out = {
        deciding_tensor(graph, place) for place, tensor in placed_tensors(graph) if tensor.variable
    }
    hosts = useful_hosts(allocator, targets) if for_tiling else {}
    tensors = merged(allocator.tensor_buffers({}), hosts)
    by_target = {target: merged(allocator.buffers(target, {}), hosts) for target in targets}
    places = [tensor.owner for tensor in tensors]
    for offsets in _tensor_packings(allocator, by_target, tensors, for_tiling):
        offset_of = dict(zip(places, offsets, strict=True))
        yield {each: offset_of[hosts.get(each, each)] for each in places if each not in left_out}


def _tensor_packings(
    allocator: Allocator,
    by_target: dict[Target, list[Buffer]],
    tensors: list[Buffer],
    for_tiling: bool,
) -> list[list[int]]:
    """Find offsets for the tensors: for each target, for all at once, and as a compromise.

    A plan holds only tensors. Packing them together with the scratch buffers leaves the gaps in
    which TFLite Micro then puts those.
    """
    for_all = tensors + _scratch_for_all(list(by_target.values()))
    distinct = dict.fromkeys(tuple(buffers) for buffers in (*by_target.values(), for_all))
    packings = []
    for done, buffers in enumerate(distinct):
        progress("searching for a plan", done, len(distinct) + 1)
        packings.append(tightest_offsets(buffers, for_tiling=for_tiling)[: len(tensors)])
    if len(distinct) > 1:
        heads = [
            TargetHead(by_target[each], allocator.arena(each).head_bytes) for each in by_target
        ]
        packings.append(best_compromise(tensors, heads, packings, max_placements(for_tiling)))
    return packings


def _scratch_for_all(buffer_lists: list[list[Buffer]]) -> list[Buffer]:
    """For each op with scratch, one buffer in which any target's scratch buffers fit together."""
    largest = Counter[Buffer]()  # The key is a buffer of size 0, which stands for its op.
    for buffers in buffer_lists:
        totals = Counter[Buffer]()
        for buffer in buffers:
            if buffer.is_scratch:
                totals[buffer._replace(size=0)] += buffer.size
        largest |= totals
    return [buffer._replace(size=size) for buffer, size in largest.items()]
