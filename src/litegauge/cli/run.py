"""The command line of `litegauge run`."""

from typing import Any

import click

import litegauge
from litegauge.cli import options
from litegauge.cli.output import prints_result
from litegauge.cli.parameters import FILE


@click.command("run")
@options.model
@options.tensor_output
@click.option("--cases", type=int, metavar="N", help="Cases to run (default: 1, or all given).")
@options.stateful
@click.option("--dequantize", is_flag=True, help="Give quantized outputs as float32.")
@click.option(
    "--tensor",
    multiple=True,
    metavar="NAME",
    help="Also give this tensor: its name, or tensor_INDEX. Repeatable.",
)
@click.option("--classes", type=FILE, metavar="FILE", help="Class names, in the output's order.")
@options.runtime()
@options.inputs
@prints_result
def command(model: str, **keywords: Any) -> Any:
    """Run a model on generated or given inputs.

    \b
    Examples:
      litegauge run model.tflite --inputs photo.jpg --classes labels.txt
      litegauge run model.tflite -o outputs.npz
      litegauge run model.tflite --inputs photos/*.jpg --normalize 0,255
      litegauge run model.tflite -o features.npy --inputs speech.wav --hop 320
      litegauge run model.tflite -o out.csv --inputs in.csv --backend micro
      litegauge run model.tflite -o y.npy --inputs x.npy --quantize --dequantize
      litegauge run model.tflite -o layers.txt --tensor tensor_22
    """
    return litegauge.run(model, keep_arrays=False, **keywords)
