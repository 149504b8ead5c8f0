"""Valid ops that halt in one of TFLite Micro's assertions, and run well in a build without them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from litegauge.hardware.targets import Target
from litegauge.micro.arena import conv_buffers
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.micro.fit.esp_faults import runs_on_esp_nn
from litegauge.results.records import Notice
from litegauge.units import listed

# What the CMSIS-NN FULLY_CONNECTED kernel asserts, although it works without.
_ASSERTED_OUTPUT_RANKS = (2, 3, 4)
_ASSERTED_SCRATCH_INDEX = 4  # The least for the buffer of a 1x1 convolution with one scale.
_DEPTHWISE_BIAS = 2  # The position of that input.


def failing_assertions(allocator: Allocator, targets: Sequence[Target]) -> Iterator[Notice]:
    """Yield a warning for each assertion that fails, with the targets on which it does."""
    yield from _of_cmsis_dense_kernel(allocator, targets)
    yield from _of_reference_depthwise_kernel(allocator, targets)


def _of_reference_depthwise_kernel(
    allocator: Allocator, targets: Sequence[Target]
) -> Iterator[Notice]:
    names_by_ops = defaultdict(list)
    for target in targets:
        ops = [op for op in allocator.memory[target] if _asserts_on_its_bias(op, target)]
        if ops:
            names_by_ops[listed(ops, 2)].append(target.name)
    for where, names in names_by_ops.items():
        yield Notice(
            "reference-assertion",
            f"On {listed(names)}, {where} halts in an assertion of the reference kernel, as "
            "it has no bias. Give it a bias of zeros, or build TFLite Micro with NDEBUG.",
        )


def _asserts_on_its_bias(op: PlacedOp, target: Target) -> bool:
    """The kernel wants a bias value for each channel, and counts a missing bias as one value."""
    if op.name != "DEPTHWISE_CONV_2D" or op.optional(_DEPTHWISE_BIAS) is not None:
        return False
    if target.kernels.is_cmsis_nn and op.is_quantized:
        return False
    if target.kernels.esp_nn and runs_on_esp_nn(op):
        return False  # There it is a blocker.
    return op.output.shape[-1:] != (1,)


def _of_cmsis_dense_kernel(allocator: Allocator, targets: Sequence[Target]) -> Iterator[Notice]:
    names_by_cause = defaultdict(list)
    for target in targets:
        if target.kernels.is_cmsis_nn:
            for cause, ops in _asserting_ops(allocator, target).items():
                names_by_cause[cause, listed(ops, 2)].append(target.name)
    for (cause, where), names in names_by_cause.items():
        yield Notice(
            "cmsis-assertion",
            f"On {' and '.join(names)}, {where} halts in an assertion of the CMSIS-NN kernel, as "
            f"it has {cause}. Build TFLite Micro with NDEBUG, as its release builds are, or "
            "reshape so that the op has 2 dimensions.",
        )


def _asserting_ops(allocator: Allocator, target: Target) -> dict[str, list[PlacedOp]]:
    """The FULLY_CONNECTED ops that fail an assertion on a CMSIS-NN target, by the cause."""
    found = defaultdict(list)
    scratch_index = 0  # Scratch buffers are numbered through the whole model.
    for op, memory in allocator.memory[target].items():
        if op.name == "FULLY_CONNECTED" and op.outputs:
            if len(op.output.shape) not in _ASSERTED_OUTPUT_RANKS:
                found["an output of fewer than 2 or more than 4 dimensions"].append(op)
            elif _is_one_scale_convolution(op) and scratch_index < _ASSERTED_SCRATCH_INDEX:
                found["one weight scale and an output of more than 2 dimensions"].append(op)
        scratch_index += len(memory.scratch)
    return found


def _is_one_scale_convolution(op: PlacedOp) -> bool:
    """Whether CMSIS-NN runs a FULLY_CONNECTED with one weight scale as a 1x1 convolution."""
    return conv_buffers.runs_as_pointwise_conv(op) and scale_count(op.weights) <= 1
