"""The warnings that `run` gives about a model's outputs."""

from collections.abc import Iterator, Sequence

from litegauge.execution.run.result import OutputInfo
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import counted


def non_finite_warnings(outputs: Sequence[OutputInfo], feed: Feed) -> Iterator[Notice]:
    """Yield a warning for each output that holds NaN or infinity."""
    if all(each.source == "given" for each in feed.inputs):
        advice = "Check the inputs."
    else:
        advice = "Narrow the generated inputs with --range."
    for output in outputs:
        if output.non_finite:
            held = counted(output.non_finite, "NaN or infinite value")
            yield Notice("non-finite", f"Output '{output.name}' holds {held}. {advice}")


def partial_run_warnings(cut_short: int, cases: int, stateful: bool) -> Iterator[Notice]:
    """Yield a warning if a streaming op ended any invoke early. `cut_short` counts those."""
    if not cut_short:
        return
    message = (
        f"In {cut_short:,} of {counted(cases, 'case')} a streaming op waited for more "
        "input, so the ops after it did not run and those outputs mean nothing."
    )
    if not stateful:
        message += " Use --stateful with several cases."
    yield Notice("partial-runs", message)
