"""The command line of `litegauge diff`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("diff")
@options.model
@click.argument("other", type=FILE, required=False)
@options.base
@click.option(
    "--expected", type=FILE, metavar="FILE", help="Check the tensors that a device printed."
)
@click.option(
    "--cases", type=int, metavar="N", help="Sets of inputs (default: up to 20, or all given)."
)
@options.stateful
@options.tolerances
@click.option(
    "--reproducer",
    type=FILE,
    metavar="DIR",
    help="Write the first bad op as a model, a pytest file and C arrays.",
)
@options.runtime(repeatable=["backend"], default_backends="all but compiled")
@options.inputs
@prints_result
def command(model: str, other: str | None, **keywords: Any) -> Any:
    """Find the first op at which backends, models or a device disagree.

    Each op gets the same inputs on both sides, so rounding that adds up is not taken for a fault.
    The verdict is identical, only rounding, or mismatch. A mismatch exits with 1.

    \b
    Examples:
      litegauge diff model.tflite
      litegauge diff model.tflite --backend micro --reproducer bug
      litegauge diff model.tflite --port /dev/ttyACM0
      litegauge diff float.tflite int8.tflite --inputs real.npy
      litegauge diff model.tflite --inputs in.npz --expected board.txt
    """
    return litegauge.diff(model, other, **keywords)
