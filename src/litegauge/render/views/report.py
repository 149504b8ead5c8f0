"""The three answers, and where the page is."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from litegauge.render.blocks import Block, Facts, Text

if TYPE_CHECKING:
    from litegauge.catalog.report import ReportResult


def view(result: "ReportResult") -> Iterator[Block]:
    yield Facts([(each.question, each.sentence) for each in result.answers])
    yield Text(f"Wrote {result.file}.")
