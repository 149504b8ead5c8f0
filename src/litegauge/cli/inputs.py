"""The command line of `litegauge inputs`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result


@click.command("inputs")
@options.model
@options.tensor_output
@click.option("--cases", type=int, metavar="N", help="How many sets of inputs (default: 1).")
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Generate valid, repeatable inputs.

    Indices, divisors, shapes and the like get values that their ops accept.

    \b
    Examples:
      litegauge inputs model.tflite -o inputs.npz --cases 10
      litegauge inputs model.tflite -o inputs.csv --range 0=0,100 --seed 7
      litegauge inputs model.tflite -o board.bin --inputs real.npy --quantize
    """
    return litegauge.inputs(model, **keywords)
