"""The inputs that firmware can give a model: for subgraph 0, in the stored shapes."""

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.file import Model, ModelLike, source_file
from litegauge.options.keywords import InputOptions
from litegauge.options.values import input_sources, paths_in
from litegauge.tensors.feed import Feed


def firmware_feed(model: Model, options: InputOptions, default_cases: int) -> Feed:
    """Make a feed from the input options, and refuse those that TFLite Micro cannot follow."""
    feed = Feed(model, resizable=False, default_cases=default_cases, **options)
    if feed.entry.index != 0:
        raise UsageError("TFLite Micro invokes only subgraph 0", "Leave out --signature.")
    stored_shapes = [port.tensor.shape for port in feed.entry.inputs]
    if options.get("shape") and feed.shapes != stored_shapes:
        raise UsageError(
            "TFLite Micro runs only the stored shapes",
            "Leave out --shape, or export the model with that shape.",
        )
    return feed


def files_to_keep(given: ModelLike, model: Model, options: InputOptions) -> list[PathLike]:
    """The model's file and all that the options name, even those that a command will not read."""
    return list(paths_in([given, source_file(model), *input_sources(options)]))
