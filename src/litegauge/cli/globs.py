"""Let --inputs take all the files that a shell makes of `*.png`. click gives a flag one word.

So those words are joined before click sees them, and split again when it reads the value.
"""

import os
from collections.abc import Sequence
from typing import Any

import click

from litegauge.options.values import CaseFiles

_SEPARATOR = "\0"  # No argument can hold it.
_FLAGS = ("--inputs", "--input")
# What may stand for MODEL, beside a flatbuffer with any suffix.
_MODEL_SUFFIXES = (".tflite", ".c", ".cc", ".cpp", ".h", ".task", ".zip", ".json")


def with_files_joined(arguments: Sequence[str]) -> list[str]:
    """Join to the value of --inputs or --input the files that follow it, up to a flag or MODEL."""
    groups: list[list[str]] = []
    takes_files = False
    for previous, word in zip(["", *arguments], arguments, strict=False):
        if takes_files and _is_data(word, previous):
            groups[-1].append(word)
            continue
        groups.append([word])
        takes_files = previous in _FLAGS or word.startswith(tuple(f"{flag}=" for flag in _FLAGS))
    return [_SEPARATOR.join(group) for group in groups]


def _is_data(word: str, previous: str) -> bool:
    from pathlib import Path  # --help does without it.

    path = Path(word)
    if word.startswith("-"):
        return False
    if path.suffix.lower() in _MODEL_SUFFIXES:
        return path.suffix == Path(previous).suffix
    try:
        if not path.is_file():
            return os.path.lexists(word) or path.suffix == Path(previous).suffix != ""
        with path.open("rb") as file:
            return file.read(8)[4:] != b"TFL3"
    except OSError:
        return True  # The library says what is wrong with it.


def split_files(value: str) -> str | CaseFiles:
    """The files of a value that was joined. Any other value stays as it is."""
    return CaseFiles(value.split(_SEPARATOR)) if _SEPARATOR in value else value


class _Files(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return split_files(value)


FILES = _Files(readable=False)
