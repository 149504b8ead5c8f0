"""From a command's keywords to the inputs and the runtime that they choose."""

from collections.abc import Mapping
from typing import Any

from litegauge.model.file import Model, ModelLike
from litegauge.session.config import RuntimeConfig, TargetOptions
from litegauge.tensors.feed import Feed, InputOptions


class RunOptions(InputOptions, TargetOptions, total=False):
    """The options that choose the inputs and the runtime."""


def feed_for(
    model: ModelLike, options: Mapping[str, Any], *configs: RuntimeConfig, **counts: Any
) -> Feed:
    """Inputs that suit all these targets. Options that are not about inputs are ignored."""
    chosen = {key: value for key, value in options.items() if key in InputOptions.__annotations__}
    resizable = all(config.backend != "micro" for config in configs)
    return Feed(Model(model), resizable=resizable, **counts, **chosen)
