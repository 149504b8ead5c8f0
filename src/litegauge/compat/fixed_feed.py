"""Arrays of upstream's making, in the form that the library's per-op timing takes."""

from collections.abc import Sequence

from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.tensors.feed import Feed


def given_feed(entry: Entry, inputs: Sequence[Array]) -> Feed:
    pairs = zip(entry.inputs, inputs, strict=True)
    return Feed(
        entry.model,
        signature=entry.signature.key if entry.signature else None,
        shape={
            port.position: each.shape for port, each in pairs if each.shape != port.tensor.shape
        },
        inputs=list(inputs),
        resizable=False,
    )
