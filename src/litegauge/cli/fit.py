"""The command line of `litegauge fit`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result


@click.command("fit")
@options.model
@options.target("Judge only {targets}.")
@click.option("--max-arena", metavar="64KiB", help="Exit with 1 if the arena must be larger.")
@click.option("--no-run", is_flag=True, help="Answer from the model alone, without running it.")
@options.timeout
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Find the blockers and the smallest arena on a microcontroller.

    Exits with 1 if the model is blocked or over budget on the target, or without --target, on any.

    \b
    Examples:
      litegauge fit model.tflite
      litegauge fit model.tflite --target cortex-m4-cmsis --max-arena 64KiB
    """
    return litegauge.fit(model, **keywords)
