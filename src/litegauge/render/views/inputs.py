"""Each input with where its values come from."""

from collections.abc import Iterator, Sequence

from litegauge.execution.destination import CasesResult
from litegauge.execution.inputs.result import InputsResult
from litegauge.render.blocks import Block, Table, Text
from litegauge.tensors.input_info import InputInfo
from litegauge.units import counted, dims


def view(result: InputsResult) -> Iterator[Block]:
    yield Text(f"Inputs for {result.model.name if result.model else 'the model'}", "heading")
    yield input_table(result.inputs)
    yield outcome(result)


def input_table(inputs: Sequence[InputInfo]) -> Block:
    rows = [(each.name, dims(each.shape), each.type, each.origin) for each in inputs]
    return Table(("input", "shape", "type", "values"), "wllw", rows) if rows else Text("No inputs.")


def outcome(result: CasesResult) -> Block:
    cases = counted(result.cases, "case")
    if any(each.source != "given" for each in getattr(result, "inputs", ())):
        cases += f" ({result.settings['distribution']}, seed {result.settings['seed']})"
    if result.file is None:
        return Text(f"{cases}, not written to a file: add -o FILE.", "quiet")
    return Text(f"Wrote {cases} to {result.file}.", "good")
