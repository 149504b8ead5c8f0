"""The arguments that diff refuses."""

import models
import pytest

import litegauge
from litegauge import UsageError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strict": True, "atol": 1}, "--strict allows no difference"),
        ({"rtol": float("nan")}, "--rtol must be a finite number"),
        ({"base": "refrence"}, "Did you mean 'reference'"),
        ({"other": "sample:dscnn", "expected": "x.npz"}, "two comparisons"),
        ({"reproducer": __file__}, "is a file, not a folder"),
        ({"tolerance": 1}, "no option 'tolerance'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        litegauge.diff(models.dense(), **options)


def test_a_reproducer_never_replaces_the_model(saved, tmp_path):
    with pytest.raises(UsageError, match="would destroy an input"):
        litegauge.diff(saved(models.dense()), reproducer=tmp_path)
