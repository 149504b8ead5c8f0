"""The operands that TFLite Micro's kernels accept, as found by running each on the wheel."""

from typing import TypeVar

T = TypeVar("T")


def _by_op(table: dict[str, T]) -> dict[str, T]:
    return {name: value for names, value in table.items() for name in names.split()}


_F, _F8 = "float32", "float32 int8"
_F16 = "float32 int8 int16"
_F32 = "float32 int8 int16 int32"
_CASTS = f"{_F32} uint32 bool"

# The types of an op's data input. An op that is not listed takes any.
DATA_TYPES = _by_op(
    {
        """CEIL COS EXP FLOOR FLOOR_DIV FLOOR_MOD L2_POOL_2D LOG NEG ROUND SIN SQRT SQUARE
        TFLite_Detection_PostProcess""": _F,
        """ADD_N ARG_MAX ARG_MIN BATCH_TO_SPACE_ND CUMSUM DEPTH_TO_SPACE ELU EMBEDDING_LOOKUP GATHER
        GATHER_ND HARD_SWISH L2_NORMALIZATION LOG_SOFTMAX MIRROR_PAD REDUCE_MAX REDUCE_MIN
        RESIZE_BILINEAR SPACE_TO_BATCH_ND SPACE_TO_DEPTH SVDF""": _F8,
        """ABS AVERAGE_POOL_2D BATCH_MATMUL CONV_2D DEPTHWISE_CONV_2D EXPAND_DIMS FULLY_CONNECTED
        LEAKY_RELU LOGISTIC MAX_POOL_2D MEAN PRELU RELU RELU6 RESIZE_NEAREST_NEIGHBOR RSQRT
        SELECT_V2 SOFTMAX SUM TANH TRANSPOSE TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM""": _F16,
        "ADD DYNAMIC_UPDATE_SLICE MUL PAD PADV2 SPLIT SPLIT_V SQUARED_DIFFERENCE SUB UNPACK": _F32,
        "DIV FILL": f"{_F8} int32",
        "GREATER_EQUAL LESS LESS_EQUAL ZEROS_LIKE": f"{_F8} int32 int64",
        "EQUAL NOT_EQUAL": f"{_F8} int32 int64 bool",
        "GREATER MAXIMUM MINIMUM PACK": f"{_F32} int64",
        "SLICE STRIDED_SLICE": f"{_F32} bool",
        "CONCATENATION": f"{_F32} int64 bool",
        "REVERSE_V2": f"{_F32} int64 uint8 bool",
        "CAST": _CASTS,
        "QUANTIZE": f"{_F32} uint8",
        "DEQUANTIZE": "int8 int16 uint8",
        "BROADCAST_ARGS": "int32 int64",
        "LOGICAL_NOT REDUCE_ALL": "bool",
        "CIRCULAR_BUFFER": "int8",
        """SignalDelay SignalEnergy SignalFftAutoScale SignalFramer SignalStacker
        SignalWindow""": "int16",
        "SignalOverlapAdd": "float32 int16",
        "SignalIrfft SignalRfft": "float32 int16 int32",
    }
)
# The types of input 1, by the type of the data input.
WEIGHT_TYPES = _by_op(
    {
        "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED": {_F: _F, "int8": "int8 int4", "int16": "int8"},
        "SVDF TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM": {
            _F: _F,
            "int8": "int8",
            "int16": "int8",
        },
        "BATCH_MATMUL": {_F: _F, "int8": "int8", "int16": "int16"},
    }
)
# The types of output 0, by the type of the data input.
OUTPUT_TYPES = _by_op(
    {
        "ARG_MAX ARG_MIN SHAPE": dict.fromkeys(_F32.split(), "int32"),
        "BATCH_MATMUL CONV_2D FULLY_CONNECTED TRANSPOSE_CONV": {t: t for t in _F16.split()},
        "CAST": dict.fromkeys(_CASTS.split(), _CASTS),
        "DEQUANTIZE": dict.fromkeys(("int8", "int16", "uint8"), _F),
        "QUANTIZE": {
            _F: "int8 int16",
            "int8": "int8 int16 int32 uint8",
            "int16": "int8 int16 int32",
            "int32": "int8 int16",
            "uint8": "int8",
        },
    }
)
# The input that holds indices or axes, where it must be int32.
INT32_INPUT = _by_op(
    {
        "EMBEDDING_LOOKUP": 0,
        """ARG_MAX ARG_MIN CUMSUM EXPAND_DIMS GATHER GATHER_ND MEAN PAD PADV2 REDUCE_ALL REDUCE_MAX
        REDUCE_MIN REVERSE_V2 STRIDED_SLICE SUM""": 1,
    }
)
# The inputs that decide an output's shape, where they must be constants.
CONSTANT_INPUTS: dict[str, tuple[int, ...]] = _by_op(
    {
        "FILL SPLIT": (0,),
        "BROADCAST_TO EXPAND_DIMS PAD PADV2 RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR TRANSPOSE": (
            1,
        ),
        "SPLIT_V": (2,),
        "STRIDED_SLICE": (1, 2, 3),
    }
)
# One tensor of such a type stops the whole model, whatever reads it.
UNSIZED_TYPES = ("string", "variant", "int2", "uint4")
