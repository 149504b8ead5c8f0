"""Realistic networks with seeded, untrained weights, for trying litegauge without a model."""

import math
from typing import Any

import numpy as np

from litegauge.errors import UsageError, choices
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.node import Node
from litegauge.model.dtypes import Array
from litegauge.model.graph import Graph
from litegauge.model.quantize import scale_and_zero_point

NAMES = ("dscnn", "dscnn-float", "mobilenet", "mobilenet-float")


class _Network:
    """The layers that both samples use. Twins draw the same weights."""

    def __init__(self, quantized: bool) -> None:
        self.builder = Builder()
        self.quantized = quantized
        # The legacy generator's stream is frozen, so a sample's hash never changes.
        self.random = np.random.RandomState(0)
        self.layers = 0

    def span(self, low: float, high: float) -> dict[str, Any]:
        scale, zero_point = scale_and_zero_point(low, high)
        return {"scale": scale, "zero_point": zero_point} if self.quantized else {}

    def input(self, name: str, *shape: int) -> Node:
        kind = "int8" if self.quantized else "float32"
        return self.builder.input(shape, kind, name=name, **self.span(-1, 1))

    def weights(self, shape: tuple[int, ...], axes: tuple[int, ...], gain: float) -> Array:
        """Filters of mean zero and fixed norm, which keep activations alive without training."""
        values = self.random.standard_normal(shape)
        values -= values.mean(axes, keepdims=True)
        scaled: Array = values * gain / np.sqrt((values**2).sum(axes, keepdims=True))
        return scaled.astype(np.float32)

    def layer(self, op: str, x: Node, weights: Array, channels: int, stride: int) -> Any:
        self.layers += 1
        bias = self.random.uniform(-0.1, 0.1, channels)
        options = {"stride": stride, "activation": "relu6", **self.span(0, 6)}
        return self.builder.op(op, x, weights, bias, name=f"layer_{self.layers}", **options)

    def conv(self, x: Node, channels: int, kernel: tuple[int, int], stride: int = 1) -> Any:
        weights = self.weights((channels, *kernel, x.shape[3]), (1, 2, 3), 1.7)
        return self.layer("CONV_2D", x, weights, channels, stride)

    def separable(self, x: Node, channels: int, stride: int = 1) -> Any:
        weights = self.weights((1, 3, 3, x.shape[3]), (1, 2), 1.7)
        x = self.layer("DEPTHWISE_CONV_2D", x, weights, x.shape[3], stride)
        return self.conv(x, channels, (1, 1))

    def classify(self, x: Node, classes: int) -> Graph:
        b = self.builder
        x = b.average_pool_2d(x, filter=x.shape[1:3], padding="valid", name="pool")
        x = b.reshape(x, [1, math.prod(x.shape)], name="flat")
        weights = self.weights((classes, x.shape[1]), (1,), 2.0)
        x = b.fully_connected(x, weights, name="logits", **self.span(-8, 8))
        return b.build(scores=b.softmax(x, name="scores"), signature="serving_default").graph


def sample(name: str) -> Graph:
    """DS-CNN for keyword spotting, or MobileNetV1 0.25 at 96x96, shaped as in MLPerf Tiny."""
    if name not in NAMES:
        hint = choices(f"sample:{name}", [f"sample:{each}" for each in NAMES])
        raise UsageError(f"there is no sample '{name}'", hint)
    net = _Network(quantized=not name.endswith("-float"))
    if name.startswith("dscnn"):
        x = net.conv(net.input("features", 1, 49, 10, 1), 64, (10, 4), stride=2)
        for _ in range(4):
            x = net.separable(x, 64)
        return net.classify(x, 12)
    x = net.conv(net.input("image", 1, 96, 96, 3), 8, (3, 3), stride=2)
    blocks = [(16, 1), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2)]
    for channels, stride in [*blocks, *[(128, 1)] * 5, (256, 2), (256, 1)]:
        x = net.separable(x, channels, stride)
    return net.classify(x, 2)
