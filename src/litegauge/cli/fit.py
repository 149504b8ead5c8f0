"""The command line of `litegauge fit`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result


@click.command("fit")
@options.model
@options.board("Judge this board; 'litegauge boards' lists them.")
@options.target("Judge only {targets}; or name a chip or a core.")
@options.clock()
@options.build()
@click.option("--max-arena", metavar="64KiB", help="Exit with 1 if the arena must be larger.")
@click.option("--max-flash", metavar="1MiB", help="Exit with 1 unless model and code fit in this.")
@click.option("--max-latency", metavar="100ms", help="Exit with 1 unless it is surely this fast.")
@options.external_variables
@click.option("--no-run", is_flag=True, help="Answer from the model alone, without running it.")
@click.option("--port", metavar="PORT", help="Also measure the arena on the board at this port.")
@options.baud
@options.timeout
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Find the blockers, RAM, flash and time on a microcontroller.

    A blocker is whatever stops the model on TFLite Micro, and the arena is the RAM that it needs.

    Exits with 1 if the model is blocked, or not known to be within a budget, on the board or the
    target; without either, on any of the three default targets. Flash and time are estimates.

    \b
    Examples:
      litegauge fit model.tflite --board nano33ble
      litegauge fit model.tflite --target cortex-m4-cmsis --max-arena 64KiB
      litegauge fit model.tflite --port /dev/ttyACM0
    """
    return litegauge.fit(model, **keywords)
