"""The view of `diff-tensors`: two tensor files, tensor by tensor."""

from collections.abc import Iterator

from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.render.blocks import Block, Fact, Text, facts_if_any
from litegauge.render.views.tensor_errors import LabelledErrors, error_table, tolerance_advice
from litegauge.units import counted, listed


def view(result: DiffTensorsResult) -> Iterator[Block]:
    """Yield each tensor's errors, then the mismatches in words, then the verdict."""
    yield Text(f"{result.test} against {result.base}", "heading")
    compared = [LabelledErrors(each.name, each) for each in result.tensors if each.elements]
    yield from error_table("tensor", compared)
    yield from facts_if_any(_mismatches(result))
    yield _verdict(result)


def _mismatches(result: DiffTensorsResult) -> Iterator[Fact]:
    for tensor in result.tensors:
        if tensor.finding:
            yield "mismatch", tensor.finding
    if result.only_in_base:
        yield "missing", f"{listed(result.only_in_base)}, from {result.test}"
    if result.only_in_test:
        yield "missing", f"{listed(result.only_in_test)}, from {result.base}"


def _verdict(result: DiffTensorsResult) -> Text:
    unpaired = len(result.only_in_base) + len(result.only_in_test)
    tensors = counted(len(result.tensors) + unpaired, "tensor")
    if result.verdict == "identical":
        return Text(f"Identical: {tensors}.", "good")
    if result.verdict == "rounding":
        return Text("Rounding: every difference is within the tolerance.", "good")
    mismatches = unpaired + sum(tensor.verdict == "mismatch" for tensor in result.tensors)
    advice = tolerance_advice(result.passing_atol)
    return Text(f"Mismatch in {mismatches:,} of {tensors}. {advice}", "bad")
