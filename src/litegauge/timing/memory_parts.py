"""How much of a model's peak memory is weights, and how much is activations."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from litegauge.model.analysis.costs import total_weight_bytes
from litegauge.model.graph import ABSENT, Subgraph
from litegauge.model.shapes.inference import infer_shapes
from litegauge.results.records import Record
from litegauge.session.allocations import read_allocations
from litegauge.session.protocol import LoadedModel
from litegauge.timing.delegation import delegation_of
from litegauge.timing.memory import Memory

# XNNPACK copies the constants of these ops into a layout of its own.
_PACKING_OPS = ("BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
_UNPACKING_OPS = ("DENSIFY", "DEQUANTIZE")  # LiteRT keeps what they make of a constant.


class MemoryParts(Record, frozen=True):
    """The parts of `memory.peak_bytes`. Each is null if it cannot be told.

    `weights_bytes` is the model's resident constants, with the copies that the runtime unpacks
    and repacks. `other_bytes` is what the two others leave of the peak. `estimated` names the keys
    whose values are computed from the model, wholly or in part.
    """

    weights_bytes: int | None
    activations_bytes: int | None
    other_bytes: int | None
    estimated: list[str]


class Part(NamedTuple):
    """The size of the weights or of the activations, if it can be told."""

    size_bytes: int | None = None
    is_estimate: bool = False


def weights_and_activations(
    loaded: LoadedModel, shapes: Sequence[Sequence[int]]
) -> tuple[Part, Part]:
    """Find both parts of a model that has run with inputs of these shapes."""
    config = loaded.session.config
    resident_bytes = loaded.resident_model_bytes()
    if resident_bytes is None or config.delegate or config.accelerator != "cpu":
        return Part(), Part()  # Such a delegate or device keeps both in its own way.
    stored_bytes = min(resident_bytes, total_weight_bytes(loaded.entry.model.graph))
    if config.capabilities.runtime.uses_arena:
        return Part(stored_bytes), Part(read_allocations(loaded).head_bytes)

    subgraph = infer_shapes(loaded.entry.subgraph, shapes).subgraph
    remaining = delegation_of(loaded).remaining
    if any(op.subgraphs for op in subgraph.operators):
        # The runtime does not say which of the other subgraphs ran, or were delegated.
        return Part(None if config.has_delegate else stored_bytes), Part()
    unpacked = _unpacked_constants(subgraph)
    activations = Part(_activation_bytes(subgraph, unpacked), is_estimate=True)
    if remaining is None:
        return Part(), activations
    copies = [*unpacked, *_packed_constants(subgraph, unpacked, set(remaining))]
    copied_bytes = sum(subgraph.tensors[index].nbytes for index in copies)
    return Part(stored_bytes + copied_bytes, is_estimate=bool(copies)), activations


def split(memory: Memory | None, weights: Part, activations: Part) -> MemoryParts | None:
    """Divide the peak. Parts that add up to more than it are wrong, so they are left out."""
    if memory is None:
        return None
    parts = {"weights_bytes": weights, "activations_bytes": activations}
    known = {key: part.size_bytes for key, part in parts.items() if part.size_bytes is not None}
    if sum(known.values()) > memory.peak_bytes:
        known = {key: count for key, count in known.items() if not parts[key].is_estimate}
    if not known or sum(known.values()) > memory.peak_bytes:
        return None
    estimated = [key for key in known if parts[key].is_estimate]
    other_bytes = None
    if len(known) == len(parts):
        other_bytes = memory.peak_bytes - sum(known.values())
        if estimated:
            estimated.append("other_bytes")
    return MemoryParts(
        known.get("weights_bytes"), known.get("activations_bytes"), other_bytes, estimated
    )


def _unpacked_constants(subgraph: Subgraph) -> set[int]:
    """The tensors that hold a sparse or narrow constant in its dense or wide form."""
    unpacked: set[int] = set()
    for op in subgraph.operators:
        source = subgraph.input(op, 0) if op.name in _UNPACKING_OPS else None
        if source and (source.constant or op.inputs[0] in unpacked):
            unpacked.update(op.outputs)
    return unpacked


def _packed_constants(subgraph: Subgraph, unpacked: set[int], not_delegated: set[int]) -> set[int]:
    """The tensors of which XNNPACK has a copy."""
    return {
        index
        for position, op in enumerate(subgraph.operators)
        if op.name in _PACKING_OPS and position not in not_delegated
        for index in op.inputs
        if index in unpacked or (index != ABSENT and subgraph.tensors[index].constant)
    }


def _activation_bytes(subgraph: Subgraph, unpacked: set[int]) -> int | None:
    """The most bytes of tensors that are in use at one op, or None if a size is unknown."""
    end = len(subgraph.operators)
    first = dict.fromkeys(subgraph.inputs, 0)
    last = {}
    for position, op in enumerate(subgraph.operators):
        for index in (*op.inputs, *op.outputs):
            first.setdefault(index, position)
            last[index] = position
    last |= dict.fromkeys((*subgraph.inputs, *subgraph.outputs), end)  # LiteRT never reuses them.

    changes = [0] * (end + 2)
    for index in first.keys() - unpacked - {ABSENT}:
        tensor = subgraph.tensors[index]
        if tensor.constant:
            continue
        if tensor.dynamic or tensor.type == "string":
            return None
        changes[first[index]] += tensor.nbytes
        changes[last[index] + 1] -= tensor.nbytes
    return max(accumulate(changes))
