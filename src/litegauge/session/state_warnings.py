"""Warnings about a model that keeps state, for the commands that run it over several cases."""

from collections.abc import Iterator
from dataclasses import replace

from litegauge.model.entry import Entry
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import counted

# The custom ops of TFLite Micro that keep values from one invoke for the next.
_STREAMING_OPS = (
    "CIRCULAR_BUFFER",
    "SignalDelay",
    "SignalFilterBankSpectralSubtraction",
    "SignalFramer",
    "SignalOverlapAdd",
    "SignalStacker",
)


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


def lost_state_warnings(feed: Feed, stateful: bool) -> Iterator[Notice]:
    """Yield a warning if a model's state was reset between several cases."""
    if stateful or feed.is_audio or feed.count == 1 or not carries_state(feed.entry):
        return
    message = (
        f"The model keeps state, and each of the {feed.count:,} cases started afresh. "
        "If they are the steps of one stream, add --stateful."
    )
    yield Notice("stateful", message)


def is_audio_stream(feed: Feed) -> bool:
    """Whether the model keeps state from one frame of a WAV file to the next, as if --stateful."""
    return feed.is_audio and carries_state(feed.entry)


def carries_state(entry: Entry) -> bool:
    """Whether each invoke leaves values for the next. What is only set up once does not count."""
    graph = entry.model.graph
    repeated_ops = tuple(op for op in entry.subgraph.operators if op.name != "CALL_ONCE")
    main = replace(entry.subgraph, operators=repeated_ops)
    for subgraph in (main, *(graph.subgraphs[index] for index in graph.reachable(main))):
        if any(tensor.variable for tensor in subgraph.tensors):
            return True
        if any(op.name in ("ASSIGN_VARIABLE", *_STREAMING_OPS) for op in subgraph.operators):
            return True
    return False
