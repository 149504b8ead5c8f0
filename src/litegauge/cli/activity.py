"""Show on standard error what a running command is doing: its progress, or the runtime's log.

The library prints nothing. It reports both as log records, which the handlers here draw.
"""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import click

from litegauge.render.blocks import printable

_FIRST_DRAW_SECONDS = 0.3  # Quick work needs no progress bar.
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 20
_DEFAULT_COLUMNS = 80
_ERASE_TO_LINE_END = "\x1b[K"


def showing_activity(*, verbose: bool) -> AbstractContextManager[None]:
    """Show the runtime's log if `verbose`, and otherwise a progress bar if there is a terminal."""
    if verbose:
        return _handling("litegauge.runtime", _RuntimeLog())
    if sys.stderr.isatty():
        return _progress_bar()
    return nullcontext()


class _RuntimeLog(logging.Handler):
    """Prints each line that a runtime logs."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)


class _ProgressBar(logging.Handler):
    """Redraws one line of the terminal from the records of `litegauge.progress`."""

    def __init__(self) -> None:
        super().__init__()
        self._next_draw = time.monotonic() + _FIRST_DRAW_SECONDS

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + _REDRAW_SECONDS
        share = getattr(record, "share", 0.0)
        bar = "=" * round(_BAR_WIDTH * share)
        line = printable(f"[{bar:{_BAR_WIDTH}}] {share:4.0%} {record.getMessage()}")
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or _DEFAULT_COLUMNS
        _replace_line(line[: columns - 1])  # A line that wrapped could not be redrawn.


@contextmanager
def _progress_bar() -> Iterator[None]:
    try:
        with _handling("litegauge.progress", _ProgressBar()):
            yield
    finally:
        _replace_line("")


def _replace_line(text: str) -> None:
    click.echo(f"\r{text}{_ERASE_TO_LINE_END}", nl=False, err=True)


@contextmanager
def _handling(logger_name: str, handler: logging.Handler) -> Iterator[None]:
    logger = logging.getLogger(logger_name)
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
