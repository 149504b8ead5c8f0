"""Seeded convolutional networks with all that makes tiling hard."""

import math
import random

import numpy as np

from litegauge.model.builder.builder import Builder

_SCALES = {"int8": 0.05, "int16": 0.0004}


class _Layers:
    def __init__(self, seed, dtype):
        self.chance = random.Random(seed)
        self.rng = np.random.default_rng(seed)
        self.dtype = dtype or self.chance.choice(("int8", "int8", "int8", "int16", "float32"))
        self.b = Builder()

    def quantization(self):
        if self.dtype == "float32":
            return {}
        zero_point = self.chance.randint(-40, 40) if self.dtype == "int8" else 0
        scale = _SCALES[self.dtype] * self.chance.uniform(0.7, 1.4)
        return {"scale": scale, "zero_point": zero_point}

    def window(self, x, keeps_size, can_dilate=True):
        """A kernel's size, and options with which it fits the tensor."""
        pick = self.chance.choice
        kernel = pick(((1, 1), (3, 3), (3, 3), (3, 3), (2, 2), (5, 5), (4, 3), (1, 3), (5, 1)))
        stride = (1, 1) if keeps_size else pick(((1, 1), (2, 2), (2, 2), (2, 1), (3, 2)))
        dilation = pick((1, 1, 1, 2, 3)) if can_dilate else 1
        fits = all(size * dilation < side for size, side in zip(kernel, x.shape[1:3], strict=True))
        padding = pick(("SAME", "SAME", "VALID")) if fits and not keeps_size else "SAME"
        options = {"stride": stride, "padding": padding}
        return kernel, options | ({"dilation": dilation} if can_dilate else {})

    def weighted(self, op, x, shape, channels, options):
        weights = self.rng.normal(size=shape) / math.sqrt(math.prod(shape) / channels)
        bias = self.rng.normal(size=channels) / 4
        activation = self.chance.choice(("NONE", "RELU", "RELU6"))
        return self.b.op(
            op, x, weights, bias, activation=activation, **options, **self.quantization()
        )

    def conv(self, x, channels=None, keeps_size=False):
        channels = channels or self.chance.choice((3, 4, 6, 8, 16, 24))
        kernel, options = self.window(x, keeps_size)
        return self.weighted("CONV_2D", x, (channels, *kernel, x.shape[3]), channels, options)

    def pointwise(self, x, channels):
        return self.weighted("CONV_2D", x, (channels, 1, 1, x.shape[3]), channels, {})

    def depthwise(self, x, keeps_size=False):
        channels = x.shape[3] * (1 if keeps_size or x.shape[3] > 8 else self.chance.choice((1, 2)))
        kernel, options = self.window(x, keeps_size)
        return self.weighted("DEPTHWISE_CONV_2D", x, (1, *kernel, channels), channels, options)

    def pool(self, x):
        kernel, options = self.window(x, keeps_size=False, can_dilate=False)
        op = self.chance.choice(("MAX_POOL_2D", "AVERAGE_POOL_2D"))
        return self.b.op(op, x, filter=kernel, **options)

    def padded(self, x):
        paddings = [[self.chance.randrange(4) for _ in range(2)] for _ in range(2)]
        x = self.b.pad(x, [[0, 0], *paddings, [0, self.chance.choice((0, 0, 4))]])
        return self.chance.choice((self.conv, self.depthwise, self.pool))(x)

    def bottleneck(self, x):
        wide = self.depthwise(self.pointwise(x, 4 * min(x.shape[3], 12)))
        narrow = self.pointwise(wide, x.shape[3])
        return self.b.add(x, narrow, **self.quantization()) if narrow.shape == x.shape else narrow

    def residual(self, x):
        y = self.conv(self.depthwise(x, keeps_size=True), x.shape[3], keeps_size=True)
        return self.b.op(self.chance.choice(("ADD", "SUB")), y, x, **self.quantization())

    def branches(self, x):
        one = self.conv(self.pointwise(x, 24), 4, keeps_size=True)
        other = self.b.max_pool_2d(x, filter=3, padding="SAME")
        same = {"scale": one.tensor.scale, "zero_point": one.tensor.zero_point}
        other = self.b.relu(other, **({} if self.dtype == "float32" else same))
        return self.b.concatenation(one, other, axis=3)

    def elementwise(self, x):
        kind = self.chance.randrange(5)
        if kind == 0:
            return self.b.mul(x, self.b.logistic(x), **self.quantization())
        if kind == 1:
            return self.b.leaky_relu(x, alpha=0.2)
        if kind == 2:
            return self.b.add(x, self.b.mean(x, [1, 2], keep_dims=True), **self.quantization())
        shape = x.shape if kind == 3 else x.shape[3:]
        return self.b.add(x, self.rng.normal(size=shape), **self.quantization())


def random_network(seed, dtype=None, largest_side=40):
    layers = _Layers(seed, dtype)
    chance, b = layers.chance, layers.b
    height, width = (chance.randint(largest_side // 3, largest_side) for _ in range(2))
    if chance.random() < 0.1:
        height, width = 1, height * width // 4
    shape = (chance.choice((1, 1, 1, -1, 2)), height, width, chance.choice((1, 3, 4)))
    x = layers.conv(b.input(shape, layers.dtype, **layers.quantization()), keeps_size=True)
    kinds = "conv conv depthwise pool pool padded bottleneck residual branches elementwise"
    outputs = []
    for _ in range(chance.randint(2, 6)):
        x = getattr(layers, chance.choice(kinds.split()))(x)
        if chance.random() < 0.05:
            outputs.append(x)
    x = layers.pool(layers.conv(x, 8))
    return b.build(*outputs, b.mean(x, [1, 2]) if chance.random() < 0.5 else x)
