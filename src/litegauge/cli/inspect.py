from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import presented


@click.command("inspect")
@options.model
@options.signature
@presented
def command(**keywords: Any) -> Any:
    """Show a model's inputs, outputs, ops and defects.

    \b
    Examples:
      litegauge inspect model.tflite
      litegauge inspect model_data.cc --json
    """
    return litegauge.inspect(**keywords)
