"""The ops whose output a plan may put in the very bytes of their input.

Only ops that change no value qualify. Elementwise arithmetic does not: no kernel library promises
to read an element before it writes near it.
"""

from collections.abc import Iterable

from litegauge.micro.arena.lifetimes import Lifetimes
from litegauge.micro.arena.placed_ops import Place, PlacedOp, arena_bytes

# RESHAPE tests for this case, and EXPAND_DIMS copies element by element. SQUEEZE calls memcpy.
_IN_PLACE_OPS = ("RESHAPE", "EXPAND_DIMS")


def in_place_outputs(ops: Iterable[PlacedOp], lifetimes: Lifetimes) -> dict[Place, Place]:
    """For each tensor whose last reader can work in place, that op's output. In op order."""
    outputs = {}
    for op in ops:
        source = op.optional(0)
        if op.name not in _IN_PLACE_OPS or op.op.custom or op.place.subgraph != 0:
            continue
        if source is None or len(op.outputs) != 1:
            continue
        if any(tensor.constant or tensor.variable for tensor in (source, op.output)):
            continue
        place = Place(0, op.op.inputs[0])
        first, last = lifetimes.of_tensor(place)
        ends_here = first < last == lifetimes.of_op(op.place).last
        if ends_here and arena_bytes(source) == arena_bytes(op.output) > 0:
            outputs[place] = Place(0, op.op.outputs[0])
    return outputs
