"""The argument of a function that takes one model or several."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from litegauge.errors import UsageError
from litegauge.model.folder import models_in

_SINGLE = (str, bytes, bytearray, memoryview, os.PathLike)


def listed_models(given: object) -> list[Any]:
    """List one model, or all those of any iterable, such as a generator or `Path.glob`."""
    if isinstance(given, _SINGLE) or not isinstance(given, Iterable):
        return [given]
    models = list(given)
    if not models:
        raise UsageError(
            "the collection of models is empty",
            "Check the pattern that should match them. A generator can be used only once.",
        )
    return models


def with_folders_searched(models: Iterable[Any]) -> Iterator[Any]:
    """Yield the models, with the paths of those below a folder in that folder's place."""
    for model in models:
        # Path.is_dir would raise an error for a name that is too long.
        if not isinstance(model, str | os.PathLike) or not os.path.isdir(model):  # noqa: PTH112
            yield model
            continue
        found = models_in(os.fspath(model))
        if not found:
            raise UsageError(f"there is no model in the folder {model}", "Check the path.")
        yield from found.values()
