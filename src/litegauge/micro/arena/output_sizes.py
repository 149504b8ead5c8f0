"""Outputs whose stored shape, which is all the room that they get, is too small for their op.

LiteRT sizes every output when it prepares an op. Nearly all of TFLite Micro's kernels do not.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from litegauge.micro.arena.custom_buffers import BOX_COORDINATES
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.model import shapes
from litegauge.model.bound_op import Malformed
from litegauge.model.graph import Tensor


class SmallOutput(NamedTuple):
    """An output, and the number of values that its op computes for it."""

    tensor: Tensor
    needed_count: int


def small_outputs(op: PlacedOp) -> list[SmallOutput]:
    """List the outputs that are known to be too small."""
    try:
        counts = _needed_counts(op)
    except (ValueError, IndexError, ZeroDivisionError):
        return []  # Whether operands that do not fit together can run is the kernel's to say.
    pairs = zip(op.outputs, counts, strict=False)
    return [SmallOutput(tensor, count) for tensor, count in pairs if 0 <= tensor.count < count]


def _needed_counts(op: PlacedOp) -> list[int]:
    if op.name in _RULES:
        return _RULES[op.name](op)
    output_shapes = shapes.output_shapes(op.op, op.inputs) or []
    return [math.prod(shape) for shape in output_shapes]


def _detections(op: PlacedOp) -> list[int]:
    """The boxes, their classes, their scores, and their number."""
    entries = op.custom_count("max_detections")
    if not _optional_count(op, "use_regular_nms", 0):
        classes_per_box = _optional_count(op, "max_classes_per_detection", 1)
        classes = min(classes_per_box, op.custom_count("num_classes"))
        boxes = min(entries, op.data_input.shape[1])
        # The kernel moves on by `classes` entries for each class of a box, not for each box.
        entries = boxes * classes * classes
    return [BOX_COORDINATES * entries, entries, entries, 1]


def _optional_count(op: PlacedOp, key: str, default: int) -> int:
    try:
        return op.custom_count(key)
    except Malformed:
        return default


def _like_input(op: PlacedOp) -> list[int]:
    return [op.data_input.count]


def _rows(op: PlacedOp) -> int:
    return math.prod(op.data_input.shape[:-1])


def _spectra(op: PlacedOp) -> list[int]:
    bins = op.custom_count("fft_length") // 2 + 1
    return [_rows(op) * 2 * bins]  # Each bin has a real and an imaginary part.


def _signals(op: PlacedOp) -> list[int]:
    return [_rows(op) * op.custom_count("fft_length")]


def _frames(op: PlacedOp) -> list[int]:
    frames = op.data_input.shape[-1] // op.custom_count("frame_step")
    return [_rows(op) * frames * op.custom_count("frame_size")]


def _overlapped_frames(op: PlacedOp) -> list[int]:
    return [_rows(op) * op.custom_count("frame_step")]


def _stacked_frames(op: PlacedOp) -> list[int]:
    frames = op.custom_count("stacker_left_context") + op.custom_count("stacker_right_context") + 1
    return [frames * op.custom_count("num_channels")]


def _channels(op: PlacedOp) -> list[int]:
    return [op.custom_count("num_channels")] * len(op.outputs)


def _energies(op: PlacedOp) -> list[int]:
    return [op.custom_count("end_index")]


# The number of values in each output, for the ops that `shapes` has no rule for.
_RULES: dict[str, Callable[[PlacedOp], list[int]]] = {
    "SignalDelay": _like_input,
    "SignalEnergy": _energies,
    "SignalFftAutoScale": _like_input,
    "SignalFilterBank": _channels,
    "SignalFilterBankLog": _like_input,
    "SignalFilterBankSpectralSubtraction": _channels,
    "SignalFilterBankSquareRoot": _like_input,
    "SignalFramer": _frames,
    "SignalIrfft": _signals,
    "SignalOverlapAdd": _overlapped_frames,
    "SignalPCAN": _like_input,
    "SignalRfft": _spectra,
    "SignalStacker": _stacked_frames,
    "SignalWindow": _like_input,
    "TFLite_Detection_PostProcess": _detections,
}
