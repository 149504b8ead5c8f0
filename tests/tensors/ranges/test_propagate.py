"""Generated inputs are valid without flags."""

import numpy as np
import pytest

from litegauge import RunError
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder

TABLE = np.arange(21.0).reshape(7, 3)


def ints(b, *shape, kind="int32"):
    return b.input(shape, kind)


def data(b, *shape):
    return b.input(shape or (2, 4, 6))


def feed_of(make, **options):
    b = Builder()
    results = make(b)
    return Feed(b.build(*(results if isinstance(results, list) else [results])), **options)


def in_branch(b):
    branches = [b.subgraph(), b.subgraph()]
    for branch in branches:
        branch.output(branch.gather(TABLE, ints(branch, 40)))
    index, flag = ints(b, 40), b.input([1], "bool")
    return b.if_(flag, index, then_subgraph_index=branches[0], else_subgraph_index=branches[1])


def wrapped(b):
    i = ints(b, 40)
    return b.gather(TABLE, b.select_v2(b.less(i, 0), i + 7, i))


# Each looks up the seven rows of TABLE.
LOOKUPS = {
    "embedding": lambda b: b.embedding_lookup(ints(b, 40), TABLE),
    "int64": lambda b: b.gather(TABLE, ints(b, 40, kind="int64")),
    "reshaped": lambda b: b.gather(TABLE, b.reshape(ints(b, 1, 40), [40])),
    "cast from float": lambda b: b.gather(TABLE, b.cast(data(b, 40), dtype="int32")),
    "cast from uint8": lambda b: b.gather(TABLE, b.cast(ints(b, 40, kind="uint8"), dtype="int32")),
    "dequantized": lambda b: b.gather(
        TABLE, b.cast(b.dequantize(b.input([40], "int8", scale=0.1, zero_point=-9)), dtype="int32")
    ),
    "sliced": lambda b: b.gather(TABLE, b.slice(ints(b, 80), [10], [40])),
    "transposed": lambda b: b.gather(TABLE, b.transpose(ints(b, 5, 8), [1, 0])),
    "shifted": lambda b: b.gather(TABLE, ints(b, 40) - 1000),
    "scaled": lambda b: b.gather(TABLE, b.cast(data(b, 40) * 100, dtype="int32")),
    "rounded": lambda b: b.gather(TABLE, b.cast(b.round(data(b, 40) * 3), dtype="int32")),
    "divided": lambda b: b.gather(TABLE, b.floor_div(ints(b, 40), 1000)),
    "wrapped": wrapped,
    "gather_nd": lambda b: b.gather_nd(TABLE, ints(b, 40, 1)),
    "in a branch": in_branch,
}
OPERANDS = {
    "div": lambda b: ints(b, 500) / ints(b, 500),
    "floor_mod": lambda b: b.floor_mod(ints(b, 500), ints(b, 500)),
    "floor_div": lambda b: b.floor_div(ints(b, 500, kind="int8"), ints(b, 500, kind="int8")),
    "quantized div": lambda b: b.div(
        *(b.input([999], "int8", scale=1, zero_point=5) for _ in "ab")
    ),
    "log": lambda b: b.log(b.reshape(data(b), [-1])),
    "log of a difference": lambda b: b.log(0.2 - data(b)),
    "log of a sum": lambda b: b.log(data(b) + data(b)),
    "sqrt": lambda b: b.sqrt(-data(b)),
    "quantized rsqrt": lambda b: b.rsqrt(b.input([500], "int8", scale=0.1, zero_point=7)),
    "pow": lambda b: b.pow(data(b), data(b)),
    "integer pow": lambda b: b.pow(ints(b, 50), ints(b, 50)),
    "reshape": lambda b: b.reshape(data(b), ints(b, 2), shape=(8, 6)),
    "packed shape": lambda b: b.reshape(data(b), b.pack(ints(b), 6), shape=(8, 6)),
    "fill": lambda b: b.fill(ints(b, 2), 1.0, shape=(3, 5)),
    "tile": lambda b: b.tile(data(b), ints(b, 3), shape=(2, 8, 18)),
    "broadcast_to": lambda b: b.broadcast_to(data(b, 4), ints(b, 2), shape=(3, 4)),
    "resize": lambda b: b.resize_bilinear(data(b, 1, 4, 4, 1), ints(b, 2), shape=(1, 7, 9, 1)),
    "pad": lambda b: b.pad(data(b), ints(b, 3, 2), shape=(2, 7, 8)),
    "slice": lambda b: b.slice(data(b), ints(b, 3), ints(b, 3), shape=(1, 2, 3)),
    "strided_slice": lambda b: b.strided_slice(
        data(b), ints(b, 3), ints(b, 3), ints(b, 3), shape=(1, 2, 3)
    ),
    "mean": lambda b: b.mean(data(b), ints(b, 1), shape=(2, 6)),
    "arg_max": lambda b: b.arg_max(data(b), ints(b), shape=(4, 6)),
    "cumsum": lambda b: b.cumsum(data(b), ints(b)),
    "reverse": lambda b: b.reverse_v2(data(b), ints(b, 1)),
    "expand_dims": lambda b: b.expand_dims(data(b), ints(b), shape=(2, 4, 1, 6)),
    "transpose": lambda b: b.transpose(data(b), ints(b, 3), shape=(6, 2, 4)),
    "split": lambda b: b.split(ints(b), data(b), num_splits=2, shape=[(2, 4, 3)] * 2),
    "split_v": lambda b: b.split_v(data(b), ints(b, 2), ints(b), shape=[(2, 1, 6), (2, 3, 6)]),
    "k": lambda b: b.topk_v2(data(b), ints(b), shape=[(2, 4, 3)] * 2),
    "range": lambda b: b.range(ints(b), ints(b), ints(b), shape=[9]),
    "range limit": lambda b: b.range(3, ints(b), 2, shape=[9]),
    "float range": lambda b: b.range(b.input([]), 5.0, 0.5, shape=[4]),
    "one_hot": lambda b: b.one_hot(ints(b, 3), ints(b), 1.0, 0.0, shape=(3, 5)),
    "scatter_nd": lambda b: b.scatter_nd(
        ints(b, 4, 1), data(b, 4), ints(b, 1), shape=[8], dtype="float32"
    ),
    "segment_sum": lambda b: b.segment_sum(data(b, 6, 2), ints(b, 6), shape=(3, 2)),
    "unsorted": lambda b: b.unsorted_segment_sum(data(b, 6, 2), ints(b, 6), ints(b), shape=(3, 2)),
    "reverse_sequence": lambda b: b.reverse_sequence(data(b), ints(b, 2), seq_dim=1),
    "update": lambda b: b.dynamic_update_slice(data(b), data(b, 1, 2, 3), ints(b, 3)),
    "space_to_batch": lambda b: b.space_to_batch_nd(
        data(b, 1, 4, 5, 1), ints(b, 2), ints(b, 2, 2), shape=(6, 2, 2, 1)
    ),
    "transpose_conv": lambda b: b.transpose_conv(
        ints(b, 4), np.ones((2, 3, 3, 1)), data(b, 1, 4, 4, 1), stride=2, shape=(1, 8, 8, 2)
    ),
}


@pytest.fixture(scope="module")
def outputs():
    with open_session(RuntimeConfig("builtin")) as session:
        yield lambda feed: session.load(feed.entry).run(list(feed))


@pytest.mark.parametrize("distribution", ["uniform", "gaussian"])
@pytest.mark.parametrize("name", LOOKUPS)
def test_indices_cover_their_table(outputs, name, distribution):
    feed = feed_of(LOOKUPS[name], cases=8, distribution=distribution)
    assert set(np.array(outputs(feed))[..., 0].ravel()) == set(TABLE[:, 0])
    assert "indices into 7 entries in op" in feed.inputs[0].reason


@pytest.mark.parametrize("name", OPERANDS)
def test_operands_give_finite_outputs_of_the_stored_shape(outputs, name):
    feed = feed_of(OPERANDS[name], cases=4)
    for case in outputs(feed):
        assert [each.shape for each in case] == [port.tensor.shape for port in feed.entry.outputs]
        assert all(np.isfinite(each).all() for each in case)
    assert any(each.source == "inferred" for each in feed.inputs)


def test_each_column_indexes_its_own_table():
    def make(b):
        first, second = b.unpack(ints(b, 300, 2), axis=1)
        return [b.gather(TABLE, first), b.gather(np.ones((3, 2)), second)]

    (values,) = feed_of(make).case(0)
    assert (set(values[:, 0]), set(values[:, 1])) == (set(range(7)), set(range(3)))


def test_an_index_into_two_tables_fits_the_smaller():
    def make(b):
        index = ints(b, 5)
        return [b.gather(TABLE, index), b.gather(np.ones((3, 2)), index)]

    (info,) = feed_of(make).inputs
    assert (info.low, info.high) == (0, 2)


def test_a_large_table_is_covered_beyond_the_usual_range():
    (info,) = feed_of(lambda b: b.embedding_lookup(ints(b, 4), np.ones((5000, 1)))).inputs
    assert (info.low, info.high) == (0, 4999)


def test_a_table_that_is_an_input_counts_at_the_shape_that_it_runs_with():
    feed = feed_of(lambda b: b.gather(data(b, -1, 2), ints(b, 4)), shape={0: (11, 2)})
    assert (feed.inputs[1].low, feed.inputs[1].high) == (0, 10)


@pytest.mark.parametrize(
    ("kind", "blamed"),
    [
        ("error", True),
        ("values", True),
        ("unexplained", True),
        ("crash", True),
        ("unsupported", False),
        ("arena", False),
    ],
)
def test_generated_inputs_are_blamed_only_for_what_values_can_cause(kind, blamed):
    error = feed_of(OPERANDS["floor_mod"]).explain(RunError("micro failed", "Next.", kind=kind))
    assert ("--range input_1=LOW,HIGH" in error.hint) == blamed
    assert error.hint.endswith("Next.")


def test_a_name_in_a_suggested_flag_is_quoted_for_the_shell():
    feed = feed_of(lambda b: b.gather(TABLE, b.input([2], "int32", name="a;b c")))
    assert "--range 'a;b c'=LOW,HIGH" in feed.explain(RunError("GATHER failed")).hint


@pytest.mark.parametrize("count", [5, 5_000, 100_000])
def test_a_long_operand_of_axes_repeats_one(count):
    feed = feed_of(lambda b: b.sum(data(b, 2, 3, 4, 5), ints(b, count), shape=(2, 4, 5)))
    assert feed.case(0)[1].tolist() == [1] * count


def test_a_shape_to_broadcast_to_may_be_longer_than_numpy_allows():
    feed = feed_of(lambda b: b.broadcast_to(data(b, 3), ints(b, 70), shape=(2, 3)))
    assert feed.case(0)[1].tolist() == [1] * 68 + [2, 3]
