"""The buffers of the convolutions and of FULLY_CONNECTED, which differ most between targets.

Each rule returns the bytes of each allocation, in the order in which the kernel makes them.
"""

from litegauge.hardware.struct_sizes import INT16_BYTES, INT32_BYTES, INT64_BYTES, align_up
from litegauge.hardware.targets import Target
from litegauge.micro.arena import esp_buffers
from litegauge.micro.arena.conv_geometry import ConvGeometry
from litegauge.micro.arena.placed_ops import PlacedOp, scale_count

# CMSIS-NN's constants, under its own names.
_CH_IN_BLOCK_MVE = 124  # The channels that a depthwise convolution takes at a time on Helium.
_REVERSE_TCOL_EFFICIENT_THRESHOLD = 16  # With more channels, TRANSPOSE_CONV runs as a CONV_2D.

# CMSIS-NN gathers a few patches of the input at a time (im2col), and pads each to whole vectors.
_DSP_PATCHES = 2
_HELIUM_PATCHES = 4
_HELIUM_VECTOR_BYTES = 16
_WORD_BYTES = 4


def _takes_row_kernel(conv: ConvGeometry) -> bool:
    """Whether CMSIS-NN runs it with arm_convolve_1_x_n_s8."""
    if conv.is_grouped or conv.is_pointwise or conv.is_width_dilated or not conv.is_one_row:
        return False
    stride = conv.stride_width
    padding = align_up(conv.left_padding, stride) + align_up(conv.right_padding, stride)
    padded_outputs = padding // stride
    return stride * conv.depth % _WORD_BYTES == 0 and padded_outputs <= conv.output_width


def _int8_patch_bytes(conv: ConvGeometry, target: Target) -> int:
    """The im2col buffer of CMSIS-NN's general int8 kernel. Without Helium it holds int16."""
    if target.kernels.has_helium:
        return _HELIUM_PATCHES * align_up(conv.patch_elements, _HELIUM_VECTOR_BYTES)
    return _DSP_PATCHES * INT16_BYTES * align_up(conv.patch_elements, _WORD_BYTES)


def _int16_patch_bytes(conv: ConvGeometry, target: Target) -> int:
    """The im2col buffer of CMSIS-NN's int16 kernel."""
    patch_bytes = INT16_BYTES * conv.patch_elements
    if target.kernels.has_helium:
        return _HELIUM_PATCHES * align_up(patch_bytes, _HELIUM_VECTOR_BYTES)
    return _DSP_PATCHES * patch_bytes


def _unpacked_weights(op: PlacedOp) -> list[int]:
    """The reference kernels widen int4 weights to int8 on every invoke."""
    return [op.weights.count] if op.weights.type == "int4" else []


def multipliers_and_shifts(op: PlacedOp, target: Target) -> list[int]:
    """A convolution's int32 multiplier and shift for each output channel, even if it is float.

    Only CMSIS-NN's CONV_2D and DEPTHWISE_CONV_2D leave them out for floats.
    """
    is_cmsis_float = target.kernels.is_cmsis_nn and op.data_input.type == "float32"
    if is_cmsis_float and op.name != "TRANSPOSE_CONV":
        return []
    per_channel = INT32_BYTES * op.output.shape[-1]
    return [per_channel, per_channel]


def conv_scratch(op: PlacedOp, target: Target) -> list[int]:
    """The scratch of CONV_2D."""
    if not target.kernels.is_cmsis_nn or not op.is_quantized:
        return _unpacked_weights(op) + esp_buffers.conv_scratch(op, target) if op.is_int8 else []
    conv = ConvGeometry(op)
    if not op.is_int8:
        return [_int16_patch_bytes(conv, target)]
    if conv.is_pointwise and not conv.is_grouped:
        return []
    if target.kernels.has_helium and _takes_row_kernel(conv):
        return [(conv.filter_width + conv.left_padding) * conv.depth]
    return [_int8_patch_bytes(conv, target)]


def has_unsafe_minimum(op: PlacedOp, target: Target) -> bool:
    """Whether the op is a CONV_2D on Helium's row kernel whose last window stops short.

    One such convolution was seen to give outputs that depend on the arena's size.
    """
    if not target.kernels.has_helium or op.name != "CONV_2D" or not op.is_int8:
        return False
    conv = ConvGeometry(op)
    return _takes_row_kernel(conv) and conv.overhang < 0


def depthwise_scratch(op: PlacedOp, target: Target) -> list[int]:
    """The scratch of DEPTHWISE_CONV_2D."""
    if not op.is_int8:
        return []
    if not target.kernels.is_cmsis_nn:
        return _unpacked_weights(op) + esp_buffers.depthwise_scratch(op, target)
    conv = ConvGeometry(op)
    if target.kernels.has_helium and _depthwise_runs_as_conv(op, conv):
        patch_bytes = 0 if conv.is_pointwise else _int8_patch_bytes(conv, target)
        return [op.weights.count + patch_bytes]  # It transposes the weights.
    if conv.depth != conv.output_depth or conv.batch > 1 or conv.is_dilated:
        return []
    if target.kernels.has_helium:
        return [_HELIUM_PATCHES * _CH_IN_BLOCK_MVE * conv.filter_height * conv.filter_width]
    is_3x3 = conv.filter_height == conv.filter_width == 3
    if op.weights.type == "int8" and (is_3x3 or not target.kernels.has_dsp):
        return []
    return [INT16_BYTES * conv.patch_elements]


def _depthwise_runs_as_conv(op: PlacedOp, conv: ConvGeometry) -> bool:
    """Whether Helium treats an int8 depthwise convolution of one input channel as a plain one."""
    return op.weights.type == "int8" and conv.depth == 1 and conv.output_depth > 1


def has_indeterminate_scratch(op: PlacedOp, target: Target) -> bool:
    """Whether CMSIS-NN sizes the op's scratch from an uninitialised stride.

    It may then ask for one of two sizes. `depthwise_scratch` gives the larger.
    """
    if not target.kernels.has_helium or op.name != "DEPTHWISE_CONV_2D" or not op.is_int8:
        return False
    conv = ConvGeometry(op)
    return _depthwise_runs_as_conv(op, conv) and conv.is_one_row


def transpose_conv_scratch(op: PlacedOp, target: Target) -> list[int]:
    """The scratch of TRANSPOSE_CONV, which is mostly accumulators."""
    if op.data_input.type == "int16":
        sizes = [INT64_BYTES * op.output.count]
        bias = op.optional(3)
        if bias and bias.type == "int16":
            sizes.append(INT64_BYTES * bias.count)
        return sizes
    if not op.is_int8:
        return []
    if not target.kernels.is_cmsis_nn:
        return [INT32_BYTES * op.output.count]
    conv = ConvGeometry(op)
    has_small_strides = max(conv.stride_height, conv.stride_width) <= 2
    if conv.depth > _REVERSE_TCOL_EFFICIENT_THRESHOLD and has_small_strides:
        return [_int8_patch_bytes(conv, target), op.weights.count]
    # The height's stride in the width is CMSIS-NN's own doing, as is the empty request.
    width = (conv.width - 1) * conv.stride_width + max(conv.filter_width, conv.stride_height)
    height = max(conv.filter_height, conv.stride_height)
    return [INT32_BYTES * conv.output_depth * width * height, 0]


def fully_connected_buffers(op: PlacedOp, target: Target) -> list[int]:
    """A multiplier and a shift for each of several weight scales, and sums of constant weights."""
    sizes = []
    scales = scale_count(op.weights)
    if op.is_quantized and scales > 1:
        sizes += [INT32_BYTES * scales, INT32_BYTES * scales]
    if _needs_row_sums(op, target) and _has_constant_weights(op):
        sizes.append(INT32_BYTES * op.output.shape[-1])
    return sizes


def fully_connected_scratch(op: PlacedOp, target: Target) -> list[int]:
    """The scratch of FULLY_CONNECTED."""
    if not target.kernels.is_cmsis_nn:
        return _unpacked_weights(op)
    if runs_as_pointwise_conv(op):
        # A convolution needs a multiplier and a shift for each channel. Several scales bring them.
        return [] if scale_count(op.weights) > 1 else [2 * INT32_BYTES * op.output.shape[-1]]
    if _needs_row_sums(op, target) and not _has_constant_weights(op):
        return [INT32_BYTES * op.output.shape[-1]]
    return []


def _is_int8_throughout(op: PlacedOp) -> bool:
    return op.is_int8 and op.weights.type != "int4"


def runs_as_pointwise_conv(op: PlacedOp) -> bool:
    """Whether CMSIS-NN runs a FULLY_CONNECTED as a 1x1 convolution."""
    if not _is_int8_throughout(op):
        return False
    return len(op.output.shape) > 2 and op.weights.shape[-1] % _WORD_BYTES == 0


def _needs_row_sums(op: PlacedOp, target: Target) -> bool:
    """Helium needs the sum of each row of weights: kept for constants, else made at each run."""
    return target.kernels.has_helium and _is_int8_throughout(op) and not runs_as_pointwise_conv(op)


def _has_constant_weights(op: PlacedOp) -> bool:
    weights_and_bias = op.inputs[1:3]
    return all(tensor.constant for tensor in weights_and_bias if tensor)
