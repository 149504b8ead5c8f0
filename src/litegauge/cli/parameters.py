"""Kinds of click parameter that click lacks: file names, and NAME=VALUE pairs."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

FILE = click.Path(readable=False)  # It checks nothing: the library explains a bad path.


class PairsOption(click.Option):
    """A repeatable NAME=VALUE flag. Its value is a dict, or None if it is not given.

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
        first: dict[str, Any] = {}
        second: dict[str, Any] = {}
        for pair in pairs:
            name, value = self._split(pair)
            if name not in first:
                first[name] = value
            elif not self._for_each_side:
                raise click.BadParameter(f"'{name}' is given twice")
            elif name not in second:
                second[name] = value
            else:
                raise click.BadParameter(f"'{name}' is given three times")
        return [first, first | second] if self._for_each_side else first

    def _split(self, pair: str) -> tuple[str, Any]:
        try:
            if self._parse is None:
                name, text = pair.split("=", 1)
                return name, text
            # A value that is parsed holds no '=', so any others belong to the name.
            name, text = pair.rsplit("=", 1)
            return name, self._parse(text)
        except ValueError:
            raise click.BadParameter(f"'{pair}' is not of the form {self.metavar}") from None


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
            yield from _paths_in(context.params[str(parameter.name)])


def _paths_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value.values()
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths_in(item)
