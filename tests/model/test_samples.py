"""The built-in sample models."""

import pytest

import litegauge
from litegauge import Model, UsageError


@pytest.mark.parametrize(("name", "macs"), [("dscnn", 2_656_768), ("mobilenet", 7_489_664)])
def test_the_samples_cost_what_the_mlperf_tiny_models_do(name, macs):
    for twin in (name, f"{name}-float"):
        result = litegauge.inspect(f"sample:{twin}")
        assert (result.macs, result.warnings) == (macs, [])


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("dscnn", "95ea1ddfcd59caf6"),
        ("dscnn-float", "da5c63eb93b192fd"),
        ("mobilenet", "ccd8231b2396ee25"),
        ("mobilenet-float", "b990254f3e3db043"),
    ],
)
def test_a_sample_keeps_the_hash_that_saved_results_know_it_by(name, digest):
    assert Model(f"sample:{name}").sha256.startswith(digest)


def test_a_misspelt_sample_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'sample:dscnn'"):
        Model("sample:dscn")
