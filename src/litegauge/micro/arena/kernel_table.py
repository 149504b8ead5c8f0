"""The table of TFLite Micro's kernels: what each one allocates on a 32-bit Arm core, in bytes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from litegauge.micro.arena import conv_buffers, op_buffers
from litegauge.micro.arena.placed_ops import Node
from litegauge.micro.targets import Target
from litegauge.model.graph import Operator

Sizes: TypeAlias = Callable[[Node, Target], list[int]]  # One size for each allocation.


def _none(node: Node, mcu: Target) -> list[int]:
    return []


def _by_library(reference: int, cmsis: int) -> Sizes:
    return lambda _, mcu: [cmsis if mcu.cmsis else reference]


def _only(kind: str, *sizes: int) -> Sizes:
    return lambda node, _: list(sizes) if node.x.type == kind else []


@dataclass(frozen=True)
class Kernel:
    """`temps` lists the tensors that the kernel describes in full while it prepares, repeats
    included: an input by its position, output 0 as 'o', and every operand as 'all'."""

    options: tuple[int, int] | None = None  # Size and alignment of the parsed options.
    data: int | Sizes = _none  # Kept from its Init.
    temps: str | Callable[[Node, Target], str] = "all"
    buffers: Sizes = _none  # Kept from its Prepare.
    scratch: Sizes = _none  # Planned with the activations, for as long as the op runs.


def _reduce_temps(node: Node, mcu: Target) -> str:
    return "0 1 o 0 1" + " o" * node.int8


_POOL, _CONV, _CONV_TEMPS = _by_library(32, 36), _by_library(56, 60), "0 1 o 0 1 2 o"
_BUILTIN = {
    "FLOOR LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM NEG": Kernel(temps=""),
    """BROADCAST_ARGS BROADCAST_TO CEIL COS DYNAMIC_UPDATE_SLICE EXP EXPAND_DIMS FILL FLOOR_DIV
    FLOOR_MOD LOG LOGICAL_NOT REVERSE_V2 ROUND SIN SLICE SQRT SQUARE TRANSPOSE
    ZEROS_LIKE""": Kernel(),
    "ABS PRELU RELU RSQRT": Kernel(data=28),
    "ADD": Kernel((2, 1), 60),
    "ADD_N": Kernel(buffers=_only("int8", 40), scratch=lambda n, _: [4 * len(n.inputs)]),
    "ARG_MAX ARG_MIN SHAPE": Kernel((1, 1), temps=""),
    "ASSIGN_VARIABLE": Kernel(temps="1"),  # The first one also allocates the variable.
    "AVERAGE_POOL_2D": Kernel(
        (40, 4),
        _POOL,
        lambda _, mcu: "all all" if mcu.cmsis else "all",
        scratch=op_buffers.pool_sums,
    ),
    "BATCH_MATMUL": Kernel(
        (3, 1),
        _by_library(16, 36),
        buffers=op_buffers.matmul_copies,
        scratch=lambda n, mcu: [4 * n.y.shape[-1]] if mcu.helium and n.int8 else [],
    ),
    "BATCH_TO_SPACE_ND": Kernel(temps="0 o"),
    "CALL_ONCE": Kernel((4, 4), 8, ""),
    "CAST RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR": Kernel((2, 1)),
    "CONCATENATION": Kernel((8, 4), 24, "all 0"),
    "CONV_2D": Kernel((28, 4), _CONV, _CONV_TEMPS, conv_buffers.multipliers, conv_buffers.conv),
    "CUMSUM": Kernel((2, 1), buffers=_only("int8", 36)),
    "DEPTHWISE_CONV_2D": Kernel(
        (28, 4), _CONV, _CONV_TEMPS, conv_buffers.multipliers, conv_buffers.depthwise
    ),
    "DEPTH_TO_SPACE SPACE_TO_DEPTH": Kernel((4, 4), buffers=op_buffers.dims),
    "DEQUANTIZE QUANTIZE": Kernel(data=32),
    "DIV": Kernel((1, 1), 28),
    "ELU": Kernel(data=256),
    "EMBEDDING_LOOKUP": Kernel(buffers=lambda n, mcu: [*op_buffers.dims(n, mcu), 8]),
    "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL": Kernel(data=32, temps="0 1"),
    "FULLY_CONNECTED": Kernel(
        (5, 1), _by_library(48, 72), buffers=conv_buffers.dense_buffers, scratch=conv_buffers.dense
    ),
    "GATHER": Kernel((8, 4), buffers=op_buffers.dims),
    "GATHER_ND": Kernel(buffers=op_buffers.dims),
    "HARD_SWISH": Kernel(data=20),
    "IF": Kernel((8, 4), 8, "0"),
    "L2_NORMALIZATION": Kernel((1, 1), 4),
    "L2_POOL_2D": Kernel((40, 4), buffers=op_buffers.dims),
    "LEAKY_RELU": Kernel((4, 4), 24),
    "LOGISTIC": Kernel(data=16),
    "LOG_SOFTMAX": Kernel(buffers=_only("int8", 28)),
    "MAX_POOL_2D": Kernel((40, 4), _POOL),
    "MEAN SUM": Kernel((1, 1), 44, _reduce_temps, scratch=op_buffers.sums),
    "MIRROR_PAD": Kernel((1, 1), 20, scratch=lambda n, _: [4 * len(n.x.shape)] * 2),
    "MUL": Kernel((1, 1), 36),
    "PACK UNPACK": Kernel((8, 4), temps=""),
    "PAD PADV2": Kernel(data=56),
    "READ_VARIABLE": Kernel(temps="0"),
    "REDUCE_ALL REDUCE_MAX REDUCE_MIN": Kernel((1, 1), 44, _reduce_temps, scratch=op_buffers.axes),
    "RELU6": Kernel(data=8, temps="0"),
    "RESHAPE": Kernel(
        (36, 4), temps="0 o", buffers=lambda n, mcu: op_buffers.dims(n, mcu) if n.resolved else []
    ),
    "SELECT_V2": Kernel(data=1),
    "SOFTMAX": Kernel((4, 4), _by_library(56, 64), buffers=_only("int16", 1026, 1026)),
    "SPACE_TO_BATCH_ND": Kernel(data=4, temps="0 o"),
    "SPLIT": Kernel((4, 4), temps="0"),
    "SPLIT_V": Kernel((4, 4), temps="2"),
    "SQUARED_DIFFERENCE": Kernel(data=112),
    "SQUEEZE": Kernel((36, 4), temps="0 o"),
    "STRIDED_SLICE": Kernel((24, 4), 84),
    "SUB": Kernel((2, 1), 52),
    "SVDF": Kernel(
        (8, 4),
        _by_library(36, 40),
        buffers=lambda n, mcu: [4 * n.w.shape[0]] if mcu.helium and n.int8 else [],
        scratch=op_buffers.svdf,
    ),
    "TANH": Kernel(data=16, temps="0 0 o"),
    "TRANSPOSE_CONV": Kernel(
        (16, 4),
        _by_library(72, 76),
        lambda n, _: "1 2 o" + " 1 2 3 o" * n.quantized,
        conv_buffers.multipliers,
        conv_buffers.transposed,
    ),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": Kernel(
        (16, 4),
        _by_library(688, 912),
        buffers=op_buffers.lstm_biases,
        scratch=op_buffers.lstm_gates,
    ),
    "VAR_HANDLE": Kernel((8, 4), 4, ""),
    "WHILE": Kernel((8, 4), 8, ""),
}
_CUSTOM = {
    "SignalFftAutoScale SignalFilterBankSquareRoot": Kernel(),
    "SignalPCAN": Kernel(data=4),
    "CIRCULAR_BUFFER SignalEnergy SignalFilterBankLog SignalWindow": Kernel(data=8),
    "SignalDelay": Kernel(data=20, buffers=op_buffers.delay),
    "SignalFramer": Kernel(data=28, buffers=op_buffers.framer),
    "SignalOverlapAdd": Kernel(data=24, buffers=op_buffers.overlap_add),
    "SignalStacker": Kernel(data=op_buffers.stacker),
    "SignalFilterBank": Kernel(data=lambda n, _: [36, 8 * (n.setting("num_channels") + 1)]),
    "SignalFilterBankSpectralSubtraction": Kernel(
        data=lambda n, _: [44, 4 * n.setting("num_channels")]
    ),
    "SignalRfft": Kernel(
        data=lambda n, _: [32, op_buffers.fft_state(n)], scratch=op_buffers.fft_input
    ),
    "SignalIrfft": Kernel(
        data=lambda n, _: [24, op_buffers.fft_state(n) + 8 * (n.x.type == "float32")]
    ),
    "TFLite_Detection_PostProcess": Kernel(data=112, temps="0 1 2", scratch=op_buffers.detection),
    "TFLM_DECODE": Kernel(buffers=op_buffers.decoders),
}
# By name, and by whether the op is custom: a custom op may be named like a builtin.
KERNELS = {
    (name, custom): kernel
    for custom, table in ((False, _BUILTIN), (True, _CUSTOM))
    for names, kernel in table.items()
    for name in names.split()
}

_METHODS = {
    "BATCH_MATMUL": "AddBatchMatMul",
    "CUMSUM": "AddCumSum",
    "PADV2": "AddPadV2",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "AddUnidirectionalSequenceLSTM",
    "TFLM_DECODE": "AddDecode",
    "TFLite_Detection_PostProcess": "AddDetectionPostprocess",
}
ETHOS_U = "ethos-u"


def kernel_of(op: Operator) -> Kernel | None:
    return KERNELS.get((op.name, op.custom))


def resolver_method(op: Operator) -> str | None:
    """The method of MicroMutableOpResolver that registers an op, if there is one."""
    if kernel_of(op) is None:
        return "AddEthosU" if op.name == ETHOS_U else None
    if op.name.startswith("Signal"):
        return op.name.replace("Signal", "Add")
    words = (word if word[0].isdigit() else word.capitalize() for word in op.name.split("_"))
    return _METHODS.get(op.name, "Add" + "".join(words))
