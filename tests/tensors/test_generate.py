import numpy as np
import pytest
from scipy import stats

from litegauge import UsageError
from litegauge.model import dtypes
from litegauge.model.schema import TYPE_CODES
from litegauge.tensors import glibc_rand
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder

DISTRIBUTIONS = ("uniform", "gaussian")
BELL = stats.truncnorm(-1.5, 1.5, 0.5, 1 / 3)


def model(kind="float32", shape=(20_000,), **quantization):
    b = Builder()
    return b.build(b.input(shape, kind, name="x", **quantization))


def drawn(*described, **options):
    return Feed(model(*described), **options).case(0)[0]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("kind", [kind for kind in TYPE_CODES if kind not in dtypes.HANDLES])
def test_every_type_gets_varied_values_that_it_can_store(kind, distribution):
    values = drawn(kind, (4, 25), distribution=distribution)
    assert (values.shape, values.dtype) == ((4, 25), dtypes.numpy_type(kind))
    assert len(set(values.ravel().tolist())) > 1
    assert (dtypes.decode(dtypes.encode(values, kind), kind, 100) == values.ravel()).all()


def test_floats_follow_their_distribution():
    assert stats.kstest(drawn(), stats.uniform(-1, 2).cdf).pvalue > 0.001
    assert stats.kstest((drawn(distribution="GAUSSIAN") + 1) / 2, BELL.cdf).pvalue > 0.001


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_no_integer_is_favoured_or_left_out(distribution):
    counts = np.bincount(drawn("int8", (200_000,), distribution=distribution).astype(int) + 128)
    edges = np.linspace(0, 1, 257)
    shares = np.diff(edges if distribution == "uniform" else BELL.cdf(edges))
    assert stats.chisquare(counts, shares * counts.sum()).pvalue > 0.001


def test_a_case_depends_only_on_the_seed_and_its_number():
    few, many, other = (
        [case[0].tolist() for case in Feed(model(shape=(4,)), cases=cases, seed=seed)]
        for cases, seed in ((2, 7), (5, 7), (2, 8))
    )
    assert few == many[:2]
    assert len({tuple(case) for case in many + other}) == 7


def test_the_default_seed_keeps_its_values():
    assert drawn("int8", (4,)).tolist() == [89, 35, 2, -59]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        ("int32", -2, 1),
        ("uint64", 2**64 - 3, 2**64 - 1),
        ("int64", -(2**63), 2 - 2**63),
        ("bool", 1, 1),
    ],
)
def test_an_integer_range_includes_both_ends(kind, low, high, distribution):
    values = drawn(kind, (500,), range={"x": (low, high)}, distribution=distribution)
    assert set(values.tolist()) == set(range(low, high + 1))


@pytest.mark.parametrize(
    ("kind", "low", "high"), [("float16", 0.1, 0.101), ("float64", -1e308, 1e308)]
)
def test_floats_stay_inside_their_range(kind, low, high):
    values = drawn(kind, range={0: (low, high)}).astype(float)
    assert low <= values.min() < values.max() <= high


def test_with_quantize_a_range_is_in_real_values():
    (info,) = Feed(
        model("int8", scale=0.5, zero_point=3), range={0: (-1, 900)}, quantize=True
    ).inputs
    assert (info.low, info.high) == (1, 127)


def test_a_dynamic_dimension_is_1_with_a_warning_unless_it_is_set():
    dynamic = model(shape=(-1, 3))
    assert [each.code for each in Feed(dynamic).warnings] == ["dynamic-shape"]
    for feed in (Feed(dynamic, shape={"x": (5, 3)}), Feed(dynamic, inputs=np.ones((5, 3)))):
        assert (feed.shapes, feed.count, feed.warnings) == ([(5, 3)], 1, [])
    fixed = Feed(dynamic, inputs=np.ones((5, 3)), resizable=False)
    assert (fixed.shapes, fixed.count) == ([(1, 3)], 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"range": {"x": (0, 300)}}, "does not fit int8, -128 to 127"),
        ({"range": {"x": (0.5, 2)}}, "has a fraction"),
        ({"range": {"x": (3, 2)}}, "low then high"),
        ({"range": {"x": (0, np.nan)}}, "finite"),
        ({"range": {"xx": (0, 1)}}, "no such input"),
        ({"range": {"x": (0, 1)}, "input": {0: [1, 2]}}, "both given values and a --range"),
        ({"shape": {"x": (2, 2)}}, "has 1 dimension"),
        ({"shape": {"x": (0,)}}, "positive whole numbers"),
        ({"distribution": "gausian"}, "Did you mean 'gaussian'"),
        ({"seed": -1}, "--seed must be"),
        ({"cases": 0}, "--cases must be"),
        ({"cases": 3, "inputs": [[[1, 2], [3, 4]]]}, "--cases is 3, but"),
        ({"signature": "serving_default"}, "It has none"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(UsageError, match=message):
        Feed(model("int8", (2,)), **options)


def test_an_input_too_large_to_generate_is_refused_at_once():
    with pytest.raises(UsageError, match=r"the limit is 2\.00 GiB"):
        Feed(model(shape=(2**20, 2**20)))


def test_glibc_rand():
    first = [1804289383, 846930886, 1681692777, 1714636915]
    assert glibc_rand.rand(1, 4).tolist() == glibc_rand.rand(0, 4).tolist() == first
