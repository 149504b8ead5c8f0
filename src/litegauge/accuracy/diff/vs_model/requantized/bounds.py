"""The bounds that a layer's fused activation and its quantization put on its values."""

import math
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.diff.vs_model.tensor_pairs import ComputedTensor, TensorPair
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.schema import fb
from litegauge.model.storage import in_units_of


class Bounds(NamedTuple):
    """The least and the greatest value that something lets through."""

    low: float
    high: float

    def in_units_of(self, tensor: Tensor) -> "Bounds":
        """These real bounds as `tensor` would store them, but neither rounded nor clipped."""
        low = self.low / tensor.scale + tensor.zero_point
        high = self.high / tensor.scale + tensor.zero_point
        return Bounds(low, high)

    def count_outside(self, values: Array, margin: float) -> int:
        """How many of the values lie beyond the bounds by more than `margin`."""
        return int(np.count_nonzero((values < self.low - margin) | (values > self.high + margin)))


class Activation(NamedTuple):
    """A fused activation that only clamps, with its bounds in real values."""

    name: str
    bounds: Bounds


_UNBOUNDED = Bounds(-math.inf, math.inf)
_NO_ACTIVATION = Activation("none", _UNBOUNDED)
_ACTIVATIONS = {
    fb.ActivationFunctionType.RELU: Activation("RELU", Bounds(0, math.inf)),
    fb.ActivationFunctionType.RELU6: Activation("RELU6", Bounds(0, 6)),
    fb.ActivationFunctionType.RELU_N1_TO_1: Activation("RELU_N1_TO_1", Bounds(-1, 1)),
}


def activation(layer: ComputedTensor) -> Activation:
    """The activation that is fused into the op which computes this tensor."""
    return _ACTIVATIONS.get(layer.fused_activation, _NO_ACTIVATION)


def count_cut_off(tensors: TensorPair, exact: Array, stored: Array, margin: float) -> int:
    """Count the values of each model that the other's fused activation would not let through.

    `exact` is the precise model's and `stored` the coarse one's. They and the `margin` are in the
    units of the coarse tensor.
    """
    precise = activation(tensors.precise)
    coarse = activation(tensors.coarse)
    if precise == coarse or not tensors.has_matched_ops:
        return 0
    units = tensors.coarse.tensor
    only_precise = coarse.bounds.in_units_of(units).count_outside(exact, margin)
    only_coarse = precise.bounds.in_units_of(units).count_outside(stored, margin)
    return only_precise + only_coarse


def shared_range(tensors: TensorPair) -> Bounds:
    """The values that both tensors can hold, in the units of the coarse one."""
    low, high = _UNBOUNDED
    for tensor in (tensors.precise.tensor, tensors.coarse.tensor):
        if tensor.quantized:
            limits = np.array(dtypes.limits(tensor.type))
            converted = in_units_of(limits, tensor, tensors.coarse.tensor)
            low = max(low, float(converted.min()))
            high = min(high, float(converted.max()))
    return Bounds(low, high)
