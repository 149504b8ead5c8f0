"""The sizes of the C++ types that TFLite Micro puts in its arena, by their names in its source.

A type that is private to one source file is written with that file, as in "elu.cc OpData".
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

ARENA_ALIGNMENT = 16  # MicroArenaBufferAlignment(): of each tensor's data and each kernel buffer.

# Every target has 32 bits.
POINTER_BYTES = 4  # Also of size_t.
RECORD_ALIGNMENT = 4  # Of the allocator's own structs, which hold pointers.
INT16_BYTES = 2
INT32_BYTES = 4  # Also of int.
INT64_BYTES = 8
FLOAT_BYTES = 4


class Struct(NamedTuple):
    """The sizeof and the alignof of a C++ type."""

    size: int
    alignment: int


@dataclass(frozen=True, eq=False, kw_only=True)
class MemoryLayout:
    """How a compiler lays out TFLite Micro's types for a family of cores."""

    sizes: Mapping[str, int]
    # The parsed options of builtin ops. They are packed side by side, so their alignment matters.
    option_structs: Mapping[str, Struct]


def align_up(size: int, alignment: int = ARENA_ALIGNMENT) -> int:
    """Round a size up to a multiple of `alignment`."""
    return -(-size // alignment) * alignment


_ALLOCATOR_SIZES = {
    "SingleArenaBufferAllocator": 36,
    "GreedyMemoryPlanner": 44,
    "MicroAllocator": 36,
    "MicroBuiltinDataAllocator": 8,
    "MicroResourceVariables": 12,
    "MicroResourceVariable": 20,
    "SubgraphAllocations": 8,
    "NodeAndRegistration": 32,
    "ScratchBufferRequest": 12,
    "ScratchBufferHandle": 4,
    "AllocationInfo": 24,
    "GreedyMemoryPlanner::per_buffer_size()": 40,
    "TfLiteEvalTensor": 12,
    "TfLiteTensor": 32,
    "TfLiteAffineQuantization": 12,
    "TfLiteIntArray": 4,  # Without its items.
}

# What the reference kernels keep for each op.
_BUILTIN_KERNEL_SIZES = {
    "DequantizeOpData": 32,
    "HardSwishParams": 20,
    "L2NormalizationParams": 4,
    "LeakyReluOpData": 24,
    "LogSoftmaxOpData": 28,
    "OpDataAbsRsqrt": 28,
    "OpDataAdd": 60,
    "OpDataBatchMatmul": 16,
    "OpDataConv": 56,
    "OpDataDiv": 28,
    "OpDataFullyConnected": 48,
    "OpDataLSTM": 688,
    "OpDataLogistic": 16,
    "OpDataMirrorPad": 20,
    "OpDataMul": 36,
    "OpDataPooling": 32,
    "OpDataQuantizeReference": 32,
    "OpDataReduce": 44,
    "OpDataSub": 52,
    "OpDataSvdf": 36,
    "PreluParams": 28,
    "QuantizationOpDataBatchMatmul": 28,
    "Relu6OpData": 8,
    "ReluOpData": 28,
    "SoftmaxParams": 56,
    "SpaceToBatchParams": 4,
    "StridedSliceParams": 84,
    "add_n.cc OpData": 40,
    "call_once.cc OpData": 8,
    "comparisons.cc OpData": 32,
    "concatenation.cc OpData": 24,
    "cumsum.cc OpData": 36,
    "elu.cc OpData": 256,
    "embedding_lookup.cc OpData": 8,
    "if.cc OpData": 8,
    "pad.h OpData": 56,
    "select.cc OpData": 1,
    "squared_difference.cc OpData": 112,
    "tanh.cc OpData": 16,
    "transpose_conv.cc OpData": 72,
    "var_handle.cc OpData": 4,
    "while.cc OpData": 8,
}

_CUSTOM_KERNEL_SIZES = {
    "CircularBuffer": 24,
    "DecodeStateHuffman": 28,
    "DecodeStateLut": 36,
    "DecodeStatePrune": 40,
    "IrfftFloatState": 8,
    "OpDataCircularBuffer": 8,
    "TFLMSignalEnergyParams": 8,
    "TFLMSignalFilterBankParams": 36,
    "TFLMSignalFramerParams": 28,
    "TFLMSignalFrontendDelayParams": 20,
    "TFLMSignalLogParams": 8,
    "TFLMSignalOverlapAddParams": 24,
    "TFLMSignalSpectralSubtractionParams": 44,
    "TFLMSignalStackerParams": 36,
    "TFLMSignalWindowParams": 8,
    "TfLiteAudioFrontendIrfftParams": 24,
    "TfLiteAudioFrontendRfftParams": 32,
    "TfLitePcanParams": 4,
    "detection_postprocess.cc OpData": 112,
    "ethosu.cc OpData": 12,
    "kiss_fft_state": 264,  # Without its twiddle factors.
    "kiss_fftr_state": 12,
}

_OPTION_STRUCTS = {
    "TfLiteAddParams": Struct(2, 1),
    "TfLiteArgMaxParams": Struct(1, 1),
    "TfLiteArgMinParams": Struct(1, 1),
    "TfLiteBatchMatMulParams": Struct(3, 1),
    "TfLiteCallOnceParams": Struct(4, 4),
    "TfLiteCastParams": Struct(2, 1),
    "TfLiteConcatenationParams": Struct(8, 4),
    "TfLiteConvParams": Struct(28, 4),
    "TfLiteCumsumParams": Struct(2, 1),
    "TfLiteDepthToSpaceParams": Struct(4, 4),
    "TfLiteDepthwiseConvParams": Struct(28, 4),
    "TfLiteDivParams": Struct(1, 1),
    "TfLiteFullyConnectedParams": Struct(5, 1),
    "TfLiteGatherParams": Struct(8, 4),
    "TfLiteIfParams": Struct(8, 4),
    "TfLiteL2NormParams": Struct(1, 1),
    "TfLiteLeakyReluParams": Struct(4, 4),
    "TfLiteMirrorPaddingParams": Struct(1, 1),
    "TfLiteMulParams": Struct(1, 1),
    "TfLitePackParams": Struct(8, 4),
    "TfLitePoolParams": Struct(40, 4),
    "TfLiteReducerParams": Struct(1, 1),
    "TfLiteReshapeParams": Struct(36, 4),
    "TfLiteResizeBilinearParams": Struct(2, 1),
    "TfLiteResizeNearestNeighborParams": Struct(2, 1),
    "TfLiteSVDFParams": Struct(8, 4),
    "TfLiteShapeParams": Struct(1, 1),
    "TfLiteSoftmaxParams": Struct(4, 4),
    "TfLiteSpaceToDepthParams": Struct(4, 4),
    "TfLiteSplitParams": Struct(4, 4),
    "TfLiteSplitVParams": Struct(4, 4),
    "TfLiteSqueezeParams": Struct(36, 4),
    "TfLiteStridedSliceParams": Struct(24, 4),
    "TfLiteSubParams": Struct(2, 1),
    "TfLiteTransposeConvParams": Struct(16, 4),
    "TfLiteUnidirectionalSequenceLSTMParams": Struct(16, 4),
    "TfLiteUnpackParams": Struct(8, 4),
    "TfLiteVarHandleParams": Struct(8, 4),
    "TfLiteWhileParams": Struct(8, 4),
}

# arm-none-eabi GCC, which gives an enum only as many bytes as its values need.
ARM_EABI = MemoryLayout(
    sizes=_ALLOCATOR_SIZES | _BUILTIN_KERNEL_SIZES | _CUSTOM_KERNEL_SIZES,
    option_structs=_OPTION_STRUCTS,
)

_OPTIONS_WITH_INT_ENUMS = {
    "TfLiteAddParams": Struct(8, 4),
    "TfLiteArgMaxParams": Struct(4, 4),
    "TfLiteArgMinParams": Struct(4, 4),
    "TfLiteCastParams": Struct(8, 4),
    "TfLiteDivParams": Struct(4, 4),
    "TfLiteFullyConnectedParams": Struct(16, 4),
    "TfLiteL2NormParams": Struct(4, 4),
    "TfLiteMirrorPaddingParams": Struct(4, 4),
    "TfLiteMulParams": Struct(4, 4),
    "TfLiteSVDFParams": Struct(12, 4),
    "TfLiteShapeParams": Struct(4, 4),
    "TfLiteSubParams": Struct(8, 4),
    "TfLiteTransposeConvParams": Struct(20, 4),
}

# GCC for 32-bit RISC-V and for Xtensa, where every enum takes the 4 bytes of an int.
ILP32 = MemoryLayout(
    sizes={**ARM_EABI.sizes, "TfLiteTensor": 40},
    option_structs=_OPTION_STRUCTS | _OPTIONS_WITH_INT_ENUMS,
)
