"""The command line of `litegauge inspect`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result


@click.command("inspect")
@options.model
@options.signature
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Show a model's inputs, outputs, ops and defects.

    \b
    Examples:
      litegauge inspect model.tflite
      litegauge inspect model_data.cc --json
    """
    return litegauge.inspect(model, **keywords)
