"""The first step of most commands: from a model and its options to inputs that can be run."""

from collections.abc import Mapping
from typing import Any

from litegauge.model.analysis.defects import find_defects, with_brief_repairs
from litegauge.model.file import Model, ModelLike
from litegauge.options.values import input_options
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed


def feed_for(
    model: ModelLike,
    options: Mapping[str, Any],
    *configs: RuntimeConfig,
    cases: int | None = None,
    default_cases: int = 1,
    twin: ModelLike | None = None,
) -> Feed:
    """Make inputs that all these configs can run. Options that are not about inputs are ignored."""
    resizable = all(config.capabilities.runtime.resizes for config in configs)
    return Feed(
        Model(model),
        cases=cases,
        default_cases=default_cases,
        resizable=resizable,
        twin=None if twin is None else Model(twin),
        **input_options(options),
    )


def model_warnings(feed: Feed) -> list[Notice]:
    """The warnings that any command gives for this model and these inputs."""
    return [*with_brief_repairs(find_defects(feed.entry.model.graph)), *feed.warnings]


def first_case_warnings(feed: Feed) -> list[Notice]:
    """For a command that times only one case, a warning if it was given more."""
    is_given = any(each.source == "given" for each in feed.inputs)
    if feed.count == 1 or not is_given:
        return []
    message = f"The inputs hold {feed.count:,} cases; only the first was timed."
    return [Notice("first-case", message)]
