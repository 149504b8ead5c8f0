"""Realistic networks with seeded, untrained weights, for trying litegauge without a model.

`Model` opens these by name and `Builder` makes a `Model`, so they are written as plain graphs.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from litegauge.errors import UsageError, choices
from litegauge.model import dtypes, shapes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Graph, Operator, Quantization, Signature, Subgraph, Tensor
from litegauge.model.quantize import channel_scales, parameters, quantize, scale_and_zero_point
from litegauge.model.schema import fb

NAMES = ("dscnn", "dscnn-float", "mobilenet", "mobilenet-float")

# The channels and the stride of each depthwise-separable block.
_DSCNN_BLOCKS = [(64, 1)] * 4
_MOBILENET_BLOCKS = [(16, 1), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2)]
_MOBILENET_BLOCKS += [(128, 1)] * 5 + [(256, 2), (256, 1)]

_FILTER_NORM = 1.7
_CLASSIFIER_NORM = 2.0
_RELU6 = fb.ActivationFunctionType.RELU6
_SOFTMAX_OUTPUT = Quantization((1 / 256,), (-128,))  # The int8 kernel demands this.


def sample(name: str) -> Graph:
    """DS-CNN for keyword spotting, or MobileNetV1 0.25 at 96x96, shaped as in MLPerf Tiny."""
    if name not in NAMES:
        hint = choices(f"sample:{name}", [f"sample:{each}" for each in NAMES])
        raise UsageError(f"there is no sample '{name}'", hint)
    quantized = not name.endswith("-float")
    if name.startswith("dscnn"):
        network = _Network("features", (1, 49, 10, 1), quantized)
        network.conv(channels=64, kernel=(10, 4), stride=2)
        network.separable_blocks(_DSCNN_BLOCKS)
        network.classifier(classes=12)
    else:
        network = _Network("image", (1, 96, 96, 3), quantized)
        network.conv(channels=8, kernel=(3, 3), stride=2)
        network.separable_blocks(_MOBILENET_BLOCKS)
        network.classifier(classes=2)
    return network.graph()


class _Network:
    """A chain of ops, each fed by the one before. int8 and float32 draw the same weights."""

    def __init__(self, input_name: str, shape: tuple[int, ...], quantized: bool) -> None:
        self._quantized = quantized
        # The legacy generator's stream is frozen, so a sample's hash never changes.
        self._random = np.random.RandomState(0)
        self._tensors = [self._activation(input_name, shape, _covering(-1, 1))]
        self._operators: list[Operator] = []

    @property
    def _last(self) -> Tensor:
        """The output of the chain so far."""
        return self._tensors[-1]

    def conv(self, channels: int, kernel: tuple[int, int], stride: int) -> None:
        shape = (channels, *kernel, self._last.shape[3])
        filters = self._draw_filters(shape, (1, 2, 3), _FILTER_NORM)
        options = fb.Conv2DOptionsT(strideH=stride, strideW=stride, fusedActivationFunction=_RELU6)
        self._add_convolution("CONV_2D", options, filters, channel_axis=0)

    def separable_blocks(self, blocks: list[tuple[int, int]]) -> None:
        for channels, stride in blocks:
            filters = self._draw_filters((1, 3, 3, self._last.shape[3]), (1, 2), _FILTER_NORM)
            options = fb.DepthwiseConv2DOptionsT(
                strideH=stride, strideW=stride, depthMultiplier=1, fusedActivationFunction=_RELU6
            )
            self._add_convolution("DEPTHWISE_CONV_2D", options, filters, channel_axis=3)
            self.conv(channels, kernel=(1, 1), stride=1)

    def classifier(self, classes: int) -> None:
        """Add global average pooling, a dense layer and a softmax."""
        _, height, width, channels = self._last.shape
        pooling = fb.Pool2DOptionsT(
            padding=fb.Padding.VALID, strideH=1, strideW=1, filterHeight=height, filterWidth=width
        )
        unchanged = self._last.quantization
        self._add("AVERAGE_POOL_2D", pooling, [], "pool", unchanged)
        flat_shape = _constant(np.array([1, channels]), "int32")
        self._add("RESHAPE", fb.ReshapeOptionsT(), [flat_shape], "flat", unchanged)
        matrix = self._draw_filters((classes, channels), (1,), _CLASSIFIER_NORM)
        dense = self._weights_and_bias(matrix, np.zeros(classes), channel_axis=None)
        self._add("FULLY_CONNECTED", fb.FullyConnectedOptionsT(), dense, "logits", _covering(-8, 8))
        self._add("SOFTMAX", fb.SoftmaxOptionsT(beta=1.0), [], "scores", _SOFTMAX_OUTPUT)

    def graph(self) -> Graph:
        output = len(self._tensors) - 1
        main = Subgraph(tuple(self._tensors), tuple(self._operators), (0,), (output,), "main")
        inputs = {self._tensors[0].name: 0}
        signature = Signature("serving_default", 0, inputs, {self._last.name: output})
        return Graph((main,), (signature,))

    def _draw_filters(self, shape: tuple[int, ...], axes: tuple[int, ...], norm: float) -> Array:
        """Filters of mean zero and fixed norm, which keep activations alive without training."""
        values = self._random.standard_normal(shape)
        values -= values.mean(axes, keepdims=True)
        scaled: Array = values * norm / np.sqrt((values**2).sum(axes, keepdims=True))
        return scaled.astype(np.float32)

    def _add_convolution(self, op: str, options: Any, filters: Array, channel_axis: int) -> None:
        bias = self._random.uniform(-0.1, 0.1, [filters.shape[channel_axis]])
        constants = self._weights_and_bias(filters, bias, channel_axis)
        self._add(op, options, constants, f"layer_{len(self._operators) + 1}", _covering(0, 6))

    def _weights_and_bias(
        self, weights: Array, bias: Array, channel_axis: int | None
    ) -> list[Tensor]:
        if not self._quantized:
            return [_constant(weights, "float32"), _constant(bias, "float32")]
        scales = np.array(channel_scales(weights, channel_axis), np.float32)
        return [
            _symmetric_constant(weights, "int8", scales, channel_axis or 0),
            _symmetric_constant(bias, "int32", np.float32(self._last.scale) * scales, 0),
        ]

    def _add(
        self,
        op: str,
        options: Any,
        constants: list[Tensor],
        output_name: str,
        output_quantization: Quantization | None,
    ) -> None:
        """Append an op whose inputs are the last tensor and then `constants`."""
        operands = [self._last, *constants]
        first = len(self._tensors) - 1
        output = first + len(operands)
        operator = Operator(op, tuple(range(first, output)), (output,), options)
        output_shapes = shapes.output_shapes(operator, operands)
        assert output_shapes is not None
        for constant in constants:
            self._tensors.append(replace(constant, name=f"constant_{len(self._tensors)}"))
        self._tensors.append(self._activation(output_name, output_shapes[0], output_quantization))
        self._operators.append(operator)

    def _activation(
        self, name: str, shape: tuple[int, ...], quantization: Quantization | None
    ) -> Tensor:
        if self._quantized:
            return Tensor(name, "int8", shape, quantization)
        return Tensor(name, "float32", shape)


def _covering(low: float, high: float) -> Quantization:
    """The int8 quantization of a real range."""
    scale, zero_point = scale_and_zero_point(low, high)
    return Quantization((scale,), (zero_point,))


def _constant(values: Array, type_name: str, quantization: Quantization | None = None) -> Tensor:
    data = memoryview(dtypes.encode(values, type_name))
    return Tensor("", type_name, values.shape, quantization, data)


def _symmetric_constant(real: Array, type_name: str, scales: Array, axis: int) -> Tensor:
    quantization = Quantization(tuple(scales.tolist()), (0,) * len(scales), axis)
    broadcast = parameters(Tensor("", type_name, real.shape, quantization), real.ndim)
    stored = quantize(real, broadcast.scales, 0, type_name, symmetric=True)
    return _constant(stored, type_name, quantization)
