"""The command line of `litegauge check`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
@click.option("--baseline", type=FILE, metavar="PATH", help="Earlier models, or a saved check.")
@click.option("--accept", multiple=True, metavar="PATTERN", help="Let these change their outputs.")
@click.option("--config", type=FILE, metavar="FILE", help="A TOML file of options, by pattern.")
@click.option("--junit", type=FILE, metavar="FILE", help="Also write JUnit XML, for a CI server.")
@options.board("Judge this board; 'litegauge boards' lists them.")
@options.target("Judge {targets}.")
@options.clock()
@options.build()
@options.external_variables
@click.option("--max-arena", metavar="64KiB", help="The budget for the arena.")
@click.option("--max-flash", metavar="1MiB", help="The budget for model and code.")
@click.option("--max-latency", metavar="100ms", help="The budget for the board's estimated time.")
@click.option("--max-median", metavar="5ms", help="The budget for the measured time.")
@click.option("--min-accuracy", metavar="90%", help="The least accuracy.")
@click.option(
    "--max-size-growth", metavar="5%|2KiB", help="How far the size may exceed the baseline's."
)
@click.option("--max-arena-growth", metavar="5%|2KiB", help="The same for the arena.")
@click.option("--fail-if-slower", metavar="2%", help="The same for the measured time.")
@click.option("--max-drop", metavar="1%", help="The accuracy may be this far below the baseline's.")
@click.option("--fail-if-unsure", is_flag=True, help="Also fail on undecided times and accuracies.")
@click.option("--labels", type=FILE, metavar="FILE", help="The inputs' labels, as for evaluate.")
@click.option("--classes", type=FILE, metavar="FILE", help="Class names, in the outputs' order.")
@click.option("--output-name", metavar="NAME", help="The output whose accuracy is judged.")
@click.option("--threshold", type=float, metavar="X", help="For one score (default: 0.5).")
@click.option("--cases", type=int, metavar="N", help="Compare outputs on up to N cases.")
@options.stateful
@options.tolerances
@click.option("--jobs", type=int, metavar="N", help="Models at once (default: the cores, up to 4).")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the models over this Dask cluster.")
@options.runtime()
@options.inputs
@prints_result
def command(paths: tuple[str, ...], **keywords: Any) -> Any:
    """Check a folder of models against budgets and a baseline.

    PATH is a model or a folder. A model fails for a mismatch between backends, changed outputs, a
    blocker or a broken budget. The exit code is the worst of all.

    \b
    Examples:
      litegauge check models --board nano33ble --save nightly.json
      litegauge check models --baseline old --max-arena-growth 5% --markdown
      litegauge check models --baseline nightly.json --junit junit.xml
    """
    return litegauge.check(list(paths), **keywords)
