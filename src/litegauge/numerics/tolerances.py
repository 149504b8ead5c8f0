"""How far two correct kernels may be apart on one op, given the same inputs."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from weakref import WeakKeyDictionary

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import ABSENT, Operator, Subgraph, Tensor
from litegauge.model.quantize import to_real
from litegauge.numerics.distance import numbers, peak
from litegauge.results.records import Record

Ops = Sequence[tuple[Subgraph, Operator]]

# Ops that copy or select values, and so have nothing to round.
MOVERS = frozenset(
    """BATCH_TO_SPACE_ND BROADCAST_TO CONCATENATION DEPTH_TO_SPACE DYNAMIC_UPDATE_SLICE EXPAND_DIMS
    FILL GATHER GATHER_ND MAXIMUM MAX_POOL_2D MINIMUM MIRROR_PAD PACK PAD PADV2 REDUCE_MAX
    REDUCE_MIN RESHAPE RESIZE_NEAREST_NEIGHBOR REVERSE_SEQUENCE REVERSE_V2 SELECT SELECT_V2 SLICE
    SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQUEEZE STRIDED_SLICE TILE TRANSPOSE UNPACK
    ZEROS_LIKE""".split()  # noqa: SIM905
)
# Ops that add up products of an input and weights.
PRODUCTS = frozenset(
    """BATCH_MATMUL CONV_2D CONV_3D CONV_3D_TRANSPOSE DEPTHWISE_CONV_2D FULLY_CONNECTED
    TRANSPOSE_CONV""".split()  # noqa: SIM905
)
# Ops that feed their own rounded results back in.
RECURRENT = frozenset(
    """BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN LSTM RNN SVDF
    UNIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN""".split()  # noqa: SIM905
)
_SUMS = frozenset(("ADD", "ADD_N", "AVERAGE_POOL_2D", "CUMSUM", "MEAN", "RESIZE_BILINEAR", "SUM"))
# Kernels with coarse fixed-point weights, or that cut off a tail early.
_STEPS = {"RESIZE_BILINEAR": 2, "LOG_SOFTMAX": 8}
_CURVES = frozenset(
    "COS ELU GELU HARD_SWISH LOG LOGISTIC LOG_SOFTMAX SIN SOFTMAX TANH".split()  # noqa: SIM905
)

FLOAT_SHARE = 1e-4  # Of the largest output.
CHAIN_SHARE = 1e-3  # The same, after several float ops.
HALF_SHARE = 1e-2  # The same, for 16-bit floats.
HYBRID_SHARE = 5e-2  # The same, where a kernel quantizes float inputs on the fly.
TERM_SHARE = 1e-5  # Of the terms of a sum, which may be far larger than the sum.
HYBRID_TERM_SHARE = 1 / 127
SMALLEST = 1e-30  # A kernel may flush each of many far smaller terms to zero.
CURVE_ERROR = 1e-6  # An approximation of a curve is off by this much even where the curve is 0.

_PEAKS: WeakKeyDictionary[Tensor, float] = WeakKeyDictionary()  # Weights serve every case.


class Tolerance(Record, frozen=True):
    """An element passes if |test - base| <= atol + rtol * |base|, in stored values."""

    atol: float = 0.0
    rtol: float = 0.0

    def exceeded_by(self, gaps: Array, base: Array) -> Array:
        """Which elements of a `distance` fail. NaN or infinity on one side always does."""
        if not self.rtol:
            return gaps > self.atol
        sizes = np.nan_to_num(np.abs(numbers(base)), posinf=0)
        failed: Array = gaps > self.atol + self.rtol * sizes
        return failed


def override(strict: bool | None, atol: float | None, rtol: float | None) -> Tolerance | None:
    """The tolerance that --strict, --atol and --rtol put in place of every default, if any."""
    for flag, value in (("--atol", atol), ("--rtol", rtol)):
        if value is not None and not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise UsageError(f"{flag} must be a finite number of at least 0, not {value!r}")
        if value is not None and strict:
            raise UsageError(f"--strict allows no difference, but {flag} sets one", "Drop one.")
    if not strict and atol is None and rtol is None:
        return None
    return Tolerance(float(atol or 0), float(rtol or 0))


def for_op(subgraph: Subgraph, op: Operator, output: int, values: Mapping[int, Array]) -> Tolerance:
    """The default for the tensor `output` of `op` in one case.

    `values` holds the base's values by tensor index: that output and the op's run-time inputs.
    """
    tensor, base = subgraph.tensors[output], values[output]
    sources = subgraph.present(op.inputs)
    if base.dtype.kind in "biuOSU":
        return Tolerance(_steps(op, sources, tensor))
    if op.name in MOVERS:
        return Tolerance(SMALLEST)
    share, term_share = HALF_SHARE if base.itemsize <= 2 else FLOAT_SHARE, TERM_SHARE
    if is_hybrid(subgraph, op):
        share, term_share = HYBRID_SHARE, HYBRID_TERM_SHARE
    floor = CURVE_ERROR if op.name in _CURVES or op.name in RECURRENT else SMALLEST
    return Tolerance(share * peak(base) + term_share * _terms(subgraph, op, base, values) + floor)


def for_ops(ops: Ops, tensor: Tensor, base: Array) -> Tolerance:
    """The default for a tensor that several ops make in a row, as in the body of a loop."""
    if base.dtype.kind in "biuOSU":
        return Tolerance(float(tensor.quantized))
    share = HALF_SHARE if base.itemsize <= 2 else CHAIN_SHARE
    share = HYBRID_SHARE if any(is_hybrid(*each) for each in ops) else share
    return Tolerance(share * peak(base) + CURVE_ERROR)


def for_graph(ops: Ops, tensor: Tensor, chained: Array, spread: float | None) -> Tolerance:
    """The default between a model's output and that of the same runtime's ops run one by one.

    Integer arithmetic gives the same either way. A runtime that fuses float ops rounds them
    differently, and may then move an output as far as rounding is seen to: by `spread`.
    """
    floats = (
        dtypes.is_float(each.type)
        for subgraph, op in ops
        if op.name not in ("QUANTIZE", "DEQUANTIZE") and op.name not in MOVERS
        for each in subgraph.present(op.outputs)
    )
    if not any(floats):
        return Tolerance()
    return Tolerance(max(for_ops(ops, tensor, chained).atol, 2 * (spread or 0)))


def amplifies(ops: Ops) -> bool:
    """Whether these ops round to whole steps, which later ones can magnify without bound."""
    return any(
        is_hybrid(subgraph, op)
        or (op.name not in MOVERS and any(t.quantized for t in subgraph.present(op.outputs)))
        for subgraph, op in ops
    )


def is_hybrid(subgraph: Subgraph, op: Operator) -> bool:
    """Whether the op multiplies float activations by integer weights."""
    types = {tensor.type for tensor in subgraph.present(op.inputs)}
    has_weights = op.name in PRODUCTS or op.name in RECURRENT
    return has_weights and "float32" in types and bool(types & {"int8", "uint8", "int4", "int2"})


def _steps(op: Operator, sources: list[Tensor], output: Tensor) -> float:
    if not output.quantized:
        return 0
    scalings = {(each.scale, each.zero_point) for each in (*sources, output) if each.quantized}
    # A fused activation's bound is rounded to a step, and kernels break a tie differently.
    if op.name in MOVERS and len(scalings) == 1 and not op.option("fusedActivationFunction"):
        return 0
    is_wide = (dtypes.bits(output.type) or 0) > 8
    if op.name in RECURRENT:
        return 1024 if is_wide else 4
    return 32 if is_wide and op.name in _CURVES else _STEPS.get(op.name, 1)


def _terms(subgraph: Subgraph, op: Operator, base: Array, values: Mapping[int, Array]) -> float:
    """The largest term of the op's sums, times the root of their length."""

    def size(index: int) -> float:
        if index in values:
            return peak(to_real(values[index], subgraph.tensors[index]))
        return 0.0 if index == ABSENT else _constant_peak(subgraph.tensors[index])

    def count(index: int) -> int:
        return values[index].size if index in values else subgraph.tensors[index].count

    if op.name in PRODUCTS:
        weights, data = op.inputs[1:3] if "TRANSPOSE" in op.name else op.inputs[1::-1]
        length = count(weights) / max(base.shape[-1] if base.ndim else 1, 1)
        return size(data) * size(weights) * math.sqrt(length)
    if op.name not in _SUMS:
        return 0.0
    length = count(op.inputs[0]) / max(base.size, 1) if op.name == "SUM" else 1
    addends = op.inputs if op.name.startswith("ADD") else op.inputs[:1]
    return max(map(size, addends)) * math.sqrt(length)


def _constant_peak(tensor: Tensor) -> float:
    if tensor not in _PEAKS:
        is_dense = tensor.data is not None and "sparsity" not in tensor.extra
        scales = tensor.quantization.scales if tensor.quantization and tensor.quantized else (1,)
        _PEAKS[tensor] = peak(tensor.values) * max(scales) if is_dense else 0.0
    return _PEAKS[tensor]
