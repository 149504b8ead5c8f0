"""The reasons why an arena figure may not be exact. It is then still a safe one."""

from collections.abc import Iterator

from litegauge.hardware.targets import Target
from litegauge.micro.arena import conv_buffers, esp_buffers
from litegauge.micro.arena.allocator import Allocator, Arena
from litegauge.micro.arena.placed_ops import scale_count
from litegauge.micro.fit.supported_types import UNSIZED_TYPES
from litegauge.units import listed

_LARGEST_MEASURED_BYTES = 8 * 2**20


def find_caveats(allocator: Allocator, target: Target, arena: Arena) -> list[str]:
    """Give a sentence for each caveat of this arena. With none, its figure is exact."""
    return [
        *_of_overestimates(allocator, target, arena),
        *_of_tensors(allocator),
        *_of_unmeasured_cases(allocator, arena),
    ]


def _of_overestimates(allocator: Allocator, target: Target, arena: Arena) -> Iterator[str]:
    uncertain = [op for op in allocator.ops if conv_buffers.has_indeterminate_scratch(op, target)]
    if uncertain:
        yield (
            f"CMSIS-NN sizes the scratch buffer of {listed(uncertain, 2)} from an uninitialised "
            "stride. This figure has the larger of the two sizes that it can ask for."
        )
    guessed = [op for op in allocator.ops if esp_buffers.has_indeterminate_scratch(op, target)]
    if guessed:
        yield f"The ESP port sizes the scratch buffer of {listed(guessed, 2)} from a stray value."
    if _may_overlap_at_peak(allocator, target, arena):
        yield (
            f"The arena peaks while {arena.preparing_peak_op} prepares, where TFLite Micro may get "
            "by with a few dozen bytes fewer by overlapping two allocations unchecked."
        )
    if not allocator.ops and not arena.buffers:
        yield "An empty model can get by with 16 bytes fewer."


def _may_overlap_at_peak(allocator: Allocator, target: Target, arena: Arena) -> bool:
    """Whether the peak is in a Prepare whose last buffer can land on temps that it is done with."""
    op = arena.preparing_peak_op
    if arena.limited_by != "preparing" or op is None:
        return False
    if op.name == "FULLY_CONNECTED":
        return op.is_quantized and scale_count(op.weights) > 1
    return bool(allocator.memory[target][op].buffers) and "CONV" not in op.name


def _of_tensors(allocator: Allocator) -> Iterator[str]:
    misshapen = allocator.misshapen_ops
    if misshapen:
        yield f"The stored shapes of {listed(misshapen, 2)} are not those that the op computes."
    types = {tensor.type for subgraph in allocator.graph.subgraphs for tensor in subgraph.tensors}
    unsized_types = sorted(types.intersection(UNSIZED_TYPES))
    if unsized_types:
        yield f"TFLite Micro has no size for {listed(unsized_types)} tensors."


def _of_unmeasured_cases(allocator: Allocator, arena: Arena) -> Iterator[str]:
    subgraphs = allocator.graph.subgraphs
    if allocator.npu_ops:
        yield "This is what Vela's scratch tensors imply. Arenas with an Ethos-U are unmeasured."
    handle_ops = [op for op in allocator.ops if op.name == "VAR_HANDLE"]
    if any(op.option("container", None) is None for op in handle_ops):
        yield "Resource variables without a container are unmeasured."
    passed = [tensor for each in subgraphs for tensor in each.present(each.inputs + each.outputs)]
    if any(tensor.type == "resource" for tensor in passed):
        yield "Resource handles that pass between subgraphs are unmeasured."
    if len(subgraphs) > 1 and any(buffer.fixed_offset is not None for buffer in arena.buffers):
        yield "Offline plans for several subgraphs are unmeasured."
    if arena.minimum > _LARGEST_MEASURED_BYTES:
        yield "Arenas above 8 MiB are unmeasured."
