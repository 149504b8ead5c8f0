"""The table of TFLite Micro's kernels: what each one takes from the arena.

The C++ types that it names have their sizes in `struct_sizes`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias, TypeVar

from litegauge.hardware.targets import Target
from litegauge.micro.arena import conv_buffers, custom_buffers, esp_buffers, op_buffers
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.model.analysis.custom_ops import ETHOS_U
from litegauge.model.graph import Operator

SizeRule: TypeAlias = Callable[[PlacedOp, Target], list[int]]  # Gives a size for each allocation.
# Tensors of an op, repeats included: an input by its position, its first output, or all operands.
Operands: TypeAlias = tuple[int | Literal["output", "all"], ...]
OUTPUT: Final = "output"
ALL: Final = "all"

_Row = TypeVar("_Row")


def by_op_name(table: dict[str, _Row]) -> dict[str, _Row]:
    """Spread a table whose keys list several ops, with spaces between, to a row for each op."""
    return {name: row for names, row in table.items() for name in names.split()}


def _nothing(op: PlacedOp, target: Target) -> list[int]:
    return []


@dataclass(frozen=True)
class Kernel:
    """The allocations of one kernel, in the order in which TFLite Micro makes them."""

    options: str | None = None  # The struct that holds the op's parsed options.
    data: str | None = None  # The struct that its Init allocates.
    init_buffers: SizeRule = _nothing  # What else its Init allocates.
    # The operands for which its Prepare holds a temporary TfLiteTensor.
    temps: Operands | Callable[[PlacedOp, Target], Operands] = (ALL,)
    buffers: SizeRule = _nothing  # What its Prepare allocates for good.
    scratch: SizeRule = _nothing  # Planned with the activations, for as long as the op runs.


def _average_pool_temps(op: PlacedOp, target: Target) -> Operands:
    return (ALL, ALL) if target.kernels.is_cmsis_nn else (ALL,)


def _reduce_temps(op: PlacedOp, target: Target) -> Operands:
    temps: Operands = (0, 1, OUTPUT, 0, 1)
    return (*temps, OUTPUT) if op.is_int8 else temps


def _transpose_conv_temps(op: PlacedOp, target: Target) -> Operands:
    temps: Operands = (1, 2, OUTPUT)
    return (*temps, 1, 2, 3, OUTPUT) if op.is_quantized else temps


_CONV_TEMPS: Operands = (0, 1, OUTPUT, 0, 1, 2, OUTPUT)

# Kernel(options struct, data struct, ...) for the ops that each key lists.
_BUILTIN_KERNELS = {
    "FLOOR LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM NEG": Kernel(temps=()),
    "BROADCAST_ARGS BROADCAST_TO CEIL COS DYNAMIC_UPDATE_SLICE EXP EXPAND_DIMS FILL": Kernel(),
    "FLOOR_DIV FLOOR_MOD LOG LOGICAL_NOT REVERSE_V2 ROUND SIN SLICE SQRT SQUARE": Kernel(),
    "TRANSPOSE ZEROS_LIKE": Kernel(),
    "ABS RSQRT": Kernel(data="OpDataAbsRsqrt"),
    "ADD": Kernel("TfLiteAddParams", "OpDataAdd"),
    "ADD_N": Kernel(
        buffers=op_buffers.if_int8("add_n.cc OpData"), scratch=op_buffers.input_pointers
    ),
    "ARG_MAX": Kernel("TfLiteArgMaxParams", temps=()),
    "ARG_MIN": Kernel("TfLiteArgMinParams", temps=()),
    "ASSIGN_VARIABLE": Kernel(temps=(1,)),  # The first one also allocates the variable.
    "AVERAGE_POOL_2D": Kernel(
        "TfLitePoolParams", "OpDataPooling", temps=_average_pool_temps, scratch=op_buffers.pool_sums
    ),
    "BATCH_MATMUL": Kernel(
        "TfLiteBatchMatMulParams",
        "OpDataBatchMatmul",
        buffers=op_buffers.matmul_copies,
        scratch=op_buffers.matmul_sums,
    ),
    "BATCH_TO_SPACE_ND": Kernel(temps=(0, OUTPUT)),
    "CALL_ONCE": Kernel("TfLiteCallOnceParams", "call_once.cc OpData", temps=()),
    "CAST": Kernel("TfLiteCastParams"),
    "CONCATENATION": Kernel("TfLiteConcatenationParams", "concatenation.cc OpData", temps=(ALL, 0)),
    "CONV_2D": Kernel(
        "TfLiteConvParams",
        "OpDataConv",
        temps=_CONV_TEMPS,
        buffers=conv_buffers.multipliers_and_shifts,
        scratch=conv_buffers.conv_scratch,
    ),
    "CUMSUM": Kernel("TfLiteCumsumParams", buffers=op_buffers.if_int8("cumsum.cc OpData")),
    "DEPTHWISE_CONV_2D": Kernel(
        "TfLiteDepthwiseConvParams",
        "OpDataConv",
        temps=_CONV_TEMPS,
        buffers=conv_buffers.multipliers_and_shifts,
        scratch=conv_buffers.depthwise_scratch,
    ),
    "DEPTH_TO_SPACE": Kernel("TfLiteDepthToSpaceParams", buffers=op_buffers.output_dims),
    "DEQUANTIZE": Kernel(data="DequantizeOpData"),
    "DIV": Kernel("TfLiteDivParams", "OpDataDiv"),
    "ELU": Kernel(data="elu.cc OpData"),
    "EMBEDDING_LOOKUP": Kernel(buffers=op_buffers.embedding_buffers),
    "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL": Kernel(
        data="comparisons.cc OpData", temps=(0, 1)
    ),
    "FULLY_CONNECTED": Kernel(
        "TfLiteFullyConnectedParams",
        "OpDataFullyConnected",
        buffers=conv_buffers.fully_connected_buffers,
        scratch=conv_buffers.fully_connected_scratch,
    ),
    "GATHER": Kernel("TfLiteGatherParams", buffers=op_buffers.output_dims),
    "GATHER_ND": Kernel(buffers=op_buffers.output_dims),
    "HARD_SWISH": Kernel(data="HardSwishParams"),
    "IF": Kernel("TfLiteIfParams", "if.cc OpData", temps=(0,)),
    "L2_NORMALIZATION": Kernel("TfLiteL2NormParams", "L2NormalizationParams"),
    "L2_POOL_2D": Kernel("TfLitePoolParams", buffers=op_buffers.output_dims),
    "LEAKY_RELU": Kernel("TfLiteLeakyReluParams", "LeakyReluOpData"),
    "LOGISTIC": Kernel(data="OpDataLogistic"),
    "LOG_SOFTMAX": Kernel(buffers=op_buffers.if_int8("LogSoftmaxOpData")),
    "MAX_POOL_2D": Kernel("TfLitePoolParams", "OpDataPooling"),
    "MEAN SUM": Kernel(
        "TfLiteReducerParams", "OpDataReduce", temps=_reduce_temps, scratch=op_buffers.reduce_sums
    ),
    "MIRROR_PAD": Kernel(
        "TfLiteMirrorPaddingParams", "OpDataMirrorPad", scratch=op_buffers.mirror_pad_strides
    ),
    "MUL": Kernel("TfLiteMulParams", "OpDataMul"),
    "PACK": Kernel("TfLitePackParams", temps=()),
    "PAD PADV2": Kernel(data="pad.h OpData"),
    "PRELU": Kernel(data="PreluParams"),
    "QUANTIZE": Kernel(data="OpDataQuantizeReference"),
    "READ_VARIABLE": Kernel(temps=(0,)),
    "REDUCE_ALL REDUCE_MAX REDUCE_MIN": Kernel(
        "TfLiteReducerParams",
        "OpDataReduce",
        temps=_reduce_temps,
        scratch=op_buffers.reduce_indices,
    ),
    "RELU": Kernel(data="ReluOpData"),
    "RELU6": Kernel(data="Relu6OpData", temps=(0,)),
    "RESHAPE": Kernel("TfLiteReshapeParams", temps=(0, OUTPUT), buffers=op_buffers.reshape_dims),
    "RESIZE_BILINEAR": Kernel("TfLiteResizeBilinearParams"),
    "RESIZE_NEAREST_NEIGHBOR": Kernel("TfLiteResizeNearestNeighborParams"),
    "SELECT_V2": Kernel(data="select.cc OpData"),
    "SHAPE": Kernel("TfLiteShapeParams", temps=()),
    "SOFTMAX": Kernel(
        "TfLiteSoftmaxParams",
        "SoftmaxParams",
        buffers=op_buffers.softmax_tables,
        scratch=esp_buffers.softmax_scratch,
    ),
    "SPACE_TO_BATCH_ND": Kernel(data="SpaceToBatchParams", temps=(0, OUTPUT)),
    "SPACE_TO_DEPTH": Kernel("TfLiteSpaceToDepthParams", buffers=op_buffers.output_dims),
    "SPLIT": Kernel("TfLiteSplitParams", temps=(0,)),
    "SPLIT_V": Kernel("TfLiteSplitVParams", temps=(2,)),
    "SQUARED_DIFFERENCE": Kernel(data="squared_difference.cc OpData"),
    "SQUEEZE": Kernel("TfLiteSqueezeParams", temps=(0, OUTPUT)),
    "STRIDED_SLICE": Kernel("TfLiteStridedSliceParams", "StridedSliceParams"),
    "SUB": Kernel("TfLiteSubParams", "OpDataSub"),
    "SVDF": Kernel(
        "TfLiteSVDFParams",
        "OpDataSvdf",
        buffers=op_buffers.svdf_sums,
        scratch=op_buffers.svdf_scratch,
    ),
    "TANH": Kernel(data="tanh.cc OpData", temps=(0, 0, OUTPUT)),
    "TRANSPOSE_CONV": Kernel(
        "TfLiteTransposeConvParams",
        "transpose_conv.cc OpData",
        temps=_transpose_conv_temps,
        buffers=conv_buffers.multipliers_and_shifts,
        scratch=conv_buffers.transpose_conv_scratch,
    ),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": Kernel(
        "TfLiteUnidirectionalSequenceLSTMParams",
        "OpDataLSTM",
        buffers=op_buffers.lstm_biases,
        scratch=op_buffers.lstm_gates,
    ),
    "UNPACK": Kernel("TfLiteUnpackParams", temps=()),
    "VAR_HANDLE": Kernel("TfLiteVarHandleParams", "var_handle.cc OpData", temps=()),
    "WHILE": Kernel("TfLiteWhileParams", "while.cc OpData", temps=()),
}

_CUSTOM_KERNELS = {
    "CIRCULAR_BUFFER": Kernel(data="OpDataCircularBuffer"),
    "SignalDelay": Kernel(data="TFLMSignalFrontendDelayParams", buffers=custom_buffers.delay_rings),
    "SignalEnergy": Kernel(data="TFLMSignalEnergyParams"),
    "SignalFftAutoScale SignalFilterBankSquareRoot": Kernel(),
    "SignalFilterBank": Kernel(
        data="TFLMSignalFilterBankParams", init_buffers=custom_buffers.filter_bank_work_area
    ),
    "SignalFilterBankLog": Kernel(data="TFLMSignalLogParams"),
    "SignalFilterBankSpectralSubtraction": Kernel(
        data="TFLMSignalSpectralSubtractionParams", init_buffers=custom_buffers.noise_estimate
    ),
    "SignalFramer": Kernel(data="TFLMSignalFramerParams", buffers=custom_buffers.framer_rings),
    "SignalIrfft": Kernel(
        data="TfLiteAudioFrontendIrfftParams", init_buffers=custom_buffers.irfft_state
    ),
    "SignalOverlapAdd": Kernel(
        data="TFLMSignalOverlapAddParams", buffers=custom_buffers.overlap_add_frames
    ),
    "SignalPCAN": Kernel(data="TfLitePcanParams"),
    "SignalRfft": Kernel(
        data="TfLiteAudioFrontendRfftParams",
        init_buffers=custom_buffers.rfft_state,
        scratch=custom_buffers.rfft_input,
    ),
    "SignalStacker": Kernel(
        data="TFLMSignalStackerParams", init_buffers=custom_buffers.stacker_ring
    ),
    "SignalWindow": Kernel(data="TFLMSignalWindowParams"),
    "TFLite_Detection_PostProcess": Kernel(
        data="detection_postprocess.cc OpData",
        temps=(0, 1, 2),
        scratch=custom_buffers.detection_scratch,
    ),
    "TFLM_DECODE": Kernel(buffers=custom_buffers.decode_states),
}

# Only a build for Arm's NPU has it. The NPU's own memory is among the op's input tensors.
ETHOS_U_KERNEL = Kernel(data="ethosu.cc OpData", temps=(0,), scratch=custom_buffers.npu_addresses)

BUILTIN_KERNELS = by_op_name(_BUILTIN_KERNELS)
CUSTOM_KERNELS = by_op_name(_CUSTOM_KERNELS)


def kernel_of(op: Operator) -> Kernel | None:
    """TFLite Micro's kernel for an op, or None. A custom op never gets a builtin's kernel."""
    kernels = CUSTOM_KERNELS if op.custom else BUILTIN_KERNELS
    return kernels.get(op.name)


def is_npu_op(op: Operator) -> bool:
    """Whether it is the op that Vela makes, which needs `ETHOS_U_KERNEL`."""
    return op.custom and op.name == ETHOS_U
