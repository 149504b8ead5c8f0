"""Models for the tests of fit, shrink and export."""

import math
import random
import struct
from dataclasses import replace

import numpy as np

from litegauge import Model
from litegauge.micro.arena.offline_plan import METADATA_KEY
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder

M4, M4_CMSIS, M55 = TARGETS = ("cortex-m4", "cortex-m4-cmsis", "cortex-m55-cmsis")


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape) / math.prod(shape[1:]) ** 0.5


def source(b, shape, dtype="float32"):
    return b.input(shape, dtype, scale=0.05 if dtype in ("int8", "int16") else None)


def single(op, shape, dtype="float32", *operands, **options):
    b = Builder()
    return b.build(b.op(op, source(b, shape, dtype), *operands, **options))


def layers(b, x, widths):
    for width in widths:
        x = b.fully_connected(x, noise(width, x.shape[-1]))
    return x


# Greedy planning puts the first and the last tensor at offset 0, and wastes 64 floats by it.
WASTEFUL = (96, 64, 64, 96)


def wasteful(dtype="float32"):
    b = Builder()
    return b.build(layers(b, source(b, (1, WASTEFUL[0]), dtype), WASTEFUL[1:]))


def tangle(seed, ops=24):
    """An int8 network with branches, skips and scratch buffers."""
    chance, b = random.Random(seed), Builder()
    made = [source(b, (1, 12, 12, 4), "int8")]
    for _ in range(ops):
        x, y = made[-1], chance.choice(made[-6:])
        kind, depth = chance.randrange(5), x.shape[-1]
        if kind == 0:
            made.append(b.depthwise_conv_2d(x, noise(1, 3, 3, depth)))
        elif kind == 1 and depth + y.shape[-1] < 64:
            made.append(b.concatenation(x, y, axis=3))
        elif kind == 2:
            made.append(x + b.mean(x, [1, 2], keep_dims=True))
        else:
            side = chance.choice((1, 3))
            made.append(b.conv_2d(x, noise(chance.randrange(2, 30), side, side, depth)))
    return b.build(made[-1])


def streaming():
    """It gives an output only at every second invoke or later."""
    b = Builder()
    x = source(b, (1, 1, 1, 8), "int8")
    kept = b.custom("CIRCULAR_BUFFER", x, shape=(1, 3, 1, 8), options={"cycles_max": 3})
    return b.build(layers(b, b.reshape(kept, [1, 24]), WASTEFUL))


def planned(model, *offsets, count=None):
    count = len(offsets) if count is None else count
    data = memoryview(struct.pack(f"<{3 + len(offsets)}i", 0, 1, count, *offsets))
    return Model.from_graph(replace(model.graph, metadata=((METADATA_KEY, data),)))


def with_old_codes(model):
    """Only the deprecated field names the ops of subgraph 0."""
    main, *others = model.graph.subgraphs
    main = replace(main, operators=tuple(replace(op, old_code_only=True) for op in main.operators))
    return Model.from_graph(replace(model.graph, subgraphs=(main, *others)))


def loop(b, x, step):
    """A WHILE op that applies `step` to x three times, if its counter starts at 0."""
    cond, body = b.subgraph(), b.subgraph()
    count, _ = cond.input((1,), "int32"), cond.input(x.shape)
    cond.output(cond.less(count, [3]))
    count, value = body.input((1,), "int32"), body.input(x.shape)
    body.output(count + [1], step(body, value))  # noqa: RUF005
    return lambda start: b.while_(start, x, cond_subgraph_index=cond, body_subgraph_index=body)[1]


def troubled():
    b = Builder()
    x, hybrid = b.input((1, 8)), constants.weights(noise(8, 8), axis=None)
    x = b.fully_connected(b.relu(b.fully_connected(x, hybrid)), hybrid)
    x = b.custom("Mystery", b.custom("FlexErf", b.tile(x, [2, 1])))
    rest = b.floor_mod(b.input((2,), "int32"), [3, 3])
    padded = b.pad(x, b.input((2, 2), "int32"), shape=(2, 8))
    return b.build(padded, rest, b.reshape(b.input((2,), "string"), [1, 2]))


TROUBLES = [
    ("hybrid", [0, 2]),
    ("no-kernel", [3]),
    ("flex", [4]),
    ("custom-op", [5]),
    ("unsupported-type", [6]),
    ("dynamic-shape", [7]),
    ("string", [8]),
]


def blockers(result):
    return [(blocker.code, blocker.operators) for blocker in result.blockers]


def stateful_loop():
    """Its variable has an index that an activation of subgraph 0 has too."""

    def step(body, x):
        state = body.variable((1, 96 * 3))
        x = body.svdf(x, noise(96, 96), noise(96, 3), np.zeros(96), state)
        return layers(body, x, WASTEFUL[1:])

    b = Builder()
    x = b.relu(b.abs(b.neg(b.tanh(b.input((1, 96))))))
    return b.build(loop(b, x, step)(b.constant([0], "int32")))


def padded_batches(b, x, padding=1):
    """A SPACE_TO_BATCH_ND of a 1x6x1x2 tensor, which TFLite Micro pads wrongly."""
    return b.space_to_batch_nd(x, [2, 1], [[padding, padding], [0, 0]])


def clamped(scale, zero_point):
    """Op 1 is a RELU6 from a scale of 0.1 and a zero point of 0."""
    b = Builder()
    x = b.reshape(b.input((2, 32), "int8", scale=0.1), [1, 64])
    return b.build(b.reshape(b.relu6(x, scale=scale, zero_point=zero_point), [64]))


def hourglass(dtype="int8", shape=(1, 32, 24, 3), **build):
    """Ops 0 to 2 make the tensors wide and then small, so that tiling them pays."""
    b = Builder()
    x = b.conv_2d(source(b, shape, dtype), noise(16, 3, 3, shape[3]), padding="SAME")
    x = b.conv_2d(x, noise(16, 3, 3, 16), padding="SAME")
    x = b.conv_2d(x, noise(4, 3, 3, 16), stride=2, padding="SAME")
    return b.build(b.mean(x, [1, 2]), **build)
