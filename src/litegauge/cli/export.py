from typing import Any

import click

import litegauge
from litegauge.cli import fit, options
from litegauge.cli.output import presented


@click.command("export")
@options.model
@click.option(
    "-o", "--output", type=options.FILE, metavar="DIR", required=True, help="The folder to fill."
)
@click.option(
    "--target", metavar="T", help=f"Size the arena for {fit.TARGETS} (default: the largest)."
)
@click.option("--name", metavar="NAME", help="Starts each identifier (default: the file's name).")
@click.option("--force", is_flag=True, help="Export a blocked model, for kernels of your own.")
@fit.timeout
@options.generated
@options.given
@presented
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
