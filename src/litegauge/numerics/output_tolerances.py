"""The default tolerances for a model's outputs, where the ops before them are not compared."""

from collections.abc import Sequence

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Subgraph, Tensor
from litegauge.numerics.distance import numbers, peak
from litegauge.numerics.tolerance import CHAIN_SHARE, FLOAT_SHARE, HALF_SHARE, Tolerance

ONE_STEP = 1.001  # In real values, a difference of exactly one step can round to a little more.
_SMALLEST_PEAK = 0.01  # So that an output of zeros still has some tolerance on a device.
# The shares of a value that its last few bits hold: in a float32, and in a float16.
_LAST_BITS_SHARE = 2**-20
_HALF_LAST_BITS_SHARE = 2**-10


def between_models(tensors: Sequence[Tensor], real_base: Array) -> Tolerance:
    """The tolerance, in real values, between the outputs `tensors` of two whole models."""
    steps = [ONE_STEP * tensor.scale for tensor in tensors if tensor.quantized]
    rounding = 0.0 if real_base.dtype.kind in "biu" else CHAIN_SHARE * peak(real_base)
    return Tolerance(max([*steps, rounding]))


def on_device(subgraph: Subgraph, output: int, base: Array) -> Tolerance:
    """The tolerance for the tensor `output` when the same runtime is built with other kernels.

    Those may round a step differently, use fused multiply-adds, or have another maths library.
    """
    if base.dtype.name not in ("float32", "float64"):
        return Tolerance(1.0 if subgraph.tensors[output].quantized else 0.0)
    step = 0.0
    for op in subgraph.operators:
        if op.name == "DEQUANTIZE" and output in op.outputs:
            scales = [tensor.scale for tensor in subgraph.present(op.inputs) if tensor.quantized]
            step = max([step, *scales])
    return Tolerance(step + FLOAT_SHARE * max(peak(base), _SMALLEST_PEAK))


def without_model(base: Array, test: Array, typed: Sequence[Array]) -> Tolerance:
    """The tolerance between two arrays of which nothing is known but their types.

    `typed` are those of the two whose type can be trusted: text files have none.
    """
    kinds = {base.dtype.kind, test.dtype.kind}
    if kinds & set("bSO"):
        return Tolerance()
    if kinds <= set("iu"):
        return Tolerance(_integer_steps(base, test, typed))
    is_half = any(each.dtype.kind not in "iu" and each.itemsize <= 2 for each in typed)
    rounding = (HALF_SHARE if is_half else FLOAT_SHARE) * peak(base)
    base_spread = _spread(base)
    if not base_spread:
        return Tolerance(rounding)
    # Values that lie close together, far from zero, must still keep their pattern.
    last_bits = (_HALF_LAST_BITS_SHARE if is_half else _LAST_BITS_SHARE) * peak(base)
    return Tolerance(min(rounding, max(base_spread / 2, last_bits)))


def _integer_steps(base: Array, test: Array, typed: Sequence[Array]) -> float:
    """1 for integers that are likely to be quantized values, and 0 for any others."""
    narrowest = min((each.itemsize for each in typed), default=1)
    if narrowest > 2 or not base.size:
        return 0.0  # Wide integers are indices or counts.
    lowest = min(int(base.min()), int(test.min()))
    highest = max(int(base.max()), int(test.max()))
    if not (_spread(base) or _spread(test)):
        # A lone value has no range but its distance from zero.
        lowest = min(lowest, 0)
        highest = max(highest, 0)
    # Where one step is the whole range, as in a mask or a one-hot row, it is not rounding.
    return 1.0 if highest - lowest > 1 else 0.0


def _spread(values: Array) -> float:
    """The distance from the least to the greatest finite value, or 0 if there is none."""
    real = values if values.dtype.kind in "iuf" else numbers(values).real
    if real.dtype.kind != "f":
        return float(real.max()) - float(real.min()) if real.size else 0.0
    finite = np.isfinite(real)
    lowest = float(real.min(initial=np.inf, where=finite))
    highest = float(real.max(initial=-np.inf, where=finite))
    return max(highest - lowest, 0.0)
