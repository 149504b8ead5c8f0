"""The command line of `litegauge compare`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("compare")
@click.argument("model", metavar="A", type=FILE)
@click.argument("other", metavar="[B]", type=FILE, required=False)
@click.option("--by-op", is_flag=True, help="Attribute the change to ops.")
@click.option("--fail-if-slower", metavar="2%", help="Exit with 1 if B is slower by more.")
@click.option("--fail-if-unsure", is_flag=True, help="Also exit with 1 if that is undecided.")
@click.option("--threshold", metavar="1%", help="A smaller change is noise (default: 1%).")
@click.option("--max-time", metavar="SECONDS", help="Stop after this long (default: 9 to 45).")
@click.option("--processes", type=int, metavar="N", help="Exactly N processes on each side.")
@click.option("--force", is_flag=True, help="Compare saved results of unlike hosts or methods.")
@options.board("Run nothing, and estimate for this board.", repeatable=True)
@options.target("Run nothing, and estimate for a Cortex-M target.", repeatable=True)
@options.clock(repeatable=True)
@options.build(repeatable=True)
@options.for_each_side()
@prints_result
def command(model: str, other: str | None, **keywords: Any) -> Any:
    """Find out whether B is really faster or slower than A.

    A and B are two models, or two results saved by bench. An option that is given twice applies
    to A, then to B; "none" leaves out a delegate, Python, host or port.

    \b
    Examples:
      litegauge compare old.tflite new.tflite --fail-if-slower 2%
      litegauge compare model.tflite --backend builtin --backend xnnpack --by-op
      litegauge compare old.tflite new.tflite --board nano33ble
      litegauge compare old.tflite new.tflite --port /dev/ttyACM0
      litegauge compare m.tflite --python old/bin/python --python new/bin/python
    """
    return litegauge.compare(model, other, **keywords)
