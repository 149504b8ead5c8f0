"""The view of `report`: the three answers, and where the page is."""

from collections.abc import Iterator

from litegauge.catalog.report import ReportResult
from litegauge.render.blocks import Block, Text, facts_if_any


def view(result: ReportResult) -> Iterator[Block]:
    """Yield each question with its answer, and the name of the page's file."""
    yield from facts_if_any((answer.question, answer.sentence) for answer in result.answers)
    yield Text(f"Wrote {result.file}.")
