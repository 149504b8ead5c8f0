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
@options.target("Plan only for {targets}.")
@options.timeout
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Store a tighter memory plan in a model, for a smaller arena.

    The outputs are compared on TFLite Micro, and must be the same to the bit. With nothing to
    gain, FILE is a copy. Exits with 1, and writes nothing, if the model is blocked or they differ.

    \b
    Examples:
      litegauge shrink model.tflite -o small.tflite
      litegauge shrink model.tflite -o small.tflite --target cortex-m55-cmsis
    """
    return litegauge.shrink(model, **keywords)
