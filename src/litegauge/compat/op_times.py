"""What the two tools that time ops share: the feed to time them on, and their names."""

from collections.abc import Sequence

from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.tensors.feed import Feed


def fixed_feed(entry: Entry, inputs: Sequence[Array]) -> Feed:
    """Make a feed whose only case is `inputs`, in their own shapes."""
    resized = {
        port.position: values.shape
        for port, values in zip(entry.inputs, inputs, strict=True)
        if values.shape != port.tensor.shape
    }
    return Feed(
        entry.model,
        signature=entry.signature.key if entry.signature else None,
        shape=resized,
        inputs=list(inputs),
        resizable=False,
    )


def op_type(entry: Entry, indices: Sequence[int]) -> str:
    """Name the ops that were timed together, each type once: "CONV_2D", or "ADD+MUL"."""
    names = [entry.subgraph.operators[index].name for index in indices]
    return "+".join(dict.fromkeys(names))
