"""Questions that several commands ask of the keywords that they were given."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

from litegauge.errors import UsageError
from litegauge.options.keywords import InputOptions
from litegauge.options.table import INPUT_OPTIONS, flag_of

_Options = TypeVar("_Options", bound=Mapping[str, Any])


class CaseFiles(tuple[str, ...]):
    """The files of a repeated flag, whose cases follow one another.

    A plain list of text could also be a file for each input, or the values of a string input.
    """


_ONE_SIDES_INPUTS = (str, os.PathLike, Mapping, CaseFiles)


class CaseStream:
    """An iterable of cases, which may be readable only once. The first feed fills `kept`."""

    def __init__(self, cases: Iterable[Any]) -> None:
        self.cases = cases
        self.kept: Any = None


def with_streams(options: _Options) -> _Options:
    """Copy the options with each iterable of cases wrapped, so that all feeds can share it."""
    wrapped = dict(options)
    for name in ("inputs", "input"):
        if wrapped.get(name) is not None:
            wrapped[name] = _as_stream(wrapped[name])
    return cast(_Options, wrapped)


def _as_stream(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _as_stream(each) for name, each in value.items()}
    if callable(value):
        value = value()
    is_values = isinstance(value, Sequence | Mapping) or hasattr(value, "__array__")
    if is_values or not isinstance(value, Iterable):
        return value
    cases = iter(value)
    first = list(itertools.islice(cases, 1))
    if first and isinstance(first[0], os.PathLike):  # As from `Path.glob`.
        return CaseFiles(map(os.fspath, [*first, *cases]))
    return CaseStream(itertools.chain(first, cases))


def script_of(preprocess: object) -> str | None:
    """The FILE.py of --preprocess FILE.py:FUNCTION, or None if the value has another form."""
    if not isinstance(preprocess, str):
        return None
    script, _, function = preprocess.rpartition(":")
    return script if script and function.isidentifier() else None


def preprocess_label(preprocess: object) -> str:
    """What a result calls the function of --preprocess."""
    if isinstance(preprocess, str):
        return os.fsencode(preprocess).decode(errors="replace")
    return str(getattr(preprocess, "__name__", type(preprocess).__name__))


def input_options(options: Mapping[str, Any]) -> InputOptions:
    """Keep only the options that choose a model's inputs."""
    names = [option.name for option in INPUT_OPTIONS if option.name in options]
    return cast(InputOptions, {name: options[name] for name in names})


def input_sources(options: Mapping[str, Any]) -> list[object]:
    """List what `inputs` and `input` name, so that no output is written over an input file."""
    script = script_of(options.get("preprocess"))
    return list(paths_in([options.get("inputs"), options.get("input"), script]))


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
    if not isinstance(value, list | tuple) or isinstance(value, CaseFiles):
        return [value]
    if name == "normalize":
        # Two numbers are one pair, three pairs are for the channels, and so are two triples.
        is_for_sides = len(value) == 2 and all(_is_normalization(each) for each in value)
        return value if is_for_sides else [value]
    if name == "inputs" and not all(isinstance(v, _ONE_SIDES_INPUTS) for v in value):
        return [value]  # A list of arrays is one set of inputs.
    return value


def _is_normalization(value: Any) -> bool:
    """Whether a value could be all of one side's --normalize."""
    if isinstance(value, list | tuple):
        return len(value) == 2 or all(isinstance(each, list | tuple) for each in value)
    return value is None or isinstance(value, str)
