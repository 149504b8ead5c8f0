"""Ops that allocate in esp-tflite-micro, but then crash, damage memory or give wrong outputs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litegauge.hardware.struct_sizes import ARENA_ALIGNMENT, INT32_BYTES, align_up
from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.conv_geometry import ConvGeometry
from litegauge.micro.arena.esp_buffers import is_int8_softmax
from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.results.records import Notice
from litegauge.units import dims, listed

_BIAS = 2  # The position of that input.
_SOFTMAX_FIX = "Reshape its input to 2 dimensions: the rows, and the classes."


class _Fault(NamedTuple):
    code: str
    problem: str  # It goes on from "the ESP port's OP kernel".
    fix: str


def esp_blocker(op: PlacedOp, targets: Sequence[Target]) -> SingleBlocker | None:
    """The blocker of an op that the reference kernels run, but the port's own kernels do not."""
    stopped = tuple(target for target in targets if target.kernels.esp_nn)
    if not stopped:
        return None
    fault = _of_softmax(op) or _of_convolution(op) or _of_fully_connected(op)
    if fault is None:
        return None
    problem = f"the ESP port's {op.name} kernel {fault.problem}"
    return SingleBlocker(fault.code, op, problem, fault.fix, stopped, is_testable=False)


def _of_softmax(op: PlacedOp) -> _Fault | None:
    """The kernel keeps an int32 for each value of a row, but asks for room by dimension 1."""
    if not is_int8_softmax(op):
        return None
    shape = op.data_input.shape
    if len(shape) < 2:
        problem = "sizes its scratch buffer from dimension 1, which this input does not have"
        return _Fault("overrun", problem, _SOFTMAX_FIX)
    if INT32_BYTES * shape[-1] <= align_up(INT32_BYTES * shape[1]):
        return None
    problem = (
        f"sizes its scratch buffer from dimension 1 of {dims(shape)}, not from the last, and "
        "writes past it over other memory"
    )
    return _Fault("overrun", problem, _SOFTMAX_FIX)


def _of_convolution(op: PlacedOp) -> _Fault | None:
    if not runs_on_esp_nn(op):
        return None
    if op.optional(_BIAS) is None:
        return _Fault("crash", "crashes on int8 without a bias", "Give it a bias of zeros.")
    conv = ConvGeometry(op)
    # The port leaves a dilated convolution to the reference kernel.
    if op.name == "CONV_2D" and conv.is_grouped and not conv.is_dilated:
        problem = "aborts on int8 groups, or computes them wrongly if assertions are off"
        return _Fault("crash", problem, "Split it into one convolution for each group.")
    return None


def runs_on_esp_nn(op: PlacedOp) -> bool:
    """Whether the op is a convolution of the types that the port has its own code for."""
    return op.name in ("CONV_2D", "DEPTHWISE_CONV_2D") and op.is_int8 and op.weights.type == "int8"


def _of_fully_connected(op: PlacedOp) -> _Fault | None:
    if op.name != "FULLY_CONNECTED" or op.data_input.type != "int16":
        return None
    if scale_count(op.weights) > 1:
        problem = "gives wrong outputs, and no error, for per-channel weights with int16 input"
        return _Fault("unsupported-type", problem, "Quantize these weights with one scale.")
    bias = op.optional(_BIAS)
    if bias and bias.type == "int32":
        problem = "reads an int32 bias as int64 if the input is int16, and gives wrong outputs"
        return _Fault("unsupported-type", problem, "Convert the model with int64 biases.")
    return None


def harmless_overruns(allocator: Allocator) -> Iterator[Notice]:
    """Warn of each SOFTMAX that writes past its scratch, but only into the padding behind it."""
    names = [target.name for target in allocator.targets if target.kernels.esp_nn]
    if not names:
        return
    ops = [op for op in allocator.ops if op not in allocator.unsized and _overruns_padding(op)]
    if ops:
        yield Notice(
            "scratch-overrun",
            f"On {listed(names)}, {listed(ops, 2)} writes past its scratch buffer, but stays "
            f"within that buffer's padding to {ARENA_ALIGNMENT} bytes. With more classes it would "
            f"damage other memory. {_SOFTMAX_FIX}",
        )


def _overruns_padding(op: PlacedOp) -> bool:
    if not is_int8_softmax(op) or _of_softmax(op):
        return False
    return op.data_input.shape[-1] > op.data_input.shape[1]
