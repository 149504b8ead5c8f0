"""Kinds of click parameter that click lacks: file names, NAME=VALUE pairs, and single values."""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from litegauge.cli.globs import split_files
from litegauge.options.values import CaseFiles, paths_in, script_of

FILE = click.Path(readable=False)  # It checks nothing: the library explains a bad path.


class PairsOption(click.Option):
    """A repeatable NAME=VALUE flag. Its value is a dict, or None if it is not given.

    A NAME may be repeated only if its values are files, or with `for_each_side`.

    Args:
        declarations: The flag, as for `click.Option`.
        parse: Converts a VALUE, or raises ValueError. Without it, VALUE is any text.
        for_each_side: Give a list of two dicts, for compare's A and B. A NAME that is repeated has
            its second VALUE in B's.
        **settings: The other keywords of `click.Option`. `metavar` shows the form of a pair.
    """

    def __init__(
        self,
        declarations: Sequence[str],
        *,
        parse: Callable[[str], Any] | None,
        for_each_side: bool,
        **settings: Any,
    ) -> None:
        super().__init__(declarations, multiple=True, callback=self._collect, **settings)
        self._parse = parse
        self._for_each_side = for_each_side

    @property
    def holds_files(self) -> bool:
        """Whether each VALUE is the name of a file."""
        return str(self.metavar).endswith("=FILE")

    def _collect(self, _: click.Context, __: click.Parameter, pairs: Sequence[str]) -> Any:
        if not pairs:
            return None
        by_name: dict[str, list[Any]] = {}
        for pair in pairs:
            name, value = self._split(pair)
            by_name.setdefault(name, []).append(value)
        if self.holds_files and not self._for_each_side:
            return {name: one_or_more_files(paths) for name, paths in by_name.items()}
        for name, values in by_name.items():
            if len(values) > 1 and not self._for_each_side:
                raise click.BadParameter(f"'{name}' is given twice")
            if len(values) > 2:
                raise click.BadParameter(f"'{name}' is given three times")
        first = {name: values[0] for name, values in by_name.items()}
        last = {name: values[-1] for name, values in by_name.items()}
        return [first, last] if self._for_each_side else first

    def _split(self, pair: str) -> tuple[str, Any]:
        try:
            if self._parse is None:
                name, text = pair.split("=", 1)
                return name, split_files(text)
            # A value that is parsed holds no '=', so any others belong to the name.
            name, text = pair.rsplit("=", 1)
            return name, self._parse(text)
        except ValueError:
            raise click.BadParameter(f"'{pair}' is not of the form {self.metavar}") from None


def one_or_more_files(given: Sequence[str | CaseFiles]) -> str | CaseFiles | None:
    """The library's form of the files that a repeatable flag was given."""
    paths: list[str] = list(paths_in(given))
    if len(paths) > 1:
        return CaseFiles(paths)
    return paths[0] if paths else None


def refusing_repeats(command: click.Command) -> click.Command:
    """Copy a command, so that a flag which takes one value refuses a second, different one.

    click would keep the last value and drop the others in silence. Such a flag must have no default
    and no callback of its own.
    """
    strict = copy.copy(command)
    strict.params = [_refusing_repeats(parameter) for parameter in command.params]
    return strict


def _refusing_repeats(parameter: click.Parameter) -> click.Parameter:
    if not isinstance(parameter, click.Option) or parameter.is_flag or parameter.multiple:
        return parameter
    collecting = copy.copy(parameter)
    collecting.multiple = True
    collecting.callback = _only_value
    return collecting


def _only_value(context: click.Context, parameter: click.Parameter, values: Sequence[Any]) -> Any:
    if not values:
        return None
    first, *others = values
    for other in others:
        if other != first:
            flag = parameter.opts[-1]
            message = f"{flag} takes one value, but is given '{first}' and '{other}'. Drop one."
            raise click.UsageError(message, context)
    return first


def parse_shape(text: str) -> tuple[int, ...]:
    """Read a shape such as 1x64x3, [1, 64, 3], (5,) or "scalar"."""
    if text.strip().lower() == "scalar":
        return ()
    bare = text.strip(" []()").rstrip(",")
    return tuple(int(size) for size in re.split(r"\s*[xX,\u00d7]\s*", bare))


def parse_range(text: str) -> tuple[float, float]:
    """Read LOW,HIGH."""
    low, high = text.split(",")
    return _parse_number(low), _parse_number(high)


def _parse_number(text: str) -> float:
    """Read a whole number as an int, since a float would round a large one."""
    return int(text) if text.strip(" +-").isdigit() else float(text)


def named_files(context: click.Context, *, except_for: str) -> Iterator[str]:
    """Yield each path that a command line names, but for that of the parameter `except_for`."""
    for parameter in context.command.params:
        is_file = isinstance(parameter.type, click.Path)
        is_file_pairs = isinstance(parameter, PairsOption) and parameter.holds_files
        if (is_file or is_file_pairs) and parameter.name != except_for:
            yield from paths_in(context.params[str(parameter.name)])
    yield from paths_in(script_of(context.params.get("preprocess")))
