"""Feed a model as firmware does: with its stored shapes, one invoke after another."""

from collections.abc import Iterable, Iterator

from litegauge.errors import RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.session.protocol import LoadedModel
from litegauge.tensors.feed import Feed

MAX_INVOKES = 1_000  # That a streaming model may take to give an output.


def firmware_feed(model: Model, options: InputOptions, default_cases: int = 1) -> Feed:
    feed = Feed(model, resizable=False, default_cases=default_cases, **options)
    if feed.entry.index:
        raise UsageError("TFLite Micro invokes only subgraph 0", "Leave out --signature.")
    if options.get("shape") and feed.shapes != [port.tensor.shape for port in feed.entry.inputs]:
        raise UsageError(
            "TFLite Micro runs only the stored shapes",
            "Leave out --shape, or export the model with that shape.",
        )
    return feed


def outputs(loaded: LoadedModel, cases: Iterable[list[Array]]) -> Iterator[tuple[int, list[Array]]]:
    """Each case's outputs, and the invokes that it took. The model keeps its state throughout.

    A streaming op ends an invoke early until it has had enough input, so a case is repeated.
    """
    for case in cases:
        for count in range(1, MAX_INVOKES + 1):
            unfinished = loaded.cut_short
            (values,) = loaded.run([case], reset=False)
            if loaded.cut_short == unfinished:
                yield count, values
                break
        else:
            raise RunError(f"the model gave no output in {MAX_INVOKES:,} invokes")
