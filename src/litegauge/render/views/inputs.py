"""The view of `inputs`: each input, with where its values come from."""

from collections.abc import Iterator, Sequence

from litegauge.execution.inputs.result import InputsResult
from litegauge.execution.run.result import RunResult
from litegauge.render.blocks import Block, Cut, Table, Text
from litegauge.tensors.input_info import InputInfo
from litegauge.units import counted, dims


def view(result: InputsResult) -> Iterator[Block]:
    """Say where the inputs were written, and yield their table."""
    written = cases_written(result)
    yield written if result.file else Text(f"Made {written.text}", "lead")
    yield input_table(result.inputs)


def input_table(inputs: Sequence[InputInfo]) -> Block:
    """List each input's shape and type, and the source of its values."""
    if not inputs:
        return Text("No inputs.")
    rows = [(each.name, dims(each.shape), each.type, each.origin) for each in inputs]
    cut = Cut("input", names=[each.name for each in inputs])
    return Table(("input", "shape", "type", "values"), "wllw", rows, cut)


def cases_written(result: InputsResult | RunResult) -> Text:
    """Say how many cases there were, how they were generated, and which file they went to."""
    cases = counted(result.cases, "case")
    if any(each.source != "given" for each in result.inputs):
        cases += f" ({result.settings['distribution']}, seed {result.settings['seed']})"
    if result.settings.get("stateful") and any(each.sample_rate_hz for each in result.inputs):
        cases += " (state kept within each file)"
    if result.file is None:
        return Text(f"{cases}, not written to a file: add -o FILE.", "quiet")
    return Text(f"Wrote {cases} to {result.file}.", "good")
