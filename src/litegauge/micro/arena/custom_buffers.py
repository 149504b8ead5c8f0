"""The buffers of the custom kernels that come with TFLite Micro: signal ops, detection, decoding.

Each rule returns the bytes of each allocation, in the order in which the kernel makes them.
"""

import math

from litegauge.hardware.struct_sizes import (
    FLOAT_BYTES,
    INT16_BYTES,
    INT32_BYTES,
    INT64_BYTES,
    POINTER_BYTES,
    align_up,
)
from litegauge.hardware.targets import Target
from litegauge.micro.arena.placed_ops import PlacedOp, element_bytes, scale_count
from litegauge.model.bound_op import Malformed
from litegauge.model.graph import Tensor

BOX_COORDINATES = 4  # kNumCoordBox
# By the first byte of an output's ancillary data: kDcmTypeLUT, kDcmTypeHuffman, kDcmTypePrune.
_DECODE_STATES = {0: "DecodeStateLut", 1: "DecodeStateHuffman", 2: "DecodeStatePrune"}


def _ring_bytes(capacity: int, target: Target) -> int:
    """CircularBufferGetNeededMemory: a ring buffer holds each int16 sample twice."""
    return target.sizeof("CircularBuffer") + 2 * INT16_BYTES * capacity


def _ring_for_each_row(op: PlacedOp, capacity: int, target: Target) -> list[int]:
    """Two arrays of pointers, and the rings. Those are aligned one by one, but given as one."""
    rows = math.prod(op.data_input.shape[:-1])
    pointers = POINTER_BYTES * rows
    return [pointers, pointers, rows * align_up(_ring_bytes(capacity, target))]


def delay_rings(op: PlacedOp, target: Target) -> list[int]:
    """SignalDelay keeps a frame and the delay, for each row of its input."""
    capacity = op.data_input.shape[-1] + op.custom_count("delay_length")
    return _ring_for_each_row(op, capacity, target)


def framer_rings(op: PlacedOp, target: Target) -> list[int]:
    """SignalFramer keeps a frame, rounded up to whole steps, for each row of its input."""
    capacity = align_up(op.custom_count("frame_size"), op.custom_count("frame_step"))
    return _ring_for_each_row(op, capacity, target)


def stacker_ring(op: PlacedOp, target: Target) -> list[int]:
    """SignalStacker keeps the current frame, and its context on both sides."""
    frames = op.custom_count("stacker_left_context") + op.custom_count("stacker_right_context") + 1
    return [_ring_bytes(op.custom_count("num_channels") * frames, target)]


def overlap_add_frames(op: PlacedOp, target: Target) -> list[int]:
    """SignalOverlapAdd keeps a pointer and a frame for each sequence of frames in its input."""
    frames = op.data_input
    sequences = math.prod(frames.shape[:-2])
    frame_bytes = frames.shape[-1] * element_bytes(frames)
    return [POINTER_BYTES * sequences, sequences * align_up(frame_bytes)]


def filter_bank_work_area(op: PlacedOp, target: Target) -> list[int]:
    """SignalFilterBank sums into a uint64 for each channel, and one more."""
    return [INT64_BYTES * (op.custom_count("num_channels") + 1)]


def noise_estimate(op: PlacedOp, target: Target) -> list[int]:
    """SignalFilterBankSpectralSubtraction keeps a uint32 for each channel."""
    return [INT32_BYTES * op.custom_count("num_channels")]


def rfft_state(op: PlacedOp, target: Target) -> list[int]:
    """What kiss_fftr_alloc asks for: two structs, and tables of complex numbers."""
    half = op.custom_count("fft_length") // 2
    complex_count = half + 3 * half // 2
    complex_bytes = 2 * element_bytes(op.data_input)
    structs = target.sizeof("kiss_fftr_state") + target.sizeof("kiss_fft_state")
    return [structs + complex_count * complex_bytes]


def irfft_state(op: PlacedOp, target: Target) -> list[int]:
    """SignalIrfft has the state of SignalRfft, within one more struct if it is float."""
    (size,) = rfft_state(op, target)
    if op.data_input.type == "float32":
        size += target.sizeof("IrfftFloatState")
    return [size]


def rfft_input(op: PlacedOp, target: Target) -> list[int]:
    """SignalRfft's copy of one frame, padded to the length of the FFT."""
    return [op.custom_count("fft_length") * element_bytes(op.data_input)]


def detection_scratch(op: PlacedOp, target: Target) -> list[int]:
    """The scratch of TFLite_Detection_PostProcess. The comments are its fields' names."""
    boxes = op.data_input.shape[1]
    detections = op.custom_count("max_detections")
    _, scored_boxes, scored_classes = op.input(1).shape
    classes = op.custom_count("num_classes")
    return [
        boxes,  # active_candidate
        FLOAT_BYTES * boxes * BOX_COORDINATES,  # decoded_boxes
        FLOAT_BYTES * scored_boxes * scored_classes,  # scores
        FLOAT_BYTES * boxes,  # score_buffer
        FLOAT_BYTES * boxes,  # keep_scores
        FLOAT_BYTES * boxes * detections,  # scores_after_regular_non_max_suppression
        FLOAT_BYTES * boxes * detections,  # sorted_values
        INT32_BYTES * boxes,  # keep_indices
        INT32_BYTES * boxes * detections,  # sorted_indices
        INT32_BYTES * boxes * max(classes, detections),  # buffer
        INT32_BYTES * boxes * min(boxes, detections),  # selected
    ]


def decode_states(op: PlacedOp, target: Target) -> list[int]:
    """TFLM_DECODE keeps a decoder for each output, and an array of pointers to them."""
    sizes = [POINTER_BYTES * len(op.outputs)]
    for number, output in enumerate(op.outputs):
        position = 2 * number + 1  # The inputs are pairs of encoded and ancillary data.
        ancillary = op.input(position).data
        if not ancillary or ancillary[0] not in _DECODE_STATES:
            raise Malformed(f"input {position} names no known decoder")
        state = _DECODE_STATES[ancillary[0]]
        sizes.append(target.sizeof(state))
        if state == "DecodeStatePrune" and _has_channel_zero_points(output):
            sizes.append(scale_count(output))  # It copies them, as int8.
    return sizes


def _has_channel_zero_points(tensor: Tensor) -> bool:
    if tensor.quantization is None:
        return False
    return scale_count(tensor) > 1 and any(tensor.quantization.zero_points)


def npu_addresses(op: PlacedOp, target: Target) -> list[int]:
    """A 64-bit address for each operand, and a size for each, to hand to the Ethos-U's driver."""
    count = len(op.op.inputs) + len(op.op.outputs)
    return [INT64_BYTES * count, POINTER_BYTES * count]
