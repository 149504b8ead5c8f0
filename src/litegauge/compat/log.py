"""Upstream's log lines: INFO and WARN on standard output, ERROR on standard error."""

import re
from collections.abc import Iterable

import click

from litegauge.errors import LitegaugeError
from litegauge.options.table import OPTIONS, flag_of
from litegauge.render.blocks import printable
from litegauge.results.records import Notice

# The flags of litegauge's own commands, which upstream's tools lack. With an equals sign, a flag
# is in upstream's syntax: --verbose=true.
_OWN_FLAGS = [flag_of(name) for name in (*OPTIONS, "cases", "verbose")]
_OWN_FLAG = re.compile(rf"({'|'.join(_OWN_FLAGS)})\b(?!=)")
_SENTENCE_BREAK = re.compile(r"(?<=\.)\s+")


def plain(text: str = "", *, stderr: bool = False) -> None:
    """Print a line without a prefix. Control characters other than tabs are spelt out."""
    cells = [printable(cell) for cell in text.split("\t")]
    click.echo("\t".join(cells), err=stderr)


def info(text: str) -> None:
    """Print an INFO line."""
    plain(f"INFO: {text}")


def warn(text: str, *, stderr: bool = False) -> None:
    """Print a WARN line."""
    plain(f"WARN: {text}", stderr=stderr)


def error(text: str) -> None:
    """Print an ERROR line."""
    plain(f"ERROR: {text}", stderr=True)


def warnings(notices: Iterable[Notice], *, stderr: bool = False) -> None:
    """Print each of the library's warnings as a WARN line."""
    for notice in notices:
        message = notice.message
        if notice.code == "dynamic-shape":  # It ends with advice to use --shape.
            message = _without_own_flags(message)
        warn(message, stderr=stderr)


def failure(cause: LitegaugeError) -> None:
    """Print an error's message, and as much of its hint as a user of these tools can follow."""
    error(cause.message)
    hint = _without_own_flags(cause.hint)
    if hint:
        error(hint)


def _without_own_flags(advice: str) -> str:
    """Drop the sentences that name a flag of litegauge's own commands.

    An error's kind cannot decide this. A UsageError has none, and errors of one kind come with
    usable and unusable hints alike.
    """
    sentences = _SENTENCE_BREAK.split(advice)
    return " ".join(sentence for sentence in sentences if not _OWN_FLAG.search(sentence))
