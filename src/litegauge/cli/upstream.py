"""The commands that stand in for upstream's tools. Their arguments go untouched to `compat`."""

import importlib
from typing import Any

import click

from litegauge.errors import UsageError

_ARGUMENTS = "litegauge.arguments"  # The key under which click's context keeps them.


class Tool(click.Command):
    """One of upstream's tools. `-h` or `--help` alone shows its help; all else is in its syntax.

    Args:
        name: The command's name, which is upstream's.
        module: Its module in `compat`, which has `main(arguments)` and may have `FLAGS`.
        help: The text for --help.
        usage: What follows the name in the usage line.
    """

    def __init__(self, name: str, module: str, help: str, usage: str = "--FLAG=VALUE...") -> None:
        super().__init__(name, help=help, options_metavar=usage)
        self.module = f"litegauge.compat.{module}"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = args
        wants_help = args in (["-h"], ["--help"])
        return super().parse_args(ctx, ["--help"] if wants_help else [])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = getattr(importlib.import_module(self.module), "FLAGS", ())
        if flags:
            with formatter.section("Flags, with their defaults"):
                formatter.write_dl([(flag.example, flag.summary) for flag in flags])

    def invoke(self, ctx: click.Context) -> Any:
        arguments = ctx.meta[_ARGUMENTS]
        # Upstream only warns of an unknown flag, and this machine would pass for the board.
        if any(argument.partition("=")[0] == "--port" for argument in arguments):
            hint = "Give --port to bench, profile, run or diff."
            raise UsageError(f"{self.name} runs on this machine, and has no --port", hint)
        return importlib.import_module(self.module).main(arguments)


_TOOLS = (
    Tool(
        "benchmark_model",
        "benchmark_model.main",
        """Time a model with upstream's flags and log lines.

        \b
        Example:
          litegauge benchmark_model --graph=model.tflite --num_threads=2
        """,
    ),
    Tool(
        "benchmark_model_performance_options",
        "benchmark_model.performance_options",
        """Rank thread counts, with and without XNNPACK.

        \b
        Example:
          litegauge benchmark_model_performance_options --graph=model.tflite
        """,
    ),
    Tool(
        "tflm_benchmark",
        "tflm_benchmark",
        """TFLite Micro's checksums, ticks and arena tables.

        As upstream does, it prints to standard error. --csv turns the two tables into CSV.

        \b
        Example:
          litegauge tflm_benchmark model.tflite --csv
        """,
        usage="MODEL [--csv]",
    ),
    Tool(
        "kernel_runner",
        "kernel_test.kernel_runner",
        """Run a model once, and dump its inputs and outputs.

        \b
        Example:
          litegauge kernel_runner --tflite_model=model.tflite \\
            --kernel_type=REFERENCE --dump_output_to_file=base.txt
        """,
    ),
    Tool(
        "generate_diff_report",
        "kernel_test.diff_report",
        """Compare two of kernel_runner's output files.

        \b
        Example:
          litegauge generate_diff_report --base=a.txt --test=b.txt --output=r.txt
        """,
    ),
    Tool(
        "inference_diff",
        "inference_diff",
        """Compare a delegate's outputs with the default's.

        \b
        Example:
          litegauge inference_diff --model_file=model.tflite --use_xnnpack=false
        """,
    ),
)
TOOLS = {str(tool.name): tool for tool in _TOOLS}
