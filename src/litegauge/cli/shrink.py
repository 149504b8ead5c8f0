"""The command line of `litegauge shrink`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("shrink")
@options.model
@click.option(
    "-o", "--output", type=FILE, metavar="FILE", required=True, help="The model to write."
)
@click.option("--tile", is_flag=True, help="Also compute the largest layers piece by piece.")
@options.target("Shrink only for {targets}.")
@options.board("Shrink for a board's target, until the arena fits its RAM.")
@options.build()
@click.option("--max-arena", metavar="64KiB", help="Write the fastest version that fits in this.")
@click.option(
    "--max-slowdown", metavar="25%", help="The most that tiling may add to the time (default: 25%)."
)
@options.external_variables
@options.timeout
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Make a model's arena smaller, with the very same outputs.

    It stores a tighter memory plan. With --tile, it also trades some time for memory. With nothing
    to gain, FILE is a copy. Exits with 1, and writes nothing, if the model is blocked, stays over
    the budget, or computes anything else than before.

    \b
    Examples:
      litegauge shrink model.tflite -o small.tflite
      litegauge shrink model.tflite -o tiled.tflite --tile --target cortex-m4
      litegauge shrink model.tflite -o small.tflite --tile --max-arena 64KiB
    """
    return litegauge.shrink(model, **keywords)
