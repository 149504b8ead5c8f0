"""Small seeded networks, each as float32 and quantized in the ways that a converter offers."""

from dataclasses import replace

import numpy as np

import litegauge
from litegauge import Model
from litegauge.model.quantize import scale_and_zero_point, symmetric_scale
from litegauge.testing import Builder, bias, tensor, weights

IMAGE = (1, 12, 12, 3)
VECTOR = (1, 48)
CALIBRATION_CASES = 100
# The type of the activations in each way of storing a network.
ACTIVATION_TYPES = {
    "float": "float32",
    "float16": "float32",
    "hybrid": "float32",
    "int8": "int8",
    "int8 per tensor": "int8",
    "int16": "int16",
}


class Layers:
    """Adds layers to a model. Every way of storing it draws the same weights.

    `ranges` holds the least and the greatest value of each layer's output, by its name.
    """

    def __init__(self, seed, storage, ranges):
        self.builder = Builder()
        self._random = np.random.default_rng(seed)
        self._storage = storage
        self._type = ACTIVATION_TYPES[storage]
        self._ranges = ranges
        self._count = 0

    def input(self, shape):
        """Add the input, whose values lie between -1 and 1."""
        return self.builder.input(shape, self._type, name="x", **self._covering(-1, 1))

    def conv(self, x, channels, size=3, **options):
        """Add a convolution with square filters."""
        filters = self._filters(channels, (size, size, x.tensor.shape[-1]))
        return self._weighted("CONV_2D", x, filters, 0, options)

    def depthwise(self, x, **options):
        """Add a 3x3 depthwise convolution."""
        filters = self._filters(x.tensor.shape[-1], (3, 3, 1))
        return self._weighted("DEPTHWISE_CONV_2D", x, filters.swapaxes(0, 3), 3, options)

    def dense(self, x, channels, **options):
        """Add a fully connected layer."""
        filters = self._filters(channels, x.tensor.shape[-1:])
        return self._weighted("FULLY_CONNECTED", x, filters, 0, options)

    def op(self, name, *inputs, range_of=None, **options):
        """Add an op with a calibrated output. `range_of` names another layer whose range it has."""
        self._count += 1
        output = f"layer_{self._count}"
        covering = self._covering(*self._ranges.get(range_of or output, (-1, 1)))
        return self.builder.op(name, *inputs, name=output, **covering, **options)

    def copying_op(self, name, *inputs, **options):
        """Add an op whose output is quantized as its kernel demands."""
        self._count += 1
        return self.builder.op(name, *inputs, name=f"layer_{self._count}", **options)

    def mean(self, x):
        """Average each channel over the height and the width."""
        return self.op("MEAN", x, [1, 2])

    def _filters(self, channels, shape):
        """Filters of unequal size, as after a batch norm, with a tiny and a dead one."""
        filters = self._random.normal(size=(channels, *shape)) * np.sqrt(2 / np.prod(shape))
        gains = self._random.lognormal(0, 0.4, channels)
        if channels > 10:
            tiny, dead = self._random.choice(channels, 2, replace=False)
            gains[tiny] = 1e-4
            gains[dead] = 0
        return (filters.T * gains).T.astype(np.float32)

    def _weighted(self, name, x, filters, axis, options):
        offsets = self._random.normal(0, 0.2, filters.shape[axis]).astype(np.float32)
        if self._storage == "float":
            return self.op(name, x, filters, offsets, **options)
        if self._storage == "float16":
            halves = [tensor(values, "float16") for values in (filters, offsets)]
            constants = [self.builder.dequantize(half, dtype="float32") for half in halves]
            return self.op(name, x, *constants, **options)
        stored = weights(filters, axis=None if self._storage == "int8 per tensor" else axis)
        if self._storage == "hybrid":
            return self.op(name, x, stored, offsets, **options)
        bias_type = "int64" if self._storage == "int16" else "int32"
        return self.op(name, x, stored, bias(offsets, x.tensor.scale, stored, bias_type), **options)

    def _covering(self, low, high):
        if self._type == "float32":
            return {}
        if self._type == "int16":
            return {"scale": symmetric_scale(low, high, "int16"), "zero_point": 0}
        scale, zero_point = scale_and_zero_point(min(low, 0), max(high, 0))
        return {"scale": scale, "zero_point": zero_point}


def plain(net):
    """A classifier with max pooling and a softmax."""
    x = net.conv(net.input(IMAGE), 16, activation="relu")
    x = net.copying_op("MAX_POOL_2D", x, filter=2, stride=2)
    x = net.conv(x, 16, activation="relu", padding="valid")
    x = net.conv(x, 24, activation="relu")
    x = net.dense(net.mean(x), 32, activation="relu")
    return net.copying_op("SOFTMAX", net.dense(x, 10))


def separable(net):
    """Depthwise-separable blocks, as in a MobileNet."""
    x = net.conv(net.input(IMAGE), 16, activation="relu6")
    x = net.copying_op("PAD", x, [[0, 0], [0, 1], [0, 1], [0, 0]])
    x = net.depthwise(x, stride=2, padding="valid", activation="relu6")
    x = net.conv(x, 24, size=1, activation="relu6")
    x = net.depthwise(x, activation="relu6")
    x = net.conv(x, 32, size=1, activation="relu6")
    return net.dense(net.mean(x), 8)


def residual(net):
    """Two blocks with a shortcut around each, as in a ResNet."""
    x = net.conv(net.input(IMAGE), 12, stride=2, activation="relu")
    for join in ("ADD", "SUB"):
        branch = net.conv(net.conv(x, 12, activation="relu"), 12)
        x = net.op(join, x, branch, activation="relu")
    x = net.conv(x, 16, activation="relu")
    return net.dense(net.mean(x), 6)


def branching(net):
    """It gives a map, as a detector does, with no pooling to even out the errors."""
    x = net.conv(net.input(IMAGE), 12, stride=2, activation="relu")
    # The inputs of a CONCATENATION take the range of its output.
    narrow = net.conv(x, 8, size=1, activation="relu", range_of="layer_4")
    wide = net.conv(x, 8, range_of="layer_4")
    x = net.op("CONCATENATION", narrow, wide, axis=3)
    x = net.depthwise(x, activation="relu")
    return net.conv(x, 4, size=1)


def autoencoder(net):
    """Dense layers that give the error of their reconstruction."""
    features = net.input(VECTOR)
    x = features
    for channels in (32, 8, 32):
        x = net.dense(x, channels, activation="relu")
    return net.op("SUB", net.dense(x, VECTOR[-1]), features)


NETWORKS = (plain, separable, residual, branching, autoencoder)


def build(network, seed, storage, ranges):
    """Make the model of one of the `NETWORKS`, stored as a key of `ACTIVATION_TYPES` says."""
    net = Layers(seed, storage, ranges)
    return net.builder.build(network(net))


def calibrate(float_model, seed):
    """The range of every layer's output, on inputs that no comparison sees."""
    options = {"cases": CALIBRATION_CASES, "seed": seed, "range": {"x": (-1, 1)}}
    arrays = litegauge.run(with_all_outputs(float_model), **options).arrays
    return {name: (float(values.min()), float(values.max())) for name, values in arrays.items()}


def with_all_outputs(model):
    """The model with the output of every op as one of its own."""
    (main,) = model.graph.subgraphs
    exposed = replace(main, outputs=tuple(op.outputs[0] for op in main.operators))
    return Model.from_graph(replace(model.graph, subgraphs=(exposed,), signatures=()))
