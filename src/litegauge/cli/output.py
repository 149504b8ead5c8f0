"""What every command does with its result: JSON or a view, warnings, progress, the exit code."""

import contextlib
import functools
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from litegauge.cli import options

if TYPE_CHECKING:
    from logging import LogRecord

    from litegauge.results.records import Result

_COLOURS = {"error": "red", "warning": "yellow"}
# The options that name files which --save must never replace.
_FILES = (
    "model",
    "models",
    "other",
    "inputs",
    "input",
    "expected",
    "output",
    "device_log",
    "csv",
    "trace",
)


def say(level: str, message: str, hint: str = "") -> None:
    """Print an error or a warning, with the next step under it."""
    from litegauge.render.blocks import printable

    label = click.style(f"{level}:", fg=_COLOURS[level], bold=True)
    click.echo(f"{label} {printable(message)}", err=True)
    for line in hint.split("\n") if hint else ():
        click.echo(" " * (len(level) + 2) + printable(line), err=True)


def presented(function: Callable[..., Any]) -> Callable[..., int]:
    """Add --json, --save and --verbose to a command that returns a result, and present it.

    To show it in its own way, a command returns the result with a function that prints it.
    """

    @functools.wraps(function)
    def command(*, as_json: bool, save: str | None, verbose: bool, **keywords: Any) -> int:
        if save is not None:
            from litegauge.files import check_writable

            check_writable(save, *_paths(keywords))
        with _logging(verbose), _head_start(keywords):
            outcome = function(**keywords)
        result, printer = outcome if isinstance(outcome, tuple) else (outcome, show)
        _present(result, printer, as_json, save)
        return int(result.exit_code)

    return options.group(
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON only."),
        click.option("--save", type=options.FILE, metavar="FILE", help="Also save it as JSON."),
        click.option("--verbose", is_flag=True, help="Show the runtime's own log."),
    )(command)


def show(result: "Result", **choices: object) -> None:
    from litegauge.render import terminal
    from litegauge.render.views import view

    terminal.show(view(result, **choices), sys.stdout)


def _head_start(keywords: dict[str, Any]) -> contextlib.AbstractContextManager[None]:
    if "backend" not in keywords or keywords.get("python") or keywords.get("host"):
        return contextlib.nullcontext()
    from litegauge.session.python_worker.process import head_start

    return head_start()


def _paths(keywords: dict[str, Any]) -> Iterator[object]:
    for name in _FILES:
        value = keywords.get(name)
        value = list(value.values()) if isinstance(value, dict) else value
        yield from value if isinstance(value, list | tuple) else [value]


def _present(
    result: "Result", printer: Callable[["Result"], None], as_json: bool, save: str | None
) -> None:
    from litegauge.results import json_file

    try:
        if as_json:
            sys.stdout.flush()
            sys.stdout.buffer.write(json_file.to_json(result))
            sys.stdout.buffer.flush()
        else:
            printer(result)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The file and the exit code still count.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for warning in result.warnings:
        say("warning", warning.message)
    for failure in getattr(result, "failures", ()):
        named = failure.error.startswith(failure.model)
        say("error", failure.error if named else f"{failure.model}: {failure.error}", failure.hint)
    if save is not None:
        json_file.save(result, save)


@contextlib.contextmanager
def _logging(verbose: bool) -> Iterator[None]:
    """Show the runtime's log if asked to; otherwise, on a terminal, a line of progress."""
    import logging

    from litegauge.render.blocks import printable

    next_draw = time.monotonic() + 0.3  # Quick work needs no progress.

    class Handler(logging.Handler):
        def emit(self, record: "LogRecord") -> None:
            nonlocal next_draw
            if verbose:
                click.echo(printable(record.getMessage()), err=True)
            elif time.monotonic() >= next_draw:
                next_draw = time.monotonic() + 0.1
                share = getattr(record, "share", 0.0)
                line = f"[{'=' * round(20 * share):20}] {share:4.0%} {record.getMessage()}"
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                click.echo(f"\r{printable(line)[: width - 1]}\x1b[K", nl=False, err=True)

    if not verbose and not sys.stderr.isatty():
        yield
        return
    logger = logging.getLogger("litegauge.runtime" if verbose else "litegauge.progress")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := Handler())
    try:
        yield
    finally:
        logger.removeHandler(handler)
        if not verbose:
            click.echo("\r\x1b[K", nl=False, err=True)
