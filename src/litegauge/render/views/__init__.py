"""The views: what is shown of each kind of result, as blocks.

The module named after a kind has a `view(result)`; the other modules hold pieces of those.
A view opens with the answer, in one sentence. It marks its long breakdowns as `Details`, and gives
each table that can be long a `Cut`.

The HTML report shows only some of what the views of profile, diff and fit do, with charts in
between. So these three are made of named `Sections`, and the report takes what it needs by name.
"""

import importlib

from litegauge.render.abridging import abridged, whole
from litegauge.render.blocks import Block, Part
from litegauge.render.views.prepared import prepared_lines
from litegauge.results.records import Result


def view(result: Result) -> list[Block]:
    """Make all the blocks of any result, unless it was itself told to show only its top rows."""
    if result.settings.get("top"):
        return brief_view(result, details=True, top=result.settings["top"])
    return whole(_parts(result))


def brief_view(result: Result, *, details: bool = False, top: int | None = None) -> list[Block]:
    """Make the blocks that a command prints, given its --details and --top."""
    messages = [warning.message for warning in result.warnings]
    messages += [blocker.message for blocker in getattr(result, "blockers", ())]
    messages += [failure.model for failure in getattr(result, "failures", ())]
    return abridged(_parts(result), messages, details=details, top=top)


def _parts(result: Result) -> list[Part]:
    """Only the view of the result's own kind is imported."""
    module_name = result.kind.replace("-", "_")
    module = importlib.import_module(f"litegauge.render.views.{module_name}")
    return [*module.view(result), *prepared_lines(result.settings)]
