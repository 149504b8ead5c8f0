"""The weights and the bias of a convolution or a dense layer in two models, channel by channel."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.diff.vs_model.constants import channel_rows, real_values, rounding_steps
from litegauge.accuracy.diff.vs_model.tensor_pairs import ComputedTensor, TensorPair
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import ABSENT, Tensor
from litegauge.model.quantize import parameters
from litegauge.units import counted

_WEIGHTS = 1  # The position among the inputs of each op below.
_FLOAT_BIAS_SHARE = 2**-8  # The rounding of the coarsest float type, bfloat16.


class _Layout(NamedTuple):
    channel_axis: int  # The axis of the weights that becomes the output's last.
    bias_position: int


_LAYOUTS = {
    "CONV_2D": _Layout(0, 2),
    "CONV_3D": _Layout(-1, 2),
    "DEPTHWISE_CONV_2D": _Layout(-1, 2),
    "FULLY_CONNECTED": _Layout(0, 2),
    "TRANSPOSE_CONV": _Layout(0, 3),
}


class BiasChange(NamedTuple):
    """How two biases differ, and whether the cause is the scale of the op's input."""

    problem: str
    is_input_scale_wrong: bool


class _Channels(NamedTuple):
    """One model's constants, in real values, with a row or an element for each output channel."""

    filters: Array
    filter_steps: Array
    bias: Array  # As the kernel applies it.
    declared_bias: Array  # By its own scale, which an integer kernel does not read.
    bias_steps: Array


def channel_axis(layer: ComputedTensor, position: int) -> int | None:
    """The axis of output channels in the op's input at `position`, if that holds its weights."""
    layout = _LAYOUTS.get(layer.op_name)
    return layout.channel_axis if layout and position == _WEIGHTS else None


def expected_input_scale(op_name: str, constants: Mapping[int, Tensor]) -> float | None:
    """The scale of its input for which an op's bias is stored, if it has a quantized one."""
    layout = _LAYOUTS.get(op_name)
    weights = constants.get(_WEIGHTS)
    bias = constants.get(layout.bias_position) if layout else None
    if weights is None or bias is None or not (weights.scale and bias.quantized):
        return None
    return bias.scale / weights.scale


class WeightPair:
    """What rounding the weights of a pair of ops can do to each channel of their output."""

    def __init__(self, precise: _Channels, coarse: _Channels, output_step: float) -> None:
        self._output_step = output_step
        self._precise_bias = precise.bias
        self._precise_declared_bias = precise.declared_bias
        self._coarse_bias = coarse.bias
        self._coarse_declared_bias = coarse.declared_bias
        self._bias_steps = precise.bias_steps + coarse.bias_steps
        # Rounding errors have random signs, so their sum grows with the root of their number.
        filter_length = precise.filters.shape[1]
        steps = precise.filter_steps + coarse.filter_steps
        self._rounding_norms = steps * math.sqrt(filter_length)
        # The mean error of a channel, for inputs that reach 1. Their means have a common part,
        # which is seldom over a half, and differ from one weight to the next.
        differences = precise.filters - coarse.filters
        common_part = np.abs(differences.sum(axis=1)) / 2
        self._mean_errors = common_part + np.linalg.norm(differences, axis=1)

    @staticmethod
    def of(tensors: TensorPair) -> "WeightPair | None":
        """The pair for these tensors' ops, or None unless both have plainly stored weights."""
        precise = _read_channels(tensors.precise)
        coarse = _read_channels(tensors.coarse)
        if precise is None or coarse is None or precise.filters.shape != coarse.filters.shape:
            return None
        output = tensors.coarse.tensor
        return WeightPair(precise, coarse, output.scale if output.quantized else 0.0)

    def noise(self, input_peak: float) -> Array:
        """The real error that rounding may cause in each channel, for inputs of that size."""
        noise: Array = self._bias_steps + input_peak * self._rounding_norms
        return noise

    def bias_change(self, input_peak: float) -> BiasChange | None:
        """Say how the biases differ, if by more than quantizing them explains."""
        # A converter may correct a bias by the mean error that the rounded weights cause.
        correction = input_peak * self._mean_errors
        allowed = self._bias_steps + self._output_step / 2 + correction
        gaps = np.abs(self._coarse_bias - self._precise_bias)
        is_wrong = gaps > allowed
        if not is_wrong.any():
            return None
        channel = int(np.where(is_wrong, gaps, -1).argmax())
        problem = (
            f"the bias of channel {channel:,} is {self._precise_bias[channel]:.3g} in one model "
            f"and {self._coarse_bias[channel]:.3g} in the other"
        )
        others = int(is_wrong.sum()) - 1
        if others:
            problem += f", and it differs in {counted(others, 'more channel')}"
        declared_gaps = np.abs(self._coarse_declared_bias - self._precise_declared_bias)
        return BiasChange(problem, is_input_scale_wrong=not (declared_gaps > allowed).any())


def _read_channels(layer: ComputedTensor) -> _Channels | None:
    layout = _LAYOUTS.get(layer.op_name)
    if layout is None or _WEIGHTS not in layer.constants or not layer.inputs:
        return None
    weights = layer.constants[_WEIGHTS]
    values = real_values(weights)
    if values is None or values.ndim < 2 or not values.size:
        return None
    filters = channel_rows(values, layout.channel_axis)
    steps = rounding_steps(weights, values, layout.channel_axis).max(axis=1)

    position = layout.bias_position
    if position >= len(layer.sources) or layer.sources[position] == ABSENT:
        zeros = np.zeros(len(filters))
        return _Channels(filters, steps, zeros, zeros, zeros)
    bias = layer.constants.get(position)
    declared = None if bias is None else real_values(bias)
    if bias is None or declared is None or declared.size != len(filters):
        return None
    declared = declared.ravel().astype(float)
    if dtypes.is_float(bias.type) or not layer.inputs[0].quantized:
        bias_steps = _FLOAT_BIAS_SHARE * np.abs(declared)
        if bias.quantized:
            bias_steps += parameters(bias, 1).scales
        return _Channels(filters, steps, declared, declared, bias_steps)

    # An integer kernel adds the stored bias to its sums, so it takes the scale of those.
    scales = np.broadcast_to(parameters(weights, values.ndim).scales, values.shape)
    bias_steps = layer.inputs[0].scale * channel_rows(scales, layout.channel_axis)[:, 0]
    stored = bias.values.ravel().astype(float)
    # A filter of almost nothing has so fine a scale that its bias may not fit. Whether that
    # matters shows in the channel's values, and a NaN differs from nothing.
    _, largest = dtypes.limits(bias.type)
    applied = np.where(np.abs(stored) >= largest, np.nan, stored * bias_steps)
    return _Channels(filters, steps, applied, declared, bias_steps)
