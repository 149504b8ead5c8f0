"""Show results. A view turns a result into blocks, and a format turns blocks into text."""

import importlib

from litegauge.records import Result
from litegauge.render.blocks import Block


def view(result: Result, **choices: object) -> list[Block]:
    """The blocks of any result, from the module in `views` that is named after its kind."""
    module = importlib.import_module(f"litegauge.render.views.{result.kind.replace('-', '_')}")
    return list(module.view(result, **choices))
