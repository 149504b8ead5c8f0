"""The command line of `litegauge profile`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE

_SORTS = click.Choice(("index", "time", "macs", "bytes"), case_sensitive=False)


@click.command("profile")
@options.model
@click.option("--sort", type=_SORTS, help="Order of the rows (default: index).")
@click.option("--trace", type=FILE, metavar="FILE", help="Write a trace for Perfetto.")
@click.option("--runs", type=int, metavar="N", help="Time each op exactly N times.")
@click.option("--min-time", metavar="SECONDS", help="Time at least this long (default: 1).")
@click.option("--device-log", type=FILE, metavar="FILE", help="Read a board's profile.")
@click.option("--tick-rate", type=float, metavar="HZ", help="Ticks a second in that log.")
@options.board("Run nothing, and estimate for this board.")
@options.target("Run nothing, and estimate for a Cortex-M target.")
@options.clock()
@options.build()
@options.runtime()
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Show the time of each op.

    The 20 slowest ops are listed. --top N lists the N slowest, from the slowest down.

    \b
    Examples:
      litegauge profile model.tflite --top 5 --trace trace.json
      litegauge profile model.tflite --backend micro --csv ops.csv
      litegauge profile model.tflite --board nano33ble
      litegauge profile model.tflite --device-log serial.txt --tick-rate 64e6
    """
    # The result records --top, as it also sets the order of the rows.
    top = click.get_current_context().params["top"]
    return litegauge.profile(model, top=top, **keywords)
