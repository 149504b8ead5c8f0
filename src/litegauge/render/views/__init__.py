"""One module for each kind of result, with a `view(result)` that yields its blocks."""

import importlib

from litegauge.render.blocks import Block
from litegauge.results.records import Result


def view(result: Result, **choices: object) -> list[Block]:
    """The blocks of any result, from the module in `views` that is named after its kind."""
    module = importlib.import_module(f"litegauge.render.views.{result.kind.replace('-', '_')}")
    return list(module.view(result, **choices))
