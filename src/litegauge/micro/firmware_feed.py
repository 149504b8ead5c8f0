"""The inputs that firmware can give a model: for subgraph 0, in the stored shapes."""

import os
from collections.abc import Mapping
from pathlib import PurePath

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.file import Model, ModelLike
from litegauge.model.formats import c_reader
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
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


def value_warnings(feed: Feed) -> list[Notice]:
    """A feed's warnings about given values. Firmware has no choice of signature or shape."""
    return [
        each for each in feed.warnings if each.code not in ("other-signatures", "dynamic-shape")
    ]


def files_to_keep(given: ModelLike, model: Model, options: InputOptions) -> list[PathLike]:
    """The model's file and all that the options name, even those that a command will not read."""
    sources: list[object] = [given, model.path]
    if PurePath(model.name).suffix.lower() in c_reader.SUFFIXES:
        sources.append(model.name)  # A Model that was read from C source has no `path`.
    for option in (options.get("inputs"), options.get("input")):
        sources += _paths_in(option)
    return [source for source in sources if isinstance(source, str | os.PathLike)]


def _paths_in(option: object) -> list[object]:
    """What may be a path in an option's value: itself, or the items of its mapping or list."""
    values = option.values() if isinstance(option, Mapping) else [option]
    found: list[object] = []
    for value in values:
        found += value if isinstance(value, list | tuple) else [value]
    return found
