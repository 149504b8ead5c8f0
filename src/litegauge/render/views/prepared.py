"""The line that says what was done to the files of an input, which ends every view."""

from collections.abc import Iterator, Mapping
from typing import Any

from litegauge.render.blocks import Text


def prepared_lines(settings: Mapping[str, Any], side: str = "") -> Iterator[Text]:
    """Yield a line for each input whose files were prepared. `side` names one of two models."""
    owner = f" of {side}" if side else ""
    for name, steps in settings.get("prepared", {}).items():
        yield Text(f"Input '{name}'{owner}: {steps}.", "quiet")
