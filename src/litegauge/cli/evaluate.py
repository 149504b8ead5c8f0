"""The command line of `litegauge evaluate`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("evaluate")
@options.model
@click.argument("other", type=FILE, required=False)
@click.option(
    "--labels",
    type=FILE,
    metavar="FILE",
    help="One label a case, or a CSV of file and label (default: each file's folder).",
)
@click.option("--classes", type=FILE, metavar="FILE", help="Class names, in the outputs' order.")
@click.option("--output-name", multiple=True, metavar="NAME", help="The output to judge.")
@click.option(
    "--top-k", type=int, metavar="K", help="Also count labels among the K best (default: 5)."
)
@click.option(
    "--threshold", type=float, metavar="X", help="Where a lone score turns positive (default: 0.5)."
)
@click.option("--cases", type=int, metavar="N", help="Use only the first N cases.")
@options.stateful
@click.option("--min-accuracy", metavar="90%", help="Exit with 1 if an accuracy is lower.")
@click.option("--max-drop", metavar="1%", help="Exit with 1 if B's is lower than A's by more.")
@click.option("--fail-if-unsure", is_flag=True, help="Also exit with 1 if a gate is undecided.")
@options.runtime_for_each_side()
@options.inputs
@prints_result
def command(model: str, other: str | None, **keywords: Any) -> Any:
    """Measure accuracy on labelled data, and what quantization cost.

    With OTHER, or with an option such as --backend given twice, two sides are compared on the same
    cases: A, and then B.

    \b
    Examples:
      litegauge evaluate model.tflite --inputs photos --min-accuracy 90%
      litegauge evaluate float.tflite int8.tflite --inputs x.npy --labels y.txt
      litegauge evaluate m.tflite --inputs val --backend builtin --backend micro
    """
    return litegauge.evaluate(model, other, **keywords)
