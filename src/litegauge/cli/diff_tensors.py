from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import presented


@click.command("diff-tensors")
# Under these names, --save knows them for inputs.
@click.argument("expected", type=options.FILE, metavar="BASE")
@click.argument("other", type=options.FILE, metavar="TEST")
@options.tolerances
@presented
def command(expected: str, other: str, **keywords: Any) -> Any:
    """Compare two tensor files, with no model.

    By default 8-bit and 16-bit integers may differ by 1, and floats by 0.01% of the largest.

    \b
    Examples:
      litegauge diff-tensors host.npz board.txt
      litegauge diff-tensors a.npy b.csv --atol 1e-3
    """
    return litegauge.diff_tensors(expected, other, **keywords)
