"""The command line with which `diff` looks for the layer that changed the answers."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from litegauge.options.table import INPUT_OPTIONS, RUNTIME_OPTIONS, flag_of
from litegauge.session.config import RuntimeConfig


class _NotTextError(Exception):
    """A value that only Python can give, such as an array or a function."""


def diff_command(
    models: Sequence[object],
    configs: Sequence[RuntimeConfig],
    options: Mapping[str, Any],
    stateful: bool,
) -> str | None:
    """Write the command, or return None if a model or an input cannot be typed."""
    a, b = configs
    if len(models) == 1 and a.port:  # A board cannot be diff's base.
        if b.port:
            return None
        a, b = b, a
    try:
        words = ["litegauge", "diff", *map(_text, models)]
        if not a.port and (len(models) == 1 or a.backend != b.backend):
            words += ["--base", a.backend]
        words += ["--backend", b.backend]
        for option in RUNTIME_OPTIONS:
            value = getattr(b, option.name)
            if option.name != "backend" and value != option.default:
                words += _flags(option.name, value)
        for option in INPUT_OPTIONS:
            words += _flags(option.name, options.get(option.name))
    except _NotTextError:
        return None
    return shlex.join([*words, *_flags("stateful", stateful)])


def _flags(name: str, value: Any) -> Iterator[str]:
    flag = flag_of(name)
    if value is True:
        yield flag
    elif isinstance(value, Mapping) and name != "inputs":
        for key, each in value.items():
            for text in _texts(name, each):
                yield from (flag, f"{key}={text}")
    elif value is not None and value is not False:
        for text in _texts(name, value):
            yield from (flag, text)


def _texts(name: str, value: Any) -> list[str]:
    """A flag is repeated for several files. Several numbers are one value."""
    if not isinstance(value, list | tuple):
        return [_text(value)]
    if name in ("inputs", "input"):
        if not all(isinstance(each, str | os.PathLike) for each in value):
            raise _NotTextError
        return list(map(_text, value))
    return [",".join(map(_text, value))]


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | int | float | np.number):
        return str(value)
    raise _NotTextError
