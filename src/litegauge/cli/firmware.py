"""The command line of `litegauge firmware`."""

from typing import Any

import click

import litegauge
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("firmware")
@click.argument("model", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, metavar="DIR", required=True, help="The folder to fill.")
@click.option("--ops", metavar="NAME,...", multiple=True, help="Link these ops (default: all).")
@click.option("--ram", metavar="SIZE", help="The RAM for a model and its arena, such as 96KiB.")
@click.option("--force", is_flag=True, help="Replace files that you have edited.")
@prints_result
def command(model: str | None, ops: tuple[str, ...], **keywords: Any) -> Any:
    """Write a runner to flash once, so that --port runs models on a board.

    The folder is an Arduino sketch, and its sources fit any project that builds TFLite Micro.
    Models are sent into the board's RAM. For one that is too large for that, give MODEL: it is
    linked into flash, with only its own ops and those of --ops.

    \b
    Examples:
      litegauge firmware -o runner
      litegauge firmware -o runner --ops CONV_2D,RESHAPE,SOFTMAX --ram 96KiB
      litegauge firmware model.tflite -o runner
    """
    return litegauge.firmware(model, ops=ops or None, **keywords)
