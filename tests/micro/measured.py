"""Small models, and their arenas as measured on Arm builds of TFLite Micro under QEMU."""

from functools import partial

import numpy as np
from micro import networks
from micro.networks import layers, loop, noise, planned, single, source
from models import edited

from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.operands import placeholder

IMAGE = (1, 4, 4, 3)


def conv(shape, weights, dtype="int8", bits="int8", op="CONV_2D", **options):
    w = noise(*weights)
    if bits == "int4":
        w = constants.weights(w, "int4", axis=0 if op == "CONV_2D" else 3)
    return single(op, shape, dtype, w, **options)


depthwise = partial(conv, op="DEPTHWISE_CONV_2D")


def dense(shape, units, dtype="int8", bits="int8", axis=None):
    w = noise(units, shape[-1])
    w = w if dtype == "float32" else constants.weights(w, bits, axis=axis)
    return single("FULLY_CONNECTED", shape, dtype, w, keep_num_dims=True)


def pair(op, first, second, **options):
    b = Builder()
    return b.build(b.op(op, source(b, first, "int8"), source(b, second, "int8"), **options))


def repeated(op, count, shape, dtype, **options):
    b = Builder()
    return b.build(b.op(op, *[source(b, shape, dtype)] * count, **options))


def transposed(depth, window, stride, dtype="int8", bias=()):
    b = Builder()
    x, shape = source(b, (1, 3, 4, depth), dtype), [1, 3 * stride[0], 4 * stride[1], 3]
    return b.build(b.transpose_conv(shape, noise(3, *window, depth), x, *bias, stride=stride))


def open_reshape():
    b = Builder()
    model = b.build(b.relu(b.reshape(source(b, IMAGE, "int8"), [-1, 6])))
    return edited(model, 2, shape=(-1, 6))


def svdf(batch, filters, rank):
    b = Builder()
    x = source(b, (batch, 6), "int8")
    features = b.constant(constants.weights(noise(filters, 6), axis=None))
    times = b.constant(constants.weights(noise(filters, 5), "int16", axis=None))
    bias = b.constant(constants.tensor(np.zeros(4), "int32", scale=0.01))
    state = b.variable((batch, 5 * filters), "int16", scale=0.01)
    return b.build(b.svdf(x, features, times, bias, state, rank=rank, activation="relu"))


def lstm():
    b = Builder()
    x = source(b, (2, 3, 4), "int8")
    weights = [constants.weights(noise(5, n), axis=None) for n in (4, 4, 4, 4, 5, 5, 5, 5)]
    biases = [constants.tensor(np.zeros(5), "int32", scale=0.01) for _ in range(4)]
    states = [b.variable((2, 5), kind, scale=2**-11) for kind in ("int8", "int16")]
    operands = [x, *weights, *[None] * 3, *biases, None, None, *states, *[None] * 4]
    inner = [placeholder((0,), "int8", scale=0.01)] * 5
    return b.build(b.unidirectional_sequence_lstm(*operands, intermediates=inner))


def signal(code, shape, outputs, **options):
    b = Builder()
    made = [placeholder(s, "int16", scale=0.1) if s else placeholder((), "bool") for s in outputs]
    found = b.custom(code, source(b, shape, "int16"), outputs=made, options=options)
    return b.build(*found) if len(made) > 1 else b.build(found)


def detection():
    b = Builder()
    operands = b.input((1, 12, 4)), b.input((1, 12, 3)), np.ones((12, 4))
    made = [placeholder(shape) for shape in ((1, 3, 4), (1, 3), (1, 3), (1,))]
    options = {"max_detections": 3, "num_classes": 2}
    code = "TFLite_Detection_PostProcess"
    return b.build(*b.custom(code, *operands, outputs=made, options=options))


def resource_variables():
    b = Builder()
    init = b.subgraph()

    def window(name, x, rows):
        shape = (1, rows, *x.shape[2:])
        init.assign_variable(init.var_handle(shared_name=name), np.zeros(shape))
        handle = b.var_handle(shared_name=name)
        joined = b.concatenation(b.read_variable(handle, shape=shape), x, axis=1)
        b.assign_variable(handle, b.strided_slice(joined, [0, 1, 0, 0], joined.shape, [1] * 4))
        return joined

    x = b.input((1, 1, 1, 8))
    b.call_once(init_subgraph_index=init)
    x = b.conv_2d(window("a", x, 2), noise(12, 3, 1, 8), padding="valid")
    x = b.depthwise_conv_2d(window("b", x, 4), noise(1, 5, 1, 12), padding="valid")
    return b.build(b.logistic(layers(b, b.reshape(x, [1, 12]), [1])))


def branches():
    b, shape = Builder(), (1, 6, 6, 4)
    then, other = b.subgraph(), b.subgraph()
    x = then.conv_2d(then.input(shape), noise(9, 3, 3, 4))
    then.output(then.conv_2d(x, noise(4, 3, 3, 9)))
    x = other.input(shape)
    other.output(x * other.mean(x, [1, 2], keep_dims=True))
    flag, x = b.input((1,), "bool"), b.relu(b.input(shape))
    return b.build(x + b.if_(flag, x, then_subgraph_index=then, else_subgraph_index=other))


def looping(step, after=()):
    b = Builder()
    start = b.input((1,), "int32")
    return b.build(layers(b, loop(b, b.input((1, 20)), step)(start), after))


def uncalled():
    b = Builder()
    idle = b.subgraph()
    idle.output(idle.abs(idle.tanh(idle.input((1, 100)))))
    return b.build(b.relu(b.input((1, 8))))


def two_convolutions():
    b = Builder()
    x = b.conv_2d(source(b, (1, 6, 6, 4), "int8"), noise(8, 3, 3, 4))
    return b.build(b.conv_2d(x, noise(4, 3, 3, 8)))


POOL = {"stride": 2, "filter": 2}
SIX, INT16_BIAS = (1, 6, 6), [constants.tensor(np.zeros(3), "int16", scale=[0.01] * 3)]
# A model, then its head, tail and smallest arena: on each target in turn, or once for all.
MEASURED = {
    "abs": (lambda: single("ABS", (2, 5)), (96, 320, 504)),
    "add": (lambda: pair("ADD", (2, 5), (5,)), (48, 452, 616)),
    "add_n": (lambda: repeated("ADD_N", 9, (4,), "float32"), (80, 288, 652)),
    "tanh": (lambda: single("TANH", (2, 5), "int8"), (32, 340, 508)),
    "concatenation": (
        lambda: repeated("CONCATENATION", 10, (1, 1), "int8", axis=1),
        (32, 356, 988),
    ),
    "gather": (lambda: single("GATHER", (5, 4), "int8", [0, 1, 2]), (48, 356, 524)),
    "mean": (lambda: single("MEAN", IMAGE, "int8", [1, 2], keep_dims=True), (112, 388, 808)),
    "reduce_max": (
        lambda: single("REDUCE_MAX", IMAGE, "float32", [1, 2], keep_dims=True),
        (240, 352, 728),
    ),
    "mirror_pad": (
        lambda: single("MIRROR_PAD", IMAGE, "float32", [[0, 0], [1, 1], [1, 2], [0, 0]]),
        (736, 320, 1056),
    ),
    "open reshape": (open_reshape, (96, 468, 708)),
    "softmax int16": (
        lambda: single("SOFTMAX", (2, 5), "int16"),
        (64, 2468, 2616),
        (64, 2468, 2624),
        (64, 2468, 2624),
    ),
    "average pool": (
        lambda: single("AVERAGE_POOL_2D", IMAGE, "int8", **POOL),
        (64, 404, 548),
        (80, 404, 648),
        (64, 404, 616),
    ),
    "max pool": (
        lambda: single("MAX_POOL_2D", IMAGE, "int8", **POOL),
        (64, 404, 548),
        (64, 404, 552),
        (64, 404, 552),
    ),
    "matmul": (
        lambda: pair("BATCH_MATMUL", (2, 5, 3), (2, 5, 7), adj_x=True),
        (160, 628, 796),
        (160, 644, 816),
        (192, 644, 896),
    ),
    "conv float": (
        lambda: conv((*SIX, 5), (5, 3, 3, 5), "float32"),
        (1440, 464, 1896),
        (1440, 400, 1836),
        (1440, 400, 1836),
    ),
    "conv int8": (
        lambda: conv((1, 12, 32, 8), (10, 5, 5, 8)),
        (6912, 532, 7448),
        (7712, 532, 8252),
        (7744, 532, 8284),
    ),
    "conv int16": (
        lambda: conv((*SIX, 5), (5, 3, 3, 5), "int16"),
        (736, 500, 1240),
        (928, 500, 1436),
        (1120, 500, 1628),
    ),
    "conv int4": (
        lambda: conv((*SIX, 6), (6, 3, 3, 6), bits="int4"),
        (784, 500, 1288),
        (672, 500, 1180),
        (704, 500, 1212),
    ),
    "conv pointwise": (
        lambda: conv((*SIX, 5), (4, 1, 1, 5), stride=2),
        (240, 468, 872),
        (240, 468, 876),
        (240, 468, 876),
    ),
    "conv grouped": (
        lambda: conv((*SIX, 8), (4, 1, 1, 4)),
        (432, 468, 904),
        (464, 468, 940),
        (496, 468, 972),
    ),
    "conv row": (
        lambda: conv((1, 1, 16, 8), (4, 1, 4, 8)),
        (192, 468, 872),
        (320, 468, 876),
        (240, 468, 876),
    ),
    "conv odd row": (
        lambda: conv((1, 1, 32, 3), (10, 1, 3, 3), padding="valid"),
        (400, 532, 1016),
        (448, 532, 1020),
        (464, 532, 1020),
    ),
    "conv wide": (
        lambda: conv((1, 1, 1, 2), (200, 1, 1, 2)),
        (224, 2036, 4792),
        (224, 2036, 4796),
        (224, 2036, 4796),
    ),
    "depthwise": (
        lambda: depthwise((*SIX, 5), (1, 3, 3, 5)),
        (384, 500, 920),
        (384, 500, 924),
        (4848, 500, 5356),
    ),
    "depthwise int4": (
        lambda: depthwise((*SIX, 6), (1, 5, 5, 6), bits="int4"),
        (608, 500, 1112),
        (752, 500, 1260),
        (12848, 500, 13356),
    ),
    "depthwise dilated": (
        lambda: depthwise((*SIX, 5), (1, 3, 3, 5), dilation=2),
        (384, 500, 920),
        (384, 500, 924),
        (384, 500, 924),
    ),
    "depthwise one channel": (
        lambda: depthwise((*SIX, 1), (1, 3, 3, 2), dilation=2),
        (128, 468, 856),
        (128, 468, 860),
        (224, 468, 860),
    ),
    "dense float": (
        lambda: dense((1, 10), 6, "float32"),
        (80, 368, 604),
        (80, 400, 628),
        (80, 400, 628),
    ),
    "dense small": (lambda: dense((1, 10), 6), (32, 404, 620), (32, 436, 644), (32, 468, 676)),
    "dense wide": (
        lambda: dense((1, 64), 512),
        (576, 404, 988),
        (576, 436, 1012),
        (576, 2484, 3060),
    ),
    "dense int4": (
        lambda: dense((1, 10), 6, bits="int4"),
        (96, 404, 700),
        (32, 436, 644),
        (32, 436, 644),
    ),
    "dense rank 3": (
        lambda: dense((1, 5, 32), 48),
        (400, 404, 812),
        (784, 436, 1220),
        (784, 436, 1220),
    ),
    "dense rank 3 odd": (
        lambda: dense((1, 5, 30), 48),
        (400, 404, 812),
        (400, 436, 836),
        (400, 628, 1028),
    ),
    "dense given weights": (
        lambda: pair("FULLY_CONNECTED", (1, 10), (6, 10)),
        (96, 452, 652),
        (96, 484, 676),
        (128, 484, 756),
    ),
    "transposed deep": (
        lambda: transposed(17, (3, 3), (2, 2)),
        (928, 484, 1416),
        (1440, 484, 1932),
        (1456, 484, 1948),
    ),
    "transposed tall": (
        lambda: transposed(4, (2, 1), (3, 1)),
        (592, 484, 1080),
        (384, 484, 892),
        (384, 484, 892),
    ),
    "transposed int16": (
        lambda: transposed(5, (3, 3), (2, 2), "int16", INT16_BIAS),
        (1600, 484, 2088),
        (1600, 484, 2092),
        (1600, 484, 2092),
    ),
    "svdf": (lambda: svdf(2, 8, 2), (128, 596, 984), (128, 596, 988), (128, 628, 1020)),
    "lstm": (lstm, (192, 1316, 2224), (160, 1796, 2640), (160, 1796, 2640)),
    "delay": (lambda: signal("SignalDelay", (3, 10), [(3, 10)], delay_length=7), (128, 660, 816)),
    "framer": (
        lambda: signal("SignalFramer", (2, 12), [(2, 3, 10), ()], frame_size=10, frame_step=4),
        (192, 596, 788),
    ),
    "rfft": (lambda: signal("SignalRfft", (100,), [(102,)], fft_length=100), (624, 1140, 1772)),
    "detection": (detection, (1648, 640, 2280)),
    "resource variables": (
        resource_variables,
        (480, 2480, 3760),
        (480, 2320, 3600),
        (480, 2320, 3600),
    ),
    "if": (branches, (3040, 1232, 4264), (3040, 1104, 4136), (3040, 1104, 4136)),
    "while": (
        lambda: looping(lambda b, x: layers(b, x, (50, 20)), [3]),
        (496, 1008, 2068),
        (496, 1104, 2164),
        (496, 1104, 2164),
    ),
    "while by its old code": (
        lambda: networks.with_old_codes(looping(lambda b, x: b.abs(b.tanh(x)))),
        (384, 768, 1616),
    ),
    "uncalled subgraph": (uncalled, (1200, 480, 1668)),
    "offline plan": (
        lambda: planned(two_convolutions(), 512, -1, -1, 0, -1, -1, -1),
        (656, 692, 1352),
        (720, 692, 1420),
        (752, 692, 1452),
    ),
    "planned variable": (
        lambda: planned(svdf(1, 4, 1), -1, -1, -1, -1, 64, -1),
        (112, 420, 872),
        (112, 420, 876),
        (112, 436, 892),
    ),
}
