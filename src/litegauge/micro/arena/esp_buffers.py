"""The scratch buffers that ESP-NN asks for, which depend on the chip and on its version.

Each rule follows one of ESP-NN's functions `esp_nn_get_..._scratch_size`, case by case.
"""

from collections.abc import Callable
from typing import TypeAlias

from litegauge.hardware.struct_sizes import INT16_BYTES, INT32_BYTES, align_up
from litegauge.hardware.targets import EspNn, Target
from litegauge.micro.arena.conv_geometry import ConvGeometry
from litegauge.micro.arena.placed_ops import PlacedOp

# The vector unit takes 16 int8 values at a time, or 8 that are widened to int16.
_INT8_LANES = 16
_INT16_LANES = 8

# Above these sizes, a kernel copies its input a few rows at a time.
_S3_WHOLE_INT8_BYTES = 40 * 1024
_S3_WHOLE_INT16_BYTES = 48 * 1024
_P4_CACHE_BYTES = 32 * 1024  # L1D_BUDGET


class _Conv(ConvGeometry):
    """A convolution, with the sizes that several of ESP-NN's rules share."""

    def __init__(self, op: PlacedOp) -> None:
        super().__init__(op)
        self.filter_area = self.filter_height * self.filter_width
        self.input_area = self.height * self.width
        self.output_area = self.output_height * self.output_width
        self.row_elements = self.filter_width * self.depth  # Of one row of a filter.
        self.is_unit = self.filter_area == self.stride_height == self.stride_width == 1

        self.is_padded = self.top_padding > 0 or self.left_padding > 0
        self.padded_height = self.height + 2 * self.top_padding
        self.padded_width = self.width + 2 * self.left_padding
        padded_area = self.padded_height * self.padded_width
        self.padded_input_bytes = padded_area * self.depth if self.is_padded else 0
        # ESP-NN's upper estimate of the rows and columns that the windows reach.
        self.reached_height = self.output_height * self.stride_height + self.filter_height - 1
        self.reached_width = self.output_width * self.stride_width + self.filter_width - 1

        # Of a CONV_2D: its weights with the depth padded to whole vectors, and a sum for each.
        aligned_depth = align_up(self.depth, _INT8_LANES)
        self.aligned_filter_bytes = self.filter_area * aligned_depth * self.output_depth
        self.sum_bytes = INT32_BYTES * self.output_depth

        # Of a DEPTHWISE_CONV_2D.
        self.multiplier: int = op.option("depthMultiplier", 0)
        self.depthwise_weights: int = self.patch_elements * self.multiplier
        self.is_3x3 = self.multiplier == 1 and self.filter_height == self.filter_width == 3
        input_elements = self.input_area * self.depth
        self.widened_bytes: int = INT16_BYTES * (self.depthwise_weights + input_elements)


_Rules: TypeAlias = dict[EspNn, Callable[[_Conv], int]]


def conv_scratch(op: PlacedOp, target: Target) -> list[int]:
    """What ESP-NN asks for in an int8 CONV_2D. Its generic code asks for nothing."""
    return _apply(_CONV_RULES, op, target)


def depthwise_scratch(op: PlacedOp, target: Target) -> list[int]:
    """What ESP-NN asks for in an int8 DEPTHWISE_CONV_2D, which is nothing but on the S3."""
    return _apply(_DEPTHWISE_RULES, op, target)


def _apply(rules: _Rules, op: PlacedOp, target: Target) -> list[int]:
    variant = target.kernels.esp_nn
    if variant is None:
        return []
    conv = _Conv(op)  # Even without a rule: the port reads these dimensions, so they must exist.
    return [rules[variant](conv)] if variant in rules else []


def softmax_scratch(op: PlacedOp, target: Target) -> list[int]:
    """An int32 for each value of a row, whose length the port takes from dimension 1.

    With one dimension it reads beyond the shape. The length of the row then stands in.
    """
    if not target.kernels.esp_nn or not is_int8_softmax(op):
        return []
    shape = op.data_input.shape
    length = shape[1] if len(shape) > 1 else op.data_input.count
    return [INT32_BYTES * length] if length else []


def has_indeterminate_scratch(op: PlacedOp, target: Target) -> bool:
    """Whether the port sizes the op's scratch from what lies beyond its input's shape."""
    return bool(target.kernels.esp_nn) and is_int8_softmax(op) and len(op.data_input.shape) < 2


def is_int8_softmax(op: PlacedOp) -> bool:
    """Whether the op is the kind of SOFTMAX that ESP-NN computes."""
    return op.name == "SOFTMAX" and op.is_int8 and op.output.type == "int8"


def _unit_conv(conv: _Conv) -> int:
    """The weights, eight transposed pixels, and the input if its depth needs padding."""
    depth = align_up(conv.depth, _INT16_LANES)
    transposed = INT16_BYTES * _INT16_LANES if conv.input_area >= _INT16_LANES else 0
    copied_pixels = conv.input_area if depth > conv.depth else 0
    return depth * (conv.output_depth + transposed + copied_pixels)


def _s3_conv(conv: _Conv) -> int:
    margin = 64
    if conv.is_unit:
        return _unit_conv(conv) + margin
    if conv.row_elements < _INT8_LANES <= conv.patch_elements:
        # One patch of the input (im2col) and a patch for each filter, both with room to align.
        patches = (1 + conv.output_depth) * align_up(conv.patch_elements, _INT8_LANES)
        return patches + 2 * _INT8_LANES + conv.sum_bytes + margin
    filter_rows = conv.filter_height * conv.output_depth
    weights = conv.aligned_filter_bytes + filter_rows * align_up(conv.row_elements, _INT8_LANES)
    extended_area = max(conv.height, conv.reached_height) * max(conv.width, conv.reached_width)
    extended_input = extended_area * conv.depth if extended_area > conv.input_area else 0
    return weights + conv.padded_input_bytes + extended_input + conv.sum_bytes + margin


def _old_s3_conv(conv: _Conv) -> int:
    margin = 32
    if conv.is_unit:
        return _unit_conv(conv) + margin
    return conv.aligned_filter_bytes + conv.padded_input_bytes + conv.sum_bytes + margin


def _p4_conv(conv: _Conv) -> int:
    margin = 32
    if conv.is_unit and conv.depth >= _INT8_LANES:
        return _unit_conv(conv) + margin
    return _p4_copies(conv) + conv.sum_bytes + margin


def _p4_copies(conv: _Conv) -> int:
    """The bytes of the weights and of the input that the P4 copies."""
    weights = conv.aligned_filter_bytes
    if conv.is_unit:
        return weights + 2 * _INT8_LANES  # One pixel, with room to align it.
    if not conv.is_padded and conv.row_elements >= _INT8_LANES:
        return weights
    if conv.patch_elements >= _INT8_LANES:
        return conv.patch_elements
    if not conv.is_padded:
        return weights + _INT8_LANES * conv.input_area
    if conv.padded_input_bytes + conv.sum_bytes <= _P4_CACHE_BYTES:
        return weights + conv.padded_input_bytes
    # A tile has the input for one row of the output, and for as many more as fit the cache.
    row_bytes = _INT8_LANES * conv.padded_width
    room = _P4_CACHE_BYTES - conv.sum_bytes - weights - conv.filter_height * row_bytes
    more_rows = max(0, min(room // (conv.stride_height * row_bytes), conv.output_height - 1))
    tile_rows = more_rows * conv.stride_height + conv.filter_height + 2 * conv.top_padding
    return weights + tile_rows * row_bytes


def _s3_depthwise(conv: _Conv) -> int:
    margin = 32
    fills_vectors = conv.multiplier == 1 and conv.depth % _INT16_LANES == 0
    if conv.is_3x3 and conv.depth % _INT8_LANES == 0:
        return _s3_3x3(conv, _S3_WHOLE_INT8_BYTES)
    if conv.is_3x3 and fills_vectors and conv.depth > _INT16_LANES:
        return _s3_3x3_with_padded_depth(conv)
    if fills_vectors and not conv.is_3x3 and conv.widened_bytes > _S3_WHOLE_INT16_BYTES:
        strip = conv.filter_height * conv.width * conv.depth
        return INT16_BYTES * (conv.depthwise_weights + strip) + margin
    if fills_vectors or conv.multiplier % 4 == 0:
        return conv.widened_bytes + margin
    if conv.multiplier == 1 and conv.depth > 3:
        return _s3_with_padded_depth(conv)
    return margin


def _old_s3_depthwise(conv: _Conv) -> int:
    if conv.is_3x3 and conv.depth % _INT8_LANES == 0:
        return _s3_3x3(conv, whole_input_bytes=None)
    if (conv.is_3x3 and conv.depth % _INT16_LANES == 0) or conv.multiplier % 4 == 0:
        return conv.widened_bytes + 16
    return 32


def _s3_3x3(conv: _Conv, whole_input_bytes: int | None) -> int:
    """The weights, and a padded copy of the input: three rows of it if it is above the limit."""
    height = conv.padded_height if conv.is_padded else conv.reached_height
    width = conv.padded_width if conv.is_padded else conv.reached_width
    copy = height * width * conv.depth
    if (height, width) == (conv.height, conv.width):
        copy = 0
    elif whole_input_bytes is not None and copy > whole_input_bytes:
        copy = conv.filter_height * width * conv.depth
    return conv.depthwise_weights + copy + 16


def _s3_3x3_with_padded_depth(conv: _Conv) -> int:
    """The weights, the input and the output, all as int8."""
    height = max(conv.height, conv.reached_height) + 2 * conv.top_padding
    width = max(conv.width, conv.reached_width) + 2 * conv.left_padding
    pixels = conv.filter_area + height * width + conv.output_area
    return pixels * align_up(conv.depth, _INT8_LANES) + 64


def _s3_with_padded_depth(conv: _Conv) -> int:
    """The weights and the input as int16, the output, and a bias, shift and multiplier each."""
    depth = align_up(conv.depth, _INT16_LANES)
    channel_bytes = INT16_BYTES * (conv.filter_area + conv.input_area) + conv.output_area
    return align_up(depth * channel_bytes) + 3 * INT32_BYTES * depth + 16


_CONV_RULES: _Rules = {EspNn.S3: _s3_conv, EspNn.S3_1_1_2: _old_s3_conv, EspNn.P4: _p4_conv}
_DEPTHWISE_RULES: _Rules = {EspNn.S3: _s3_depthwise, EspNn.S3_1_1_2: _old_s3_depthwise}
