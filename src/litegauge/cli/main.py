"""Find the command, and turn every way that it can end into a message and an exit code."""

import gc
import importlib
import io
import os
import signal
import sys

import click

from litegauge._version import __version__
from litegauge.cli.upstream import TOOLS
from litegauge.errors import LitegaugeError

# But for upstream's tools, each name is a module of this package that has a `command`.
_GROUPS = {
    "Commands": (
        "inspect",
        "bench",
        "profile",
        "compare",
        "inputs",
        "run",
        "diff",
        "diff-tensors",
        "kernels",
        "fit",
        "shrink",
        "export",
        "report",
    ),
    "In place of upstream's tools": (*TOOLS, "c-api"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _GROUPS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in TOOLS:
            return TOOLS[cmd_name]
        module = importlib.import_module(f"litegauge.cli.{cmd_name.replace('-', '_')}")
        found: click.Command = module.command
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not args[0].startswith("-") and not ctx.resilient_parsing:
            from litegauge.errors import UsageError, choices

            raise UsageError(f"there is no command '{args[0]}'", choices(args[0], known))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _GROUPS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl([(n, c.get_short_help_str(70)) for n, c in commands if c], 20)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="litegauge %(version)s")
def cli() -> None:
    """How fast is a .tflite model, is it right, and will it fit?

    MODEL is a flatbuffer, a C array (.c, .cc, .cpp, .h), or one of sample:dscnn,
    sample:mobilenet and their -float twins.

    \b
    Example:
      litegauge bench sample:dscnn

    Exit codes: 0 done, 1 a check failed, 2 bad usage or an unusable file, 3 the runtime failed.
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, and return its exit code."""
    try:
        return int(cli.main(arguments, "litegauge", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"See '{context.command_path} --help'." if context else ""
        return _complain(error.format_message(), hint, 2)
    except LitegaugeError as error:
        return _complain(error.message, error.hint, error.exit_code)
    except MemoryError:
        return _complain("out of memory", "Use fewer cases or smaller inputs.", 3)
    except (click.Abort, KeyboardInterrupt):
        return 128 + signal.SIGINT
    except OSError as error:
        return _complain(str(error), "", 2)


def _complain(message: str, hint: str, code: int) -> int:
    from litegauge.cli.output import say

    say("error", message, hint)
    return code


def main() -> None:
    # Starting numpy's BLAS threads costs time, and they would spin beside the worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that no worker and no partial file is left.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Most objects here are modules and graphs that live to the end: collecting them only delays.
    gc.set_threshold(200_000)
    code = run()
    gc.freeze()
    sys.exit(code)
