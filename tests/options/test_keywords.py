"""The groups of keywords are written out for type checkers, so they must be held to the table."""

import pytest
from typing_extensions import is_typeddict

from litegauge.options import keywords
from litegauge.options.table import INPUT_OPTIONS, RUNTIME_OPTIONS, SWEPT

INPUT = {option.name for option in INPUT_OPTIONS}
RUNTIME = {option.name for option in RUNTIME_OPTIONS}
# The names in each group, and those of the runtime options that take a list of values.
GROUPS = {
    "InputOptions": (INPUT, set()),
    "OneBackendOptions": (RUNTIME, set()),
    "ManyBackendOptions": (RUNTIME, {"backend"}),
    "RunOptions": (INPUT | RUNTIME, set()),
    "ManyRunOptions": (INPUT | RUNTIME, {"backend"}),
    "SweepOptions": (INPUT | RUNTIME, set(SWEPT)),
    "PairOptions": (INPUT | RUNTIME, RUNTIME),
    "EvaluateOptions": (INPUT | RUNTIME, RUNTIME),
}


def test_every_group_is_checked():
    groups = {name for name, value in vars(keywords).items() if is_typeddict(value)}
    assert {name for name in groups if not name.startswith("_")} == set(GROUPS)


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_holds_the_names_of_the_table(group):
    names, list_names = GROUPS[group]
    annotations = getattr(keywords, group).__annotations__
    assert set(annotations) == names
    runtime_types = {name: annotations[name].__forward_arg__ for name in names & RUNTIME}
    assert {name for name, text in runtime_types.items() if "Sequence" in text} == list_names
