"""The default tolerances between two correct backends: for one op, a run of ops, and a model."""

import math
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import ABSENT, Operator, Subgraph, Tensor
from litegauge.model.quantize import to_real
from litegauge.numerics import float16
from litegauge.numerics.distance import peak
from litegauge.numerics.op_families import (
    CURVES,
    MOVERS,
    PRODUCTS,
    RECURRENT,
    SUMS,
    Ops,
    amplifies,
    is_hybrid,
)
from litegauge.numerics.tolerance import (
    CHAIN_SHARE,
    FLOAT_SHARE,
    HALF_SHARE,
    HYBRID_SHARE,
    Tolerance,
)

# The error of a float sum, as a share of its terms, which may be far larger than the sum.
_TERM_SHARE = 1e-5
_HYBRID_TERM_SHARE = 1 / 127
_SMALLEST = 1e-30  # A kernel may flush each of many far smaller terms to zero.
_CURVE_ERROR = 1e-6  # An approximation of a curve is off by this much even where the curve is 0.

# The steps allowed to kernels with coarse fixed-point weights, or that cut off a tail early.
_COARSE_STEPS = {"RESIZE_BILINEAR": 2, "LOG_SOFTMAX": 8}
_RECURRENT_STEPS = 4
_WIDE_RECURRENT_STEPS = 1024  # "Wide" outputs have more than 8 bits.
_WIDE_CURVE_STEPS = 32

_NOT_FLOAT_KINDS = "biuOSU"  # numpy's kinds for booleans, integers and strings.
_constant_peaks: WeakKeyDictionary[Tensor, float] = WeakKeyDictionary()  # Weights serve every case.


def for_op(
    subgraph: Subgraph,
    op: Operator,
    output: int,
    values: Mapping[int, Array],
    *,
    in_float16: bool = False,
) -> Tolerance:
    """The tolerance for the tensor `output` of `op`, when both sides get the same inputs.

    `values` holds the base's values by tensor index: that output and the op's run-time inputs.
    """
    if in_float16:
        usual = for_op(subgraph, op, output, values)
        return Tolerance(usual.atol + float16.allowance(subgraph, op, output, values))
    base = values[output]
    if base.dtype.kind in _NOT_FLOAT_KINDS:
        return Tolerance(_steps(op, subgraph.present(op.inputs), subgraph.tensors[output]))
    if op.name in MOVERS:
        return Tolerance(_SMALLEST)
    share = HALF_SHARE if base.itemsize <= 2 else FLOAT_SHARE
    term_share = _TERM_SHARE
    if is_hybrid(subgraph, op):
        share = HYBRID_SHARE
        term_share = _HYBRID_TERM_SHARE
    floor = _CURVE_ERROR if op.name in CURVES or op.name in RECURRENT else _SMALLEST
    return Tolerance(share * peak(base) + term_share * _terms(subgraph, op, base, values) + floor)


def for_ops(ops: Ops, tensor: Tensor, base: Array) -> Tolerance:
    """The tolerance for a tensor that several ops make in a row, as in the body of a loop."""
    if base.dtype.kind in _NOT_FLOAT_KINDS:
        return Tolerance(1.0 if tensor.quantized else 0.0)
    share = HALF_SHARE if base.itemsize <= 2 else CHAIN_SHARE
    if any(is_hybrid(subgraph, op) for subgraph, op in ops):
        share = HYBRID_SHARE
    return Tolerance(share * peak(base) + _CURVE_ERROR)


def for_graph(
    ops: Ops, tensor: Tensor, chained: Array, spread: float | None, *, on_gpu: bool
) -> Tolerance:
    """The tolerance between a model's output and that of the same backend's ops run one by one.

    Integer arithmetic gives the same either way. A backend that fuses float ops rounds them
    differently, and may then move an output as far as rounding is seen to: by `spread`.
    A GPU computes quantized ops in floats too.
    """
    rounds_floats = any(_rounds_floats(subgraph, op) for subgraph, op in ops)
    if not rounds_floats and not (on_gpu and amplifies(ops)):
        return Tolerance()
    return Tolerance(max(for_ops(ops, tensor, chained).atol, 2 * (spread or 0)))


def _rounds_floats(subgraph: Subgraph, op: Operator) -> bool:
    if op.name in ("QUANTIZE", "DEQUANTIZE") or op.name in MOVERS:
        return False
    return any(dtypes.is_float(tensor.type) for tensor in subgraph.present(op.outputs))


def _steps(op: Operator, inputs: list[Tensor], output: Tensor) -> float:
    """The tolerance of an integer output, in quantization steps."""
    if not output.quantized:
        return 0
    scalings = {(each.scale, each.zero_point) for each in (*inputs, output) if each.quantized}
    # A fused activation's bound is rounded to a step, and kernels break a tie differently.
    if op.name in MOVERS and len(scalings) == 1 and not op.option("fusedActivationFunction"):
        return 0
    is_wide = (dtypes.bits(output.type) or 0) > 8
    if op.name in RECURRENT:
        return _WIDE_RECURRENT_STEPS if is_wide else _RECURRENT_STEPS
    if is_wide and op.name in CURVES:
        return _WIDE_CURVE_STEPS
    return _COARSE_STEPS.get(op.name, 1)


def _terms(subgraph: Subgraph, op: Operator, base: Array, values: Mapping[int, Array]) -> float:
    """The largest term of the op's sums, times the root of their length. 0 if it has no sums."""

    def magnitude(index: int) -> float:
        if index in values:
            return peak(to_real(values[index], subgraph.tensors[index]))
        return 0.0 if index == ABSENT else _constant_peak(subgraph.tensors[index])

    def count(index: int) -> int:
        return values[index].size if index in values else subgraph.tensors[index].count

    if op.name in PRODUCTS:
        # A transposed convolution takes its output's shape first, and its data after the weights.
        data = op.inputs[2] if "TRANSPOSE" in op.name else op.inputs[0]
        weights = op.inputs[1]
        channels = base.shape[-1] if base.ndim else 1
        length = count(weights) / max(channels, 1)
        return magnitude(data) * magnitude(weights) * math.sqrt(length)
    if op.name in SUMS:
        length = count(op.inputs[0]) / max(base.size, 1) if op.name == "SUM" else 1
        addends = op.inputs if op.name.startswith("ADD") else op.inputs[:1]
        return max(map(magnitude, addends)) * math.sqrt(length)
    return 0.0


def _constant_peak(tensor: Tensor) -> float:
    """The largest real magnitude that a constant can have, or 0 if its values cannot be read."""
    if tensor.data is None or "sparsity" in tensor.extra:
        return 0.0
    if tensor not in _constant_peaks:
        scale = max(tensor.quantization.scales) if tensor.quantization and tensor.quantized else 1
        _constant_peaks[tensor] = peak(tensor.values) * scale
    return _constant_peaks[tensor]
