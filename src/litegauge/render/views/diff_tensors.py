"""Two tensor files, tensor by tensor."""

from collections.abc import Iterator

from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.render.blocks import Block, Facts, Text
from litegauge.render.views.diff import error_tables, passing
from litegauge.units import counted, listed


def view(result: DiffTensorsResult) -> Iterator[Block]:
    yield Text(f"{result.test} against {result.base}", "heading")
    yield from error_tables(
        "tensor", [(each.name, each) for each in result.tensors if each.elements]
    )
    rows = [("mismatch", each.finding) for each in result.tensors if each.finding]
    for source, names in ((result.test, result.only_in_base), (result.base, result.only_in_test)):
        rows += [("missing", f"{listed(names)}, from {source}")] if names else []
    if rows:
        yield Facts(rows)
    total = len(result.tensors) + len(result.only_in_base) + len(result.only_in_test)
    good = sum(each.verdict != "mismatch" for each in result.tensors)
    if result.verdict == "mismatch":
        text = f"Mismatch in {total - good:,} of {counted(total, 'tensor')}."
        yield Text(f"{text} {passing(result.passing_atol)}", "bad")
    elif result.verdict == "rounding":
        yield Text("Rounding: every difference is within the tolerance.", "good")
    else:
        yield Text(f"Identical: {counted(total, 'tensor')}.", "good")
