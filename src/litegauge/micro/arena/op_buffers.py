"""The buffers of builtin kernels other than convolutions and FULLY_CONNECTED.

Each rule returns the bytes of each allocation, in the order in which the kernel makes them.
"""

from collections.abc import Callable

from litegauge.hardware.struct_sizes import INT16_BYTES, INT32_BYTES, INT64_BYTES, POINTER_BYTES
from litegauge.hardware.targets import Target
from litegauge.micro.arena.placed_ops import PlacedOp, arena_bytes
from litegauge.model.graph import Tensor

_INT16_LUT_ENTRIES = 513  # kInt16LUTArraySize
_LSTM_CELL_STATE = 19  # kLstmCellStateTensor: the position of that input.
_LSTM_GATES = 4


def if_int8(type_name: str) -> Callable[[PlacedOp, Target], list[int]]:
    """Make the rule of a kernel that allocates this struct for int8 data, and otherwise nothing."""

    def rule(op: PlacedOp, target: Target) -> list[int]:
        return [target.sizeof(type_name)] if op.is_int8 else []

    return rule


def _dims_bytes(tensor: Tensor, target: Target) -> int:
    return target.sizeof("TfLiteIntArray") + INT32_BYTES * len(tensor.shape)


def output_dims(op: PlacedOp, target: Target) -> list[int]:
    """A writable copy of the output's shape, for a kernel that computes it."""
    return [_dims_bytes(op.output, target)]


def reshape_dims(op: PlacedOp, target: Target) -> list[int]:
    """RESHAPE copies its output's shape only to fill in a -1."""
    return output_dims(op, target) if op.resolves_shape else []


def embedding_buffers(op: PlacedOp, target: Target) -> list[int]:
    """EMBEDDING_LOOKUP copies its output's shape, and allocates its struct only after that."""
    return [*output_dims(op, target), target.sizeof("embedding_lookup.cc OpData")]


def input_pointers(op: PlacedOp, target: Target) -> list[int]:
    """ADD_N's array with a pointer to each input."""
    return [POINTER_BYTES * len(op.inputs)]


def mirror_pad_strides(op: PlacedOp, target: Target) -> list[int]:
    """MIRROR_PAD's stride for each dimension of its output, and of its input."""
    strides = INT32_BYTES * len(op.data_input.shape)
    return [strides, strides]


def softmax_tables(op: PlacedOp, target: Target) -> list[int]:
    """An int16 SOFTMAX's lookup tables for exp(x) and for 1 / (1 + x)."""
    table = INT16_BYTES * _INT16_LUT_ENTRIES
    return [table, table] if op.data_input.type == "int16" else []


def pool_sums(op: PlacedOp, target: Target) -> list[int]:
    """The sum for each channel that CMSIS-NN's AVERAGE_POOL_2D needs with DSP, but not Helium."""
    kernels = target.kernels
    if kernels.has_dsp and not kernels.has_helium and op.is_quantized:
        return [INT32_BYTES * op.data_input.shape[-1]]
    return []


def matmul_copies(op: PlacedOp, target: Target) -> list[int]:
    """BATCH_MATMUL keeps room for a transposed copy of an operand for good, even of a constant."""
    sizes = [target.sizeof("QuantizationOpDataBatchMatmul")] if op.is_quantized else []
    left = _copy_sizes(op.data_input, target)
    right = _copy_sizes(op.weights, target)
    if op.option("adjX"):
        sizes += left
    if not op.option("adjY"):
        sizes += right
    return sizes + output_dims(op, target)


def _copy_sizes(tensor: Tensor, target: Target) -> list[int]:
    return [target.sizeof("TfLiteEvalTensor"), _dims_bytes(tensor, target), arena_bytes(tensor)]


def matmul_sums(op: PlacedOp, target: Target) -> list[int]:
    """The sum of each column of the right-hand matrix, which an int8 Helium kernel needs."""
    if target.kernels.has_helium and op.is_int8:
        return [INT32_BYTES * op.output.shape[-1]]
    return []


def reduce_indices(op: PlacedOp, target: Target) -> list[int]:
    """A reduction's position in its input, and its resolved axes."""
    return [INT32_BYTES * len(op.data_input.shape), INT32_BYTES * op.input(1).count]


def reduce_sums(op: PlacedOp, target: Target) -> list[int]:
    """A quantized MEAN or SUM has an accumulator for each output, besides its indices."""
    accumulators = [INT32_BYTES * op.output.count] if op.is_quantized else []
    return accumulators + reduce_indices(op, target)


def svdf_sums(op: PlacedOp, target: Target) -> list[int]:
    """The sum of each filter's weights, which an int8 Helium kernel needs."""
    if target.kernels.has_helium and op.is_int8:
        return [INT32_BYTES * op.weights.shape[0]]
    return []


def svdf_scratch(op: PlacedOp, target: Target) -> list[int]:
    """SVDF's int32 or float for each batch and filter, and for int8 one for each output too."""
    batches = op.data_input.shape[0]
    filters = op.weights.shape[0]
    sizes = [INT32_BYTES * batches * filters]
    if op.is_int8:
        sizes.append(INT32_BYTES * op.output.count)
    return sizes


def lstm_biases(op: PlacedOp, target: Target) -> list[int]:
    """CMSIS-NN's effective biases: for each gate, one for the input and one for the state."""
    bias_bytes = INT32_BYTES if op.is_int8 else INT64_BYTES
    if target.kernels.is_cmsis_nn and op.is_quantized:
        return [bias_bytes * op.output.shape[-1]] * (2 * _LSTM_GATES)
    return []


def lstm_gates(op: PlacedOp, target: Target) -> list[int]:
    """An LSTM works in four buffers like its cell state. A quantized CMSIS-NN one needs three."""
    state_bytes = arena_bytes(op.input(_LSTM_CELL_STATE))
    count = 3 if target.kernels.is_cmsis_nn and op.is_quantized else 4
    return [state_bytes] * count
