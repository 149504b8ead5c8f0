"""The warnings that `run` gives about a model's outputs."""

from collections.abc import Iterator, Sequence

from litegauge.execution.run.result import OutputInfo
from litegauge.model.entry import Port
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import counted


def non_finite_warnings(
    ports: Sequence[Port], infos: Sequence[OutputInfo], feed: Feed
) -> Iterator[Notice]:
    """Yield a warning for each output or tensor that holds NaN or infinity."""
    if all(each.source == "given" for each in feed.inputs):
        advice = "Check the inputs."
    else:
        advice = "Narrow the generated inputs with --range."
    for port, info in zip(ports, infos, strict=True):
        if info.non_finite:
            held = counted(info.non_finite, "NaN or infinite value")
            subject = f"{port.role.capitalize()} '{port.name}'"
            yield Notice("non-finite", f"{subject} holds {held}. {advice}")
