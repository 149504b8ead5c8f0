"""The command line of `litegauge report`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("report")
@click.argument("models", metavar="MODEL|RESULT...", nargs=-1, required=True, type=FILE)
@click.option("-o", "--output", type=FILE, metavar="FILE", required=True, help="The page to write.")
@options.board("Judge this board.")
@options.target("Judge only {targets}.")
@options.clock()
@options.build()
@click.option("--max-arena", metavar="64KiB", help="The arena that the board can spare.")
@click.option("--max-flash", metavar="1MiB", help="The flash for the model and its code.")
@click.option("--max-latency", metavar="100ms", help="The time that one inference may take there.")
@options.runtime(repeatable=["backend"], default_backends="xnnpack, builtin and micro")
@options.inputs
@prints_result
def command(models: tuple[str, ...], **keywords: Any) -> Any:
    """Write one HTML page on speed, correctness and fit.

    It runs inspect, bench, profile, diff and fit, or shows results that --save wrote. It is not
    a gate: once the page is written, it exits with 0.

    \b
    Examples:
      litegauge report model.tflite --board nano33ble -o report.html
      litegauge report bench.json diff.json -o report.html
    """
    return litegauge.report(list(models), **keywords)
