"""The groups of ops that round in the same way."""

from collections.abc import Sequence
from typing import TypeAlias

from litegauge.model.graph import Operator, Subgraph

# Ops from any subgraphs, each with the subgraph that holds its tensors.
Ops: TypeAlias = Sequence[tuple[Subgraph, Operator]]


def _family(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Ops that copy or select values, and so have nothing to round.
MOVERS = _family(
    """BATCH_TO_SPACE_ND BROADCAST_TO CONCATENATION DEPTH_TO_SPACE DYNAMIC_UPDATE_SLICE EXPAND_DIMS
    FILL GATHER GATHER_ND MAXIMUM MAX_POOL_2D MINIMUM MIRROR_PAD PACK PAD PADV2 REDUCE_MAX
    REDUCE_MIN RESHAPE RESIZE_NEAREST_NEIGHBOR REVERSE_SEQUENCE REVERSE_V2 SELECT SELECT_V2 SLICE
    SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQUEEZE STRIDED_SLICE TILE TRANSPOSE UNPACK
    ZEROS_LIKE"""
)
# Ops that add up products of an input and weights.
PRODUCTS = _family(
    """BATCH_MATMUL CONV_2D CONV_3D CONV_3D_TRANSPOSE DEPTHWISE_CONV_2D FULLY_CONNECTED
    TRANSPOSE_CONV"""
)
# Ops that add up their inputs' elements.
SUMS = _family("ADD ADD_N AVERAGE_POOL_2D CUMSUM MEAN RESIZE_BILINEAR SUM")
# Ops that feed their own rounded results back in.
RECURRENT = _family(
    """BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN LSTM RNN SVDF
    UNIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN"""
)
# Ops whose kernels approximate a function by a table or a polynomial.
CURVES = _family("COS ELU GELU HARD_SWISH LOG LOGISTIC LOG_SOFTMAX SIN SOFTMAX TANH")

_INTEGER_WEIGHTS = {"int8", "uint8", "int4", "int2"}


def is_hybrid(subgraph: Subgraph, op: Operator) -> bool:
    """Whether the op multiplies float activations by integer weights."""
    if op.name not in PRODUCTS and op.name not in RECURRENT:
        return False
    types = {tensor.type for tensor in subgraph.present(op.inputs)}
    return "float32" in types and not types.isdisjoint(_INTEGER_WEIGHTS)


def amplifies(ops: Ops) -> bool:
    """Whether any of these ops rounds to whole steps, which later ones can magnify."""
    for subgraph, op in ops:
        if is_hybrid(subgraph, op):
            return True
        is_quantized = any(tensor.quantized for tensor in subgraph.present(op.outputs))
        if is_quantized and op.name not in MOVERS:
            return True
    return False
