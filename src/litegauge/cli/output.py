"""What every command does with its result: print it, save it, and exit with its code."""

import contextlib
import functools
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from litegauge.backends import MICRO
from litegauge.cli import options
from litegauge.cli.messages import print_error, print_warning
from litegauge.cli.parameters import FILE, named_files
from litegauge.errors import UsageError

if TYPE_CHECKING:
    from litegauge.results.records import Result

_OUTPUT_FLAGS = options.combined(
    click.option("--details", is_flag=True, help="Also show long breakdowns, and every row."),
    click.option("--top", type=int, metavar="N", help="Show N rows of each long table."),
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON only."),
    click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request."),
    click.option("--save", type=FILE, metavar="FILE", help="Also save it as JSON."),
    click.option("--csv", type=FILE, metavar="FILE", help="Also save its main table as CSV."),
    click.option("--verbose", is_flag=True, help="Show the runtime's own log."),
)


def prints_result(function: Callable[..., "Result"]) -> Callable[..., int]:
    """Make a function that returns a result into a command that prints it.

    The command gains the flags above, and returns the result's exit code.
    """

    @functools.wraps(function)
    def command(
        *,
        details: bool,
        top: int | None,
        as_json: bool,
        markdown: bool,
        save: str | None,
        csv: str | None,
        verbose: bool,
        **keywords: Any,
    ) -> int:
        from litegauge.cli.activity import showing_activity

        if top is not None and top < 1:
            raise UsageError(f"--top must be at least 1, not {top}")
        with (
            _reserving("save", save),
            _reserving("csv", csv),
            showing_activity(verbose=verbose),
            _early_worker(keywords),
        ):
            result = function(**keywords)
        # Saving comes first, as printing can block or fail. If it fails, the result is still shown.
        try:
            _save(result, save)
            if csv is not None:
                result._table().write_csv(csv)
        finally:
            if as_json:  # Even with --markdown: programs depend on that.
                _print_json(result)
            else:
                _print_view(result, markdown=markdown, details=details, top=top)
            _print_warnings_and_failures(result)
        return result.exit_code

    return _OUTPUT_FLAGS(command)


def _reserving(name: str, path: str | None) -> contextlib.AbstractContextManager[None]:
    """Refuse an output flag's path if it cannot be written, and keep the command from it."""
    if path is None:
        return contextlib.nullcontext()
    from litegauge import files

    files.check_writable(path, *named_files(click.get_current_context(), except_for=name))
    return files.protecting(path)


def _early_worker(keywords: Mapping[str, Any]) -> contextlib.AbstractContextManager[None]:
    """Start a worker while the library is imported, if the command will need one in this Python."""
    from litegauge.session.python_worker.process import head_start

    if keywords.get("no_run") is False:  # Only fit has this, and it begins with TFLite Micro.
        return head_start(expects_litert=False)
    if "backend" not in keywords or keywords.get("python") or keywords.get("host"):
        return contextlib.nullcontext()
    if keywords.get("port") and "base" not in keywords:  # A base runs here, whatever the port.
        return contextlib.nullcontext()
    backend = keywords["backend"]
    backends = backend if isinstance(backend, list | tuple) else [backend]
    return head_start(expects_litert=MICRO.name not in backends)


def _print_json(result: "Result") -> None:
    from litegauge.results import json_file

    sys.stdout.flush()
    sys.stdout.buffer.write(json_file.to_json(result))
    sys.stdout.buffer.flush()


def _print_view(result: "Result", *, markdown: bool, details: bool, top: int | None) -> None:
    from litegauge.render.views import brief_view

    blocks = brief_view(result, details=details, top=top)
    if markdown:
        from litegauge.render.markdown import text

        # It is a document, so it is UTF-8 even where the code page is another.
        click.echo(text(blocks).encode(errors="replace"), nl=False)
    else:
        from litegauge.render import terminal

        terminal.show(blocks, sys.stdout)


def _save(result: "Result", path: str | None) -> None:
    if path is not None:
        from litegauge.results import json_file

        json_file.save(result, path)


def _print_warnings_and_failures(result: "Result") -> None:
    for warning in result.warnings:
        print_warning(warning.message)
    # bench goes on after a model fails, and lists it in its result.
    for failure in getattr(result, "failures", ()):
        message = failure.error
        if not message.startswith(failure.model):
            message = f"{failure.model}: {message}"
        print_error(message, failure.hint)
