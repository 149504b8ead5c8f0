from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.fit import TARGETS
from litegauge.cli.output import presented


@click.command("report")
@click.argument("models", metavar="MODEL|RESULT...", nargs=-1, required=True, type=options.FILE)
@click.option(
    "-o", "--output", type=options.FILE, metavar="FILE", required=True, help="The page to write."
)
@click.option("--target", metavar="T", help=f"Judge only {TARGETS}.")
@click.option("--max-arena", metavar="64KiB", help="The arena that the board can spare.")
@options.target("backend", backend="default: xnnpack, builtin and micro")
@options.generated
@options.given
@presented
def command(models: tuple[str, ...], **keywords: Any) -> Any:
    """Write all three answers as one HTML page.

    It runs inspect, bench, profile, diff and fit, or shows results that --save wrote. It is not
    a gate: once the page is written, it exits with 0.

    \b
    Examples:
      litegauge report model.tflite -o report.html
      litegauge report bench.json diff.json -o report.html
    """
    return litegauge.report(list(models), **keywords)
