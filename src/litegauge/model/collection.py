"""The argument of a function that takes one model or several."""

import os
from collections.abc import Iterable
from typing import Any

from litegauge.errors import UsageError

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
