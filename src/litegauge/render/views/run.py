"""The view of `run`: what went into a model, and what came out."""

import math
from collections.abc import Iterator, Sequence

from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.render.blocks import Block, Cut, Table, Text
from litegauge.render.views import previews
from litegauge.render.views.inputs import cases_written, input_table
from litegauge.render.words import cases_with_origin, describe_adapter
from litegauge.units import dims

_PREVIEW_VALUES = 4


def view(result: RunResult) -> Iterator[Block]:
    """Yield the answer, the tables of inputs, outputs and tensors, and where the values went."""
    yield Text(_sentence(result), "lead")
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
    if result.previews or not result.file:
        yield cases_written(result)


def _sentence(result: RunResult) -> str:
    if result.file and not result.previews:
        return f"{cases_written(result).text.removesuffix('.')}, from {result.label}."
    cases = cases_with_origin(result.cases, result.inputs)
    if not result.previews:
        return f"Ran {cases} on {result.label}."
    # Of several outputs, one with named classes says the most.
    preview = max(result.previews, key=lambda each: bool(each.totals))
    return f"{previews.finding(preview)}, in {cases} on {result.label}."


def _real_ranges(result: RunResult) -> Table:
    rows = []
    for output, preview in zip(result.outputs, result.previews, strict=True):
        extremes = map(previews.value_text, (preview.min, preview.max))
        rows.append((output.name, dims(output.shape), output.type, *extremes))
    cut = Cut("output", names=[output.name for output in result.outputs])
    return Table(("output", "shape", "type", "real min", "real max"), "wllrr", rows, cut)


def _table(role: str, infos: Sequence[OutputInfo], cases: int, shown_if_cut: int | None) -> Table:
    """Sum up tensors as they were written. If `shown_if_cut` is None, give all known values."""
    headers = (role, "shape", "type", "min", "max", "values" if cases == 1 else "first case")
    rows = []
    for info in infos:
        shown = shown_if_cut or len(info.first_values)
        values = previews.values_text(info.first_values, math.prod(info.shape), shown)
        extremes = map(previews.value_text, (info.min, info.max))
        rows.append((info.name, dims(info.shape), info.type, *extremes, values))
    return Table(headers, "wllrrw", rows, Cut(role, names=[info.name for info in infos]))
