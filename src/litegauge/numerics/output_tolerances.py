"""The default tolerances for a model's outputs, where the ops before them are not compared."""

from collections.abc import Sequence

from litegauge.model.dtypes import Array
from litegauge.model.graph import Subgraph, Tensor
from litegauge.numerics.distance import peak
from litegauge.numerics.tolerance import CHAIN_SHARE, FLOAT_SHARE, HALF_SHARE, Tolerance

_ONE_STEP = 1.001  # In real values, a difference of exactly one step can round to a little more.
_SMALLEST_PEAK = 0.01  # So that an output of zeros still has some tolerance on a device.


def between_models(tensors: Sequence[Tensor], real_base: Array) -> Tolerance:
    """The tolerance, in real values, between the outputs `tensors` of two whole models."""
    steps = [_ONE_STEP * tensor.scale for tensor in tensors if tensor.quantized]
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
        # Narrow integers are likely to be quantized values, and wide ones indices or counts.
        narrowest = min((each.itemsize for each in typed), default=1)
        return Tolerance(1.0 if narrowest <= 2 else 0.0)
    is_half = any(each.dtype.kind not in "iu" and each.itemsize <= 2 for each in typed)
    return Tolerance((HALF_SHARE if is_half else FLOAT_SHARE) * peak(base))
