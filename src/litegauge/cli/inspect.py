"""The command line of `litegauge inspect`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import PairsOption, parse_shape
from litegauge.options.table import OPTIONS


@click.command("inspect")
@options.model
@options.signature
@click.option(
    "--shape",
    cls=PairsOption,
    parse=parse_shape,
    for_each_side=False,
    metavar=OPTIONS["shape"].metavar,
    help=OPTIONS["shape"].summary,
)
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Show a model's inputs, outputs, ops, metadata and defects.

    \b
    Examples:
      litegauge inspect model.tflite
      litegauge inspect model.tflite --shape image=1x96x96x3
      litegauge inspect model_data.cc --json
      litegauge inspect bundle.task:detector.tflite
    """
    return litegauge.inspect(model, **keywords)
