"""Warn when a comparison never reached the delegate that it was meant to test."""

from collections.abc import Iterator

from litegauge.accuracy.diff.op_runner import OpRunner
from litegauge.results.records import Notice


def idle_delegate_warnings(runner: OpRunner) -> Iterator[Notice]:
    """Yield a warning if the runner's backend has a delegate, and that took no op of the model."""
    whole = runner.whole
    config = runner.config
    if whole is None or not config.has_delegate:
        return
    if config.delegate and whole.partitioning.external == 0:
        delegate = "The delegate"
    elif whole.partitioning.partitions == []:
        delegate = "XNNPACK"
    else:
        return
    yield Notice(
        "not-delegated",
        f"{delegate} took no op, so the agreement of {runner.label} proves nothing about it: "
        "other kernels ran the whole model. --verbose may show why.",
    )
