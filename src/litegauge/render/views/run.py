"""The view of `run`: what went into a model, and what came out."""

import math
from collections.abc import Iterator, Sequence

from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.render.blocks import Block, Table, Text
from litegauge.render.views import previews
from litegauge.render.views.inputs import cases_written, input_table
from litegauge.render.words import describe_adapter
from litegauge.units import dims

_PREVIEW_VALUES = 4


def view(result: RunResult) -> Iterator[Block]:
    """Yield the answer, the tables of inputs, outputs and tensors, and where the values went."""
    name = result.model.name if result.model else "Model"
    yield Text(f"{name} on {result.label}", "heading")
    if result.runtime_host.adapter:
        yield Text(describe_adapter(result.runtime_host.adapter), "quiet")
    if result.previews:
        yield from previews.section(result.previews)
    yield input_table(result.inputs)
    if result.previews:
        yield _real_ranges(result)
    else:
        yield _table("output", result.outputs, result.cases, _PREVIEW_VALUES)
    if result.tensors:
        # These were asked for to be read, so they show all the values that the result holds.
        yield _table("tensor", result.tensors, result.cases, None)
    yield cases_written(result)


def _real_ranges(result: RunResult) -> Table:
    rows = []
    for output, preview in zip(result.outputs, result.previews, strict=True):
        extremes = map(previews.value_text, (preview.min, preview.max))
        rows.append((output.name, dims(output.shape), output.type, *extremes))
    return Table(("output", "shape", "type", "real min", "real max"), "wllrr", rows)


def _table(role: str, infos: Sequence[OutputInfo], cases: int, shown_if_cut: int | None) -> Table:
    """Sum up tensors as they were written. If `shown_if_cut` is None, give all known values."""
    headers = (role, "shape", "type", "min", "max", "values" if cases == 1 else "first case")
    rows = []
    for info in infos:
        shown = shown_if_cut or len(info.first_values)
        values = previews.values_text(info.first_values, math.prod(info.shape), shown)
        extremes = map(previews.value_text, (info.min, info.max))
        rows.append((info.name, dims(info.shape), info.type, *extremes, values))
    return Table(headers, "wllrrw", rows)
