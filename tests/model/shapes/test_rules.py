"""Every inferred output shape and type is what the real runtimes produce."""

import numpy as np
import pytest
from support import BACKENDS

from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder

IMAGE = (2, 6, 8, 4)


def ramp(*shape):
    return np.linspace(-1, 1, np.prod(shape)).reshape(shape)


def each(names, make):
    return {name: lambda b, x, name=name: make(getattr(b, name), x) for name in names.split()}


# Ops that every runtime has for float32, int8 and int16.
ANY_TYPE = {
    "conv": lambda b, x: b.conv_2d(x, ramp(3, 3, 3, 4), [0.1, 0, -1], stride=2, activation="relu"),
    "conv dilated": lambda b, x: b.conv_2d(x, ramp(3, 2, 3, 4), dilation=(1, 2), padding="valid"),
    "depthwise": lambda b, x: b.depthwise_conv_2d(x, ramp(1, 3, 3, 8), stride=(2, 1)),
    "transpose_conv": lambda b, x: b.transpose_conv([2, 12, 16, 3], ramp(3, 3, 3, 4), x, stride=2),
    "fully_connected": lambda b, x: b.fully_connected(x, ramp(5, 4)),
    "keep_num_dims": lambda b, x: b.fully_connected(x, ramp(5, 4), keep_num_dims=True),
    "matmul": lambda b, x: x @ ramp(4, 3),
    "arithmetic": lambda b, x: (1 - x) * ramp(4) + x,
    "reshape": lambda b, x: b.reshape(x, [4, -1]),
    "reshape by option": lambda b, x: b.reshape(x, new_shape=[-1, 8]),
    "squeeze": lambda b, x: b.squeeze(b.reshape(x, [1, -1, 1]), squeeze_dims=[2]),
    "expand_dims": lambda b, x: b.expand_dims(x, -1),
    "transpose": lambda b, x: b.transpose(x, [0, 3, 1, 2]),
    "concatenation": lambda b, x: b.concatenation(x, x, axis=-1),
    "split": lambda b, x: b.split(2, x, num_splits=4),
    "split_v": lambda b, x: b.split_v(x, [1, -1], 1),
    "pad": lambda b, x: b.pad(x, [[0, 0], [1, 2], [0, 3], [0, 0]]),
    "padv2": lambda b, x: b.padv2(x, [[0, 0], [1, 2], [0, 3], [0, 0]], 0.5),
    "slice": lambda b, x: b.slice(x, [0, 1, 2, 0], [1, -1, 3, 4]),
    "strided_slice": lambda b, x: b.strided_slice(
        x, [1, 0, 7, 0], [2, 6, 0, 4], [1, 2, -3, 1], shrink_axis_mask=1
    ),
    "mean": lambda b, x: b.mean(x, [1, 2], keep_dims=True),
    "nearest": lambda b, x: b.resize_nearest_neighbor(x, [3, 16]),
    **each("softmax logistic tanh relu relu6 leaky_relu abs", lambda op, x: op(x)),
    **each("average_pool_2d max_pool_2d", lambda op, x: op(x, filter=(2, 3), stride=2)),
    **each("maximum minimum", lambda op, x: op(x, 0.25)),
}
FLOAT_OR_INT8 = {
    "pack": lambda b, x: b.pack(x, x, x, axis=1),
    "unpack": lambda b, x: b.unpack(x, axis=-1),
    "gather": lambda b, x: b.gather(x, [[0, 5], [1, 1]], axis=1),
    "gather_nd": lambda b, x: b.gather_nd(x, [[0, 5], [1, 1]]),
    "mirror_pad": lambda b, x: b.mirror_pad(x, [[0, 0], [1, 1], [2, 0], [0, 0]], mode="symmetric"),
    "bilinear": lambda b, x: b.resize_bilinear(x, [9, 4], half_pixel_centers=True),
    "space_to_batch": lambda b, x: b.space_to_batch_nd(x, [2, 3], [[0, 0], [1, 0]]),
    "batch_to_space": lambda b, x: b.batch_to_space_nd(x, [2, 1], [[1, 0], [0, 0]]),
    "broadcast_to": lambda b, x: b.broadcast_to(x, [3, *IMAGE]),
    "prelu": lambda b, x: b.prelu(x, ramp(1, 1, 4)),
    "select": lambda b, x: b.select_v2(b.greater(x, 0), x, x),
    "select a constant": lambda b, x: b.select_v2(b.greater(x, 0), x, 0),
    "reverse": lambda b, x: b.reverse_v2(x, [1]),
    "shape": lambda b, x: b.shape(x),
    **each("hard_swish log_softmax l2_normalization elu", lambda op, x: op(x)),
    **each("space_to_depth depth_to_space", lambda op, x: op(x, block_size=2)),
    **each("sum reduce_max reduce_min arg_max arg_min", lambda op, x: op(x, [3])),
    **each("equal not_equal less greater_equal squared_difference", lambda op, x: op(x, 0.5)),
}
FLOAT = {
    "negate and divide": lambda b, x: -x / 2,
    "cumsum": lambda b, x: b.cumsum(x, 1, exclusive=True),
    "add_n": lambda b, x: b.add_n(x, x, x),
    "cast": lambda b, x: b.cast(x, dtype="int32"),
    "quantize": lambda b, x: b.dequantize(b.quantize(x, scale=0.01, zero_point=3)),
    "lookup": lambda b, x: b.embedding_lookup(b.input([5], "int32"), ramp(7, 3)),
    "fill": lambda b, x: b.fill([2, 3], b.input([])),
    "update": lambda b, x: b.dynamic_update_slice(x, ramp(1, 2, 2, 4), [0, 1, 1, 0]),
    "logic": lambda b, x: b.logical_or(b.logical_not(b.less(x, 0)), True),
    "svdf": lambda b, x: b.svdf(
        b.input([2, 3]), ramp(8, 3), ramp(8, 5), ramp(4), b.variable([2, 40]), rank=2
    ),
    **each("sqrt rsqrt log exp sin cos floor ceil round square zeros_like", lambda op, x: op(x)),
    **each("floor_div floor_mod", lambda op, x: op(x, 0.3)),
}
NOT_ON_MICRO = {
    "tile": lambda b, x: b.tile(x, [1, 2, 1, 3]),
    "topk": lambda b, x: b.topk_v2(x, 2),
    "one_hot": lambda b, x: b.one_hot(b.input([3], "int32"), 5, 1.0, 0.0),
    "conv_3d": lambda b, x: b.conv_3d(
        b.expand_dims(x, 0), ramp(2, 3, 2, 4, 5), padding="valid", stride_d=1, stride=(1, 2)
    ),
    "rnn": lambda b, x: b.unidirectional_sequence_rnn(
        b.input([2, 5, 3]), ramp(4, 3), ramp(4, 4), ramp(4), b.variable([2, 4])
    ),
    "pow": lambda b, x: b.pow(x, 2),
    "gelu": lambda b, x: b.gelu(x, approximate=True),
    "old select": lambda b, x: b.select(b.less(x, 0), x, -x),
    "shape given": lambda b, x: b.matrix_diag(x, shape=(*IMAGE, 4)),
}
CASES = [
    *((name, kind) for name in ANY_TYPE for kind in ("float32", "int8", "int16")),
    *((name, kind) for name in FLOAT_OR_INT8 for kind in ("float32", "int8")),
    *((name, "float32") for name in FLOAT | NOT_ON_MICRO),
]
OPS = ANY_TYPE | FLOAT_OR_INT8 | FLOAT | NOT_ON_MICRO


def build(name, kind):
    b = Builder()
    x = b.input(IMAGE, kind, scale={"int8": 1 / 64, "int16": 1 / 4096}.get(kind))
    results = OPS[name](b, x)
    return b.build(*(results if isinstance(results, list) else [results]))


@pytest.mark.parametrize("backend", BACKENDS)
def test_runtimes_agree_with_the_inferred_outputs(backend):
    with open_session(RuntimeConfig(backend)) as session:
        for name, kind in CASES:
            if backend == "micro" and name in NOT_ON_MICRO:
                continue
            feed = Feed(build(name, kind))
            (outputs,) = session.load(feed.entry).run(list(feed))
            stored = [(port.tensor.shape, port.tensor.type) for port in feed.entry.outputs]
            assert [(each.shape, each.dtype.name) for each in outputs] == stored, (name, kind)
            assert all(np.isfinite(each).all() for each in outputs), (name, kind)
