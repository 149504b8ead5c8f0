"""The view of `run`: what went into a model, and what came out."""

import math
from collections.abc import Iterator

from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.render.blocks import Block, Table, Text
from litegauge.render.views.inputs import cases_written, input_table
from litegauge.units import dims

_PREVIEW_VALUES = 4


def view(result: RunResult) -> Iterator[Block]:
    """Yield the tables of inputs, outputs and tensors, and say where the values were written."""
    name = result.model.name if result.model else "Model"
    yield Text(f"{name} on {result.label}", "heading")
    yield input_table(result.inputs)
    values_header = "values" if result.cases == 1 else "first case"
    headers = ("shape", "type", "min", "max", values_header)
    output_rows = [_row(output, _PREVIEW_VALUES) for output in result.outputs]
    yield Table(("output", *headers), "wllrrw", output_rows)
    if result.tensors:
        # These were asked for to be read, so they show all the values that the result holds.
        tensor_rows = [_row(tensor, len(tensor.first_values)) for tensor in result.tensors]
        yield Table(("tensor", *headers), "wllrrw", tensor_rows)
    yield cases_written(result)


def _row(output: OutputInfo, preview_count: int) -> tuple[str, ...]:
    return (
        output.name,
        dims(output.shape),
        output.type,
        _value(output.min),
        _value(output.max),
        _preview(output, preview_count),
    )


def _preview(output: OutputInfo, count: int) -> str:
    """Give all the values of a small output, such as a classifier's scores; else `count`."""
    values = output.first_values
    if len(values) != math.prod(output.shape):
        values = [*values[:count], "..."]
    return " ".join(map(_value, values))


def _value(value: float | str | None) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)
