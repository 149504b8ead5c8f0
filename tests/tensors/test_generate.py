"""Generated values suit their type and follow their distribution."""

import numpy as np
import pytest
from scipy import stats

from litegauge.model import dtypes
from litegauge.model.schema import TYPE_CODES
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


def test_the_default_seed_keeps_its_values():
    assert drawn("int8", (4,)).tolist() == [89, 35, 2, -59]
