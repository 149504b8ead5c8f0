"""The command line of `litegauge diff-tensors`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("diff-tensors")
@click.argument("base", type=FILE)
@click.argument("test", type=FILE)
@options.tolerances
@prints_result
def command(base: str, test: str, **keywords: Any) -> Any:
    """Compare two tensor files, with no model.

    By default 8-bit and 16-bit integers may differ by 1, and floats by 0.01% of the largest.

    \b
    Examples:
      litegauge diff-tensors host.npz board.txt
      litegauge diff-tensors a.npy b.csv --atol 1e-3
    """
    return litegauge.diff_tensors(base, test, **keywords)
