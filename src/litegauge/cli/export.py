"""The command line of `litegauge export`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("export")
@options.model
@click.option("-o", "--output", type=FILE, metavar="DIR", required=True, help="The folder to fill.")
@options.target("Size the arena for {targets} (default: the largest).")
@options.board("Size the arena for this board.")
@options.external_variables
@click.option("--name", metavar="NAME", help="Starts each identifier (default: the file's name).")
@click.option("--force", is_flag=True, help="Export a blocked model, for kernels of your own.")
@options.timeout
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Write the C array, arena size, op resolver and self-test for firmware.

    The input options choose the self-test's input. Exits with 1, and writes nothing, if the model
    is blocked.

    \b
    Examples:
      litegauge export model.tflite -o firmware --target cortex-m4-cmsis
      litegauge export model.tflite -o firmware --name wake --inputs clip.npy
    """
    return litegauge.export(model, **keywords)
