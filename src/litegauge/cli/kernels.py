"""The command line of `litegauge kernels`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("kernels")
@click.option("--op", multiple=True, metavar="NAME", help="Only this op. Repeatable.")
@click.option("--type", multiple=True, metavar="TYPE", help="float32, int8 or int16. Repeatable.")
@click.option(
    "--cases", type=int, metavar="N", help="For each op and type (default: 20; board: 5)."
)
@click.option("--seed", type=int, metavar="N", help="Seed of the cases (default: 0).")
@options.base
@options.runtime(repeatable=["backend"], default_backends="all but compiled")
@options.tolerances
@click.option("--reproducer", type=FILE, metavar="DIR", help="Write each failure to a folder here.")
@prints_result
def command(**keywords: Any) -> Any:
    """Check kernels against each other on generated one-op models.

    Exits with 1 if a kernel disagrees with the base, fails or crashes. A case that a backend has
    no kernel for is not a failure.

    \b
    Examples:
      litegauge kernels
      litegauge kernels --backend micro --op conv_2d --type int8 --cases 500
      litegauge kernels --port /dev/ttyACM0 --type int8
      litegauge kernels --delegate ./libmine.so --reproducer failures
    """
    return litegauge.kernels(**keywords)
