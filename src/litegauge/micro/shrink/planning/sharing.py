"""Let the input and the output of an op that works in place be planned as one buffer."""

from collections.abc import Mapping, Sequence

from litegauge.hardware.targets import Target
from litegauge.micro.arena import planner
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import Place
from litegauge.micro.arena.planner import Buffer
from litegauge.micro.shrink.planning.packing import lower_bound


def useful_hosts(allocator: Allocator, targets: Sequence[Target]) -> dict[Place, Place]:
    """For each output that would raise a target's peak with bytes of its own: whose it takes."""
    useful = set()
    for target in targets:
        buffers = allocator.buffers(target, {})
        live = planner.live_bytes(buffers, allocator.lifetimes.end)
        least_peak = lower_bound(merged(buffers, _hosts(allocator.in_place)))
        for source in allocator.in_place:
            if live[allocator.lifetimes.of_tensor(source).last] > least_peak:
                useful.add(source)
    return _hosts({key: value for key, value in allocator.in_place.items() if key in useful})


def merged(buffers: Sequence[Buffer], hosts: Mapping[Place, Place]) -> list[Buffer]:
    """The buffers in their order, with each host living on for its guests, which take no room."""
    ends: dict[Place, int] = {}
    for buffer in buffers:
        if not buffer.is_scratch and buffer.owner in hosts:
            host = hosts[buffer.owner]
            ends[host] = max(ends.get(host, 0), buffer.last)
    result = []
    for buffer in buffers:
        if buffer.is_scratch:
            result.append(buffer)
        elif buffer.owner in hosts:
            result.append(buffer._replace(size=0))
        else:
            result.append(buffer._replace(last=ends.get(buffer.owner, buffer.last)))
    return result


def _hosts(outputs: Mapping[Place, Place]) -> dict[Place, Place]:
    """In a chain of such ops, every output takes the bytes of the first input."""
    hosts: dict[Place, Place] = {}
    for source, output in outputs.items():
        hosts[output] = hosts.get(source, source)
    return hosts
