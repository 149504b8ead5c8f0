"""The view of `diff-tensors`: two tensor files, tensor by tensor."""

from collections.abc import Iterator

from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.render.blocks import Cut, Details, Fact, Part, Text, facts_if_any
from litegauge.render.views.tensor_errors import (
    ERROR_LEGEND,
    LabelledErrors,
    error_table,
    may_be_rounding,
    tolerance_advice,
)
from litegauge.units import counted, listed

_TOP_MISMATCHES = 10


def view(result: DiffTensorsResult) -> Iterator[Part]:
    """Yield the verdict, each tensor's errors, and the mismatches in words."""
    yield Text(_sentence(result), "bad" if result.exit_code else "good")
    findings = list(_mismatches(result))
    yield from facts_if_any(findings, Cut("mismatch", _TOP_MISMATCHES, plural="mismatches"))
    compared = [LabelledErrors(each.name, each) for each in result.tensors if each.elements]
    errors = [*error_table("tensor", compared), ERROR_LEGEND] if compared else []
    if result.verdict == "identical":
        yield Details("a row for each tensor", errors)
    else:
        yield from errors
    if result.exit_code:
        is_safe = all(may_be_rounding(each) for each in result.tensors if each.finding)
        yield Text(tolerance_advice(result.passing_atol, is_safe=is_safe))


def _mismatches(result: DiffTensorsResult) -> Iterator[Fact]:
    for tensor in result.tensors:
        if tensor.finding:
            yield "mismatch", tensor.finding
    if result.only_in_base:
        yield "missing", f"{listed(result.only_in_base)}, from {result.test}"
    if result.only_in_test:
        yield "missing", f"{listed(result.only_in_test)}, from {result.base}"


def _sentence(result: DiffTensorsResult) -> str:
    unpaired = len(result.only_in_base) + len(result.only_in_test)
    tensors = counted(len(result.tensors) + unpaired, "tensor")
    if result.verdict == "identical":
        return f"Identical: {result.test} equals {result.base} in {tensors}."
    if result.verdict == "rounding":
        return (
            f"Agree: only rounding differs between {result.test} and {result.base}, in {tensors}."
        )
    mismatches = unpaired + sum(tensor.verdict == "mismatch" for tensor in result.tensors)
    return f"Mismatch in {mismatches:,} of {tensors}: {result.test} differs from {result.base}."
