"""Questions that several commands ask of the keywords that they were given."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from litegauge.errors import UsageError
from litegauge.options.keywords import InputOptions
from litegauge.options.table import INPUT_OPTIONS, flag_of


class CaseFiles(tuple[str, ...]):
    """The files of a repeated flag, whose cases follow one another.

    A plain list of text could also be a file for each input, or the values of a string input.
    """


def input_options(options: Mapping[str, Any]) -> InputOptions:
    """Keep only the options that choose a model's inputs."""
    names = [option.name for option in INPUT_OPTIONS if option.name in options]
    return cast(InputOptions, {name: options[name] for name in names})


def input_sources(options: Mapping[str, Any]) -> list[object]:
    """List what `inputs` and `input` name, so that no output is written over an input file."""
    return list(paths_in([options.get("inputs"), options.get("input")]))


def paths_in(value: object) -> Iterator[Any]:
    """Yield the paths in an option's value, however deep in lists and mappings they are."""
    if isinstance(value, str | os.PathLike):
        yield value
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from paths_in(item)


def flags_in_use(options: Mapping[str, Any]) -> list[str]:
    """List the options that have a value, as flags, for a mode that cannot use them."""
    # A value may be an array, which `==` and `in` would compare element by element.
    used = [name for name, value in options.items() if value is not None and value is not False]
    return [flag_of(name) for name in used]


def options_by_side(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Split the keywords into A's and B's. A single value goes to both."""
    a_options = {}
    b_options = {}
    for name, value in options.items():
        values = _side_values(name, value)
        if len(values) > 2:
            hint = "Give one for A and one for B."
            raise UsageError(f"{flag_of(name)} is given {len(values)} times", hint)
        if values:
            a_options[name] = values[0]
            b_options[name] = values[-1]
    return [a_options, b_options]


def _side_values(name: str, value: object) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        return [value]
    if name == "inputs" and not all(isinstance(v, str | os.PathLike | Mapping) for v in value):
        return [value]  # A list of arrays is one set of inputs.
    return value
