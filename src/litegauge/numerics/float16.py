"""How far a correct op may be off on a GPU that computes, and adds up, in float16.

A GPU has no integer kernels: it computes a quantized op in real values too, and rounds the result.
"""

import math
from collections.abc import Mapping

import numpy as np

from litegauge.model import dtypes
from litegauge.model.analysis.costs import macs
from litegauge.model.dtypes import Array
from litegauge.model.graph import Operator, Subgraph
from litegauge.model.quantize import to_real
from litegauge.numerics.distance import numbers, peak
from litegauge.numerics.op_families import CURVES, MOVERS, PRODUCTS, SUMS

ULP = 2**-10  # The largest gap between neighbouring float16 values, as a share of them.
_SMALLEST_NORMAL = 2**-14  # A GPU may flush anything smaller to zero.
_OP_ULPS = 4  # For an op's few roundings: of its weights, its intermediate values and its result.

# The layouts of ops' weights.
_OUTPUT_CHANNELS_FIRST = ("CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
_INPUT_CHANNELS_LAST = (*_OUTPUT_CHANNELS_FIRST, "DEPTHWISE_CONV_2D")
_ROW_SUMS = ("L2_NORMALIZATION", "LOG_SOFTMAX", "SOFTMAX")


def rounded(values: Array) -> Array:
    """Round float32 values to the nearest that float16 holds. Those beyond its range stay."""
    if values.dtype != np.float32:
        return values
    with np.errstate(over="ignore"):
        nearest = values.astype(np.float16).astype(np.float32)
    return np.where(np.isinf(nearest), values, nearest)


def allowance(subgraph: Subgraph, op: Operator, output: int, values: Mapping[int, Array]) -> float:
    """What float16 adds to the tolerance of `for_op`, if the op's inputs were `rounded`."""
    tensor = subgraph.tensors[output]
    if values[output].dtype.kind != "f" and not tensor.quantized:
        return 0.0
    if not values[output].size:
        return 0.0
    if op.name in MOVERS and tensor.quantized:
        return 0.0  # Float16 tells all of 8 bits' values apart.
    result = to_real(values[output], tensor)
    operands = [_real(subgraph, index, values) for index in op.inputs]
    largest, length = _sums(op, operands, result)
    # Each addition errs by up to half a ULP of the running sum. The errors of n of them add up
    # like a random walk, to a deviation below 0.3 * sqrt(n) ULPs. Over three of those are allowed.
    error = (_OP_ULPS + math.sqrt(length)) * ULP * max(largest, peak(result))
    if op.name in CURVES and subgraph.tensors[op.inputs[0]].quantized:
        error += ULP * peak(operands[0])  # Its real values could not be rounded beforehand.
    error += _SMALLEST_NORMAL
    return error / tensor.scale if tensor.quantized else error


def model_share(subgraph: Subgraph) -> float:
    """How far float16 may move a whole model's output, as a share of that output's range.

    The ops' roundings add up like a random walk, and the longest sum adds its own.
    """
    lengths = [
        (macs(subgraph, op) or 0) / max(subgraph.tensors[op.outputs[0]].count, 1)
        for op in subgraph.operators
        if op.name in PRODUCTS
    ]
    of_ops = _OP_ULPS * math.sqrt(len(subgraph.operators))
    return (of_ops + math.sqrt(max(lengths, default=0))) * ULP


def _sums(op: Operator, operands: list[Array], result: Array) -> tuple[float, float]:
    """How large the op's running sums get, which may be far above its result, and how long."""
    if op.name in PRODUCTS:
        if "TRANSPOSE" in op.name:
            _, weights, data, *bias = operands
        else:
            data, weights, *bias = operands
        terms = _largest_terms(op, data, weights)
        return max(map(peak, [np.linalg.norm(terms, axis=1), *bias])), terms.shape[1]
    if op.name in ("ADD", "ADD_N", "SUB"):
        return max(map(peak, operands)), 0
    if op.name in SUMS:
        return peak(operands[0]), _summed_count(op, operands[0], result)
    if op.name in _ROW_SUMS:
        return 0.0, result.shape[-1]
    return 0.0, 0


def _largest_terms(op: Operator, data: Array, weights: Array) -> Array:
    """Each weight times the largest value that it meets, in a row for each output channel."""
    width = weights.shape[-1]
    meets_by_channel = op.name == "FULLY_CONNECTED" or data.shape[-1:] == (width,)
    if op.name in _INPUT_CHANNELS_LAST and meets_by_channel and width and data.size % width == 0:
        # Training leaves huge weights on channels that are always near zero.
        terms = weights * np.abs(numbers(data)).reshape(-1, width).max(axis=0, initial=0)
    else:
        terms = weights * peak(data)
    channels: Array = np.moveaxis(terms, 0 if op.name in _OUTPUT_CHANNELS_FIRST else -1, 0)
    return channels.reshape(len(channels), -1)


def _summed_count(op: Operator, data: Array, result: Array) -> float:
    if op.name == "AVERAGE_POOL_2D":
        return int(op.option("filterWidth") * op.option("filterHeight"))
    if op.name == "CUMSUM":
        return max(data.shape, default=1)
    return data.size / max(result.size, 1)


def _real(subgraph: Subgraph, index: int, values: Mapping[int, Array]) -> Array:
    """An operand's real values, or a zero if it is absent or cannot be read."""
    for tensor in subgraph.present((index,)):
        if index in values:
            return to_real(values[index], tensor)
        has_reals = tensor.quantized or dtypes.is_float(tensor.type)  # Not so if scaled by blocks.
        if has_reals and tensor.data is not None and "sparsity" not in tensor.extra:
            return to_real(tensor.values, tensor)
    return np.zeros(1)
