"""Upstream's log lines: INFO and WARN on standard output, ERROR on standard error."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from litegauge.errors import LitegaugeError
from litegauge.model.entry import Entry
from litegauge.model.graph import placeholder_shape
from litegauge.options.table import OPTIONS, flag_of
from litegauge.render.blocks import printable
from litegauge.results.records import Notice
from litegauge.tensors.input_shapes import open_shape
from litegauge.units import dims

# The flags of litegauge's own commands, which upstream's tools lack. With an equals sign, a flag
# is in upstream's syntax: --verbose=true.
_OWN_FLAGS = [flag_of(name) for name in (*OPTIONS, "cases", "verbose")]
_OWN_FLAG = re.compile(rf"({'|'.join(_OWN_FLAGS)})\b(?!=)")
_SENTENCE_BREAK = re.compile(r"(?<=\.)\s+")


def plain(text: str = "", *, stderr: bool = False) -> None:
    """Print a line without a prefix. Control characters other than tabs are spelt out."""
    cells = [printable(cell) for cell in text.split("\t")]
    try:
        click.echo("\t".join(cells), err=stderr)
    except BrokenPipeError:
        # The C API has no command line around it to forgive a reader that has left.
        stream = sys.stderr if stderr else sys.stdout
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


def relay(line: str, *, stderr: bool) -> None:
    """Print a line of the runtime's or a delegate's, as it would appear in upstream's process."""
    with suppress(OSError):
        plain(line, stderr=stderr)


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
        warn(notice.message, stderr=stderr)


def placeholder_shapes(entry: Entry, advice: str, *, stderr: bool = False) -> None:
    """Warn of each input whose stored shape is only a placeholder, and add the tool's `advice`.

    An open batch size alone earns no warning: most models have one, and a batch of 1 is usual.
    """
    for port in entry.inputs:
        pattern = open_shape(port)
        without_batch = pattern[1:] if len(pattern) > 1 else pattern
        if -1 in without_batch:
            shape = placeholder_shape(port.tensor)
            shapes = f"has the dynamic shape {dims(pattern)} and runs as {dims(shape)}"
            warn(f"Input '{port.tensor.name}' {shapes}. {advice}", stderr=stderr)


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
