"""The view of `report`: the three answers, and where the page is."""

from collections.abc import Iterator

from litegauge.catalog.report import ReportResult
from litegauge.render.blocks import Block, Text, facts_if_any


def view(result: ReportResult) -> Iterator[Block]:
    """Yield the name of the page's file with its headlines, then each question's full answer."""
    headlines = "; ".join(answer.headline for answer in result.answers if answer.tone != "quiet")
    yield Text(f"Wrote {result.file}{': ' if headlines else ''}{headlines}.", "lead")
    yield from facts_if_any((answer.question, answer.sentence) for answer in result.answers)
