"""The command line of `litegauge boards`."""

from typing import Any

import click

import litegauge
from litegauge.cli.output import prints_result


@click.command("boards")
@click.argument("name", required=False)
@prints_result
def command(name: str | None) -> Any:
    """List the boards that --board can name.

    NAME narrows the list to a chip, a core or a part of a name. A single board is shown in full,
    with the sources of its figures.

    \b
    Examples:
      litegauge boards
      litegauge boards esp32s3
      litegauge boards nano33ble
    """
    return litegauge.boards(name)
