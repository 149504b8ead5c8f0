"""The command line of `litegauge bench`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE
from litegauge.options.table import SWEPT


@click.command("bench")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=FILE)
@click.option("--runs", type=int, metavar="N", help="Exactly N timed runs, in one process.")
@click.option("--warmup", type=int, metavar="N", help="Exactly N runs before the timed ones.")
@click.option("--processes", type=int, metavar="N", help="Fresh processes to sample (default: 5).")
@click.option("--min-time", metavar="SECONDS", help="Time at least this long (default: 0.75).")
@click.option("--max-time", metavar="SECONDS", help="Stop timing after this long (default: 60).")
@click.option("--delay", metavar="SECONDS", help="Sleep after each run.")
@click.option("--frequency", type=float, metavar="HZ", help="Start this many runs a second.")
@click.option("--max-median", metavar="5ms", help="Exit with 1 if a median is above this.")
@options.runtime(repeatable=SWEPT)
@options.inputs
@prints_result
def command(models: tuple[str, ...], **keywords: Any) -> Any:
    """Measure latency, startup and memory.

    Several models, backends or thread counts give one table. A folder stands for the models
    below it.

    \b
    Examples:
      litegauge bench model.tflite
      litegauge bench model.tflite --backend xnnpack --backend micro
      litegauge bench model.tflite --threads 1,2,4
      litegauge bench model.tflite --runs 50 --max-median 5ms --save result.json
    """
    return litegauge.bench(list(models), **keywords)
