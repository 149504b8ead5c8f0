"""The operands that TFLite Micro's kernels accept, as found by running each of them."""

from collections.abc import Iterator
from typing import NamedTuple

from litegauge.micro.arena.kernel_table import by_op_name
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.model.graph import Tensor

# The order of the types is the order in which a fix names them.
_FLOAT = ("float32",)
_UP_TO_INT8 = ("float32", "int8")
_UP_TO_INT16 = (*_UP_TO_INT8, "int16")
_UP_TO_INT32 = (*_UP_TO_INT16, "int32")
_CASTABLE = (*_UP_TO_INT32, "uint32", "bool")
_DEQUANTIZABLE = ("int8", "int16", "uint8")

# The types of an op's data input. An op that is not listed takes any.
DATA_TYPES: dict[str, tuple[str, ...]] = by_op_name(
    {
        """CEIL COS EXP FLOOR FLOOR_DIV FLOOR_MOD L2_POOL_2D LOG NEG ROUND SIN SQRT SQUARE
        TFLite_Detection_PostProcess""": _FLOAT,
        """ADD_N ARG_MAX ARG_MIN BATCH_TO_SPACE_ND CUMSUM DEPTH_TO_SPACE ELU EMBEDDING_LOOKUP GATHER
        GATHER_ND HARD_SWISH L2_NORMALIZATION LOG_SOFTMAX MIRROR_PAD REDUCE_MAX REDUCE_MIN
        RESIZE_BILINEAR SPACE_TO_BATCH_ND SPACE_TO_DEPTH SVDF""": _UP_TO_INT8,
        """ABS AVERAGE_POOL_2D BATCH_MATMUL CONV_2D DEPTHWISE_CONV_2D EXPAND_DIMS FULLY_CONNECTED
        LEAKY_RELU LOGISTIC MAX_POOL_2D MEAN PRELU RELU RELU6 RESIZE_NEAREST_NEIGHBOR RSQRT
        SELECT_V2 SOFTMAX SUM TANH TRANSPOSE TRANSPOSE_CONV
        UNIDIRECTIONAL_SEQUENCE_LSTM""": _UP_TO_INT16,
        """ADD DYNAMIC_UPDATE_SLICE MUL PAD PADV2 SPLIT SPLIT_V SQUARED_DIFFERENCE SUB
        UNPACK""": _UP_TO_INT32,
        "DIV FILL": (*_UP_TO_INT8, "int32"),
        "GREATER_EQUAL LESS LESS_EQUAL ZEROS_LIKE": (*_UP_TO_INT8, "int32", "int64"),
        "EQUAL NOT_EQUAL": (*_UP_TO_INT8, "int32", "int64", "bool"),
        "GREATER MAXIMUM MINIMUM PACK": (*_UP_TO_INT32, "int64"),
        "SLICE STRIDED_SLICE": (*_UP_TO_INT32, "bool"),
        "CONCATENATION": (*_UP_TO_INT32, "int64", "bool"),
        "REVERSE_V2": (*_UP_TO_INT32, "int64", "uint8", "bool"),
        "CAST": _CASTABLE,
        "QUANTIZE": (*_UP_TO_INT32, "uint8"),
        "DEQUANTIZE": _DEQUANTIZABLE,
        "BROADCAST_ARGS": ("int32", "int64"),
        "LOGICAL_NOT REDUCE_ALL": ("bool",),
        "CIRCULAR_BUFFER": ("int8",),
        """SignalDelay SignalEnergy SignalFftAutoScale SignalFramer SignalStacker
        SignalWindow""": ("int16",),
        "SignalOverlapAdd": ("float32", "int16"),
        "SignalIrfft SignalRfft": ("float32", "int16", "int32"),
    }
)
# The types of input 1, by the type of the data input.
WEIGHT_TYPES: dict[str, dict[str, tuple[str, ...]]] = by_op_name(
    {
        "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED": {
            "float32": _FLOAT,
            "int8": ("int8", "int4"),
            "int16": ("int8",),
        },
        "SVDF TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM": {
            "float32": _FLOAT,
            "int8": ("int8",),
            "int16": ("int8",),
        },
        "BATCH_MATMUL": {"float32": _FLOAT, "int8": ("int8",), "int16": ("int16",)},
    }
)
# The types of output 0, by the type of the data input.
OUTPUT_TYPES: dict[str, dict[str, tuple[str, ...]]] = by_op_name(
    {
        "ARG_MAX ARG_MIN SHAPE": dict.fromkeys(_UP_TO_INT32, ("int32",)),
        "BATCH_MATMUL CONV_2D FULLY_CONNECTED TRANSPOSE_CONV": {
            name: (name,) for name in _UP_TO_INT16
        },
        "CAST": dict.fromkeys(_CASTABLE, _CASTABLE),
        "DEQUANTIZE": dict.fromkeys(_DEQUANTIZABLE, _FLOAT),
        "QUANTIZE": {
            "float32": ("int8", "int16"),
            "int8": ("int8", "int16", "int32", "uint8"),
            "int16": ("int8", "int16", "int32"),
            "int32": ("int8", "int16"),
            "uint8": ("int8",),
        },
    }
)
# The position of the input that holds indices or axes, where it must be int32.
INT32_INPUT = by_op_name(
    {
        "EMBEDDING_LOOKUP": 0,
        """ARG_MAX ARG_MIN CUMSUM EXPAND_DIMS GATHER GATHER_ND MEAN PAD PADV2 REDUCE_ALL REDUCE_MAX
        REDUCE_MIN REVERSE_V2 STRIDED_SLICE SUM""": 1,
    }
)
# The positions of the inputs that decide an output's shape, where they must be constants.
CONSTANT_INPUTS: dict[str, tuple[int, ...]] = by_op_name(
    {
        "FILL SPLIT": (0,),
        "BROADCAST_TO EXPAND_DIMS PAD PADV2 TRANSPOSE": (1,),
        "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR": (1,),
        "SPLIT_V": (2,),
        "STRIDED_SLICE": (1, 2, 3),
    }
)
# TFLite Micro has no size for these. One such tensor stops the whole model, whatever reads it.
UNSIZED_TYPES = ("string", "variant", "int2", "uint4")


class TypeRule(NamedTuple):
    """The types that a kernel accepts for one operand, and the word for that in messages."""

    role: str
    tensor: Tensor
    accepted: tuple[str, ...]


def type_rules(op: PlacedOp) -> Iterator[TypeRule]:
    """Yield a rule for each of the op's operands whose types the tables above limit."""
    data_type = op.data_input.type
    if op.name in DATA_TYPES:
        yield TypeRule("input", op.data_input, DATA_TYPES[op.name])
    weights = op.optional(1)
    weight_types = WEIGHT_TYPES.get(op.name, {}).get(data_type)
    if weights and weight_types:
        yield TypeRule("weights", weights, weight_types)
    output_types = OUTPUT_TYPES.get(op.name, {}).get(data_type)
    if output_types:
        yield TypeRule("output", op.output, output_types)
    indices = op.optional(INT32_INPUT[op.name]) if op.name in INT32_INPUT else None
    if indices:
        yield TypeRule("indices", indices, ("int32",))
