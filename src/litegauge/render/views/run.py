"""The view of `run`: what went into a model, and what came out."""

import math
from collections.abc import Iterator

from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.render.blocks import Block, Table, Text
from litegauge.render.views.inputs import cases_written, input_table
from litegauge.units import dims

_PREVIEW_VALUES = 4


def view(result: RunResult) -> Iterator[Block]:
    """Yield the tables of inputs and outputs, and say where the outputs were written."""
    name = result.model.name if result.model else "Model"
    yield Text(f"{name} on {result.label}", "heading")
    yield input_table(result.inputs)
    values_header = "values" if result.cases == 1 else "first case"
    headers = ("output", "shape", "type", "min", "max", values_header)
    yield Table(headers, "wllrrw", [_row(output) for output in result.outputs])
    yield cases_written(result)


def _row(output: OutputInfo) -> tuple[str, ...]:
    return (
        output.name,
        dims(output.shape),
        output.type,
        _value(output.min),
        _value(output.max),
        _preview(output),
    )


def _preview(output: OutputInfo) -> str:
    """Give all the values of a small output, such as a classifier's scores; else just a few."""
    values = output.first_values
    if len(values) != math.prod(output.shape):
        values = [*values[:_PREVIEW_VALUES], "..."]
    return " ".join(map(_value, values))


def _value(value: float | str | None) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)
