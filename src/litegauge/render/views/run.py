"""What went into a model and what came out."""

import math
from collections.abc import Iterator

from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.render.blocks import Block, Table, Text
from litegauge.render.views.inputs import input_table, outcome
from litegauge.units import dims


def view(result: RunResult) -> Iterator[Block]:
    yield Text(f"{result.model.name if result.model else 'Model'} on {result.label}", "heading")
    yield input_table(result.inputs)
    rows = [
        (each.name, dims(each.shape), each.type, _value(each.min), _value(each.max), _head(each))
        for each in result.outputs
    ]
    values = "values" if result.cases == 1 else "first case"
    yield Table(("output", "shape", "type", "min", "max", values), "wllrrw", rows)
    yield outcome(result)


def _value(value: float | str | None) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _head(output: OutputInfo) -> str:
    """All the values of a small output, such as a classifier's scores; else just a few."""
    values = output.first_values
    is_whole = len(values) == math.prod(output.shape)
    return " ".join(map(_value, values if is_whole else [*values[:4], "..."]))
