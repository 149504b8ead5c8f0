"""Find the command, and turn every way that it can end into a message and an exit code."""

import gc
import importlib
import os
import signal

import click

from litegauge._version import __version__
from litegauge.cli.messages import print_error
from litegauge.cli.process import (
    SIGNAL_EXIT_BASE,
    exit_quickly,
    prepare_streams,
    unwinding_on_signals,
)
from litegauge.cli.upstream import TOOLS
from litegauge.errors import LitegaugeError, RunError, UsageError, choices

_SUMMARY_WIDTH = 70
_NAME_COLUMN_WIDTH = 20
_GC_THRESHOLD = 200_000

# Each command is a module of this package that has a `command`. The first sentence of its help is
# repeated here, so that --help need not import them all.
_SUMMARIES = {
    "inspect": "Show a model's inputs, outputs, ops, metadata and defects.",
    "bench": "Measure latency, startup and memory.",
    "profile": "Show the time of each op.",
    "compare": "Find out whether B is really faster or slower than A.",
    "inputs": "Generate valid, repeatable inputs.",
    "run": "Run a model on generated or given inputs.",
    "evaluate": "Measure accuracy on labelled data, and what quantization cost.",
    "diff": "Find the first op at which backends, models or a device disagree.",
    "diff-tensors": "Compare two tensor files, with no model.",
    "kernels": "Check kernels against each other on generated one-op models.",
    "fit": "Find the blockers, RAM, flash and time on a microcontroller.",
    "boards": "List the boards that --board can name.",
    "shrink": "Make a model's arena smaller, with the very same outputs.",
    "export": "Write the C array, arena size, op resolver and self-test for firmware.",
    "firmware": "Write a runner to flash once, so that --port runs models on a board.",
    "check": "Check a folder of models against budgets and a baseline.",
    "report": "Write one HTML page on speed, correctness and fit.",
}
# The commands under each heading of --help.
_SECTIONS = {"Commands": tuple(_SUMMARIES), "In place of upstream's tools": (*TOOLS, "c-api")}


def _load_command(name: str) -> click.Command:
    if name in TOOLS:
        return TOOLS[name]
    module = importlib.import_module(f"litegauge.cli.{name.replace('-', '_')}")
    command: click.Command = module.command
    return command


def _summary(name: str) -> str:
    return _SUMMARIES.get(name) or _load_command(name).get_short_help_str(_SUMMARY_WIDTH)


class _LazyCommands(click.Group):
    """Imports a command's module only when it is needed, and lists the commands in sections."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load_command(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # --help does without these.
        from litegauge.cli.globs import with_files_joined
        from litegauge.cli.parameters import refusing_repeats

        name = args[0]
        known = self.list_commands(ctx)
        is_completing = ctx.resilient_parsing
        if name not in known and not name.startswith("-") and not is_completing:
            raise UsageError(f"there is no command '{name}'", choices(name, known))
        found_name, command, other_args = super().resolve_command(ctx, args)
        if name not in TOOLS:
            other_args = with_files_joined(other_args)
        return found_name, refusing_repeats(command) if command else None, other_args

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            rows = [(name, _summary(name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows, _NAME_COLUMN_WIDTH)


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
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
        return UsageError.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"See '{context.command_path} --help'." if context else ""
        print_error(error.format_message(), hint)
        return UsageError.exit_code
    except LitegaugeError as error:
        print_error(error.message, error.hint)
        return error.exit_code
    except MemoryError:
        print_error("out of memory", "Use fewer cases or smaller inputs.")
        return RunError.exit_code
    except (click.Abort, KeyboardInterrupt):
        return SIGNAL_EXIT_BASE + signal.SIGINT
    except OSError as error:
        print_error(str(error))
        return UsageError.exit_code


def main() -> None:
    """The program `litegauge`: set up this process, run its command line, and exit."""
    # Starting numpy's BLAS threads costs time, and they would spin beside the worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    # Most objects here are modules and graphs that live to the end: collecting them only delays.
    gc.set_threshold(_GC_THRESHOLD)
    with unwinding_on_signals():
        exit_code = run()
    exit_quickly(exit_code)
