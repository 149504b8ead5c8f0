"""The views: what is shown of each kind of result, as blocks.

The module named after a kind has a `view(result)`; the other modules hold pieces of those.

The HTML report shows only some of what the views of profile, diff and fit do, with charts in
between. So these three are made of named `Sections`, and the report takes what it needs by name.
"""

import importlib

from litegauge.render.blocks import Block
from litegauge.render.views.prepared import prepared_lines
from litegauge.results.records import Result


def view(result: Result) -> list[Block]:
    """Make the blocks of any result. Only the view of its own kind is imported."""
    module_name = result.kind.replace("-", "_")
    module = importlib.import_module(f"litegauge.render.views.{module_name}")
    return [*module.view(result), *prepared_lines(result.settings)]
