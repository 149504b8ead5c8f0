"""A saved result may list more or fewer targets than this version of litegauge has."""

import models
import pytest
from msgspec.structs import replace

import litegauge
from litegauge.render.views.fit import sections
from litegauge.render.views.fit_verdict import sentence

TWO = ["a", "b"]
THREE = ["a", "b", "c"]
FOUR = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def result():
    return litegauge.fit(models.dense(), no_run=True)


@pytest.fixture(scope="module")
def blocker():
    return litegauge.fit(models.custom(), no_run=True).blockers[0]


def with_targets(result, names, blockers=()):
    """The result with these targets, each of which needs an arena of 1,024 bytes."""
    arena = replace(result.targets["cortex-m4"], min_arena_bytes=1024)
    return replace(result, targets=dict.fromkeys(names, arena), blockers=list(blockers))


def stopped_targets(result):
    _, facts = sections(result).blockers
    return dict(facts.rows)["stops"]


@pytest.mark.parametrize("names", [TWO, THREE, FOUR])
def test_every_target_means_those_of_the_result(result, blocker, names):
    fitting = with_targets(result, names)
    assert sentence(fitting) == "The model needs an arena of 1,024 bytes on every target."
    blocked = with_targets(result, names, [replace(blocker, targets=names)])
    assert stopped_targets(blocked) == "every target"
    assert sentence(blocked) == "The model does not run on any target (1 blocker)."


def test_three_targets_of_four_are_named(result, blocker):
    assert (
        stopped_targets(with_targets(result, FOUR, [replace(blocker, targets=THREE)])) == "a, b, c"
    )
    assert sentence(with_targets(result, FOUR, [replace(blocker, targets=["d"])])) == (
        "The model does not run on d (1 blocker); "
        "it needs an arena of 1,024 bytes on a, 1,024 on b and 1,024 on c."
    )
