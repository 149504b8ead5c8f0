"""The view of `report`: the three answers, and where the page is."""

from collections.abc import Iterator

from litegauge.catalog.report import Answer, ReportResult
from litegauge.render.blocks import Block, Text, facts_if_any


def view(result: ReportResult) -> Iterator[Block]:
    """Yield the name of the page's file with its headlines, then each question's full answer."""
    known = [answer for answer in result.answers if answer.tone != "quiet"]
    headlines = "; ".join(_clause(answer) for answer in known)
    yield Text(f"Wrote {result.file}{': ' if headlines else ''}{headlines}.", "lead")
    rows = []
    for answer in result.answers:
        rows.append((answer.question, answer.sentence))
        rows += [("", f"{each.label}: {each.text}") for each in answer.details]
    yield from facts_if_any(rows)


def _clause(answer: Answer) -> str:
    """Word a headline for the middle of a sentence. An abbreviation keeps its capitals."""
    words = f"{answer.headline} {answer.scope}".strip()
    return words[0].lower() + words[1:] if words[1:2].islower() else words
