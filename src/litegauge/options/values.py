"""Questions that several commands ask of the keywords that they were given."""

from collections.abc import Mapping
from typing import Any, cast

from litegauge.options.keywords import InputOptions
from litegauge.options.table import INPUT_OPTIONS, flag_of


def input_options(options: Mapping[str, Any]) -> InputOptions:
    """Keep only the options that choose a model's inputs."""
    names = [option.name for option in INPUT_OPTIONS if option.name in options]
    return cast(InputOptions, {name: options[name] for name in names})


def input_sources(options: Mapping[str, Any]) -> list[object]:
    """List what `inputs` and `input` name, so that no output is written over an input file."""
    single = options.get("input") or {}
    return [options.get("inputs"), *single.values()]


def flags_in_use(options: Mapping[str, Any]) -> list[str]:
    """List the options that have a value, as flags, for a mode that cannot use them."""
    # A value may be an array, which `==` and `in` would compare element by element.
    used = [name for name, value in options.items() if value is not None and value is not False]
    return [flag_of(name) for name in used]
