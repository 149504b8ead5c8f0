from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import presented

TARGETS = "cortex-m4, cortex-m4-cmsis or cortex-m55-cmsis"
timeout = click.option(
    "--timeout", metavar="SECONDS", help="Limit for one load or invoke (default: 60)."
)


@click.command("fit")
@options.model
@click.option("--target", metavar="T", help=f"Judge only {TARGETS}.")
@click.option("--max-arena", metavar="64KiB", help="Exit with 1 if the arena must be larger.")
@click.option("--no-run", is_flag=True, help="Answer from the model alone, without running it.")
@timeout
@presented
def command(model: str, **keywords: Any) -> Any:
    """Find the blockers and the smallest arena on a microcontroller.

    Exits with 1 if the model is blocked or over budget on the target, or without --target, on any.

    \b
    Examples:
      litegauge fit model.tflite
      litegauge fit model.tflite --target cortex-m4-cmsis --max-arena 64KiB
    """
    return litegauge.fit(model, **keywords)
