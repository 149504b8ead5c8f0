"""Blocks as HTML, for a notebook or a report."""

from collections.abc import Iterable, Sequence
from html import escape

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable
from litegauge.render.views import view
from litegauge.results.records import Result

_BAR_LENGTH = 24  # In characters.
# By the letters of `Table.align`. The styles are inline, since a notebook has no sheet of ours.
_CELL_STYLES = {
    "r": "text-align:right;white-space:nowrap",
    "l": "text-align:left;white-space:nowrap",
    "w": "text-align:left",
    "n": "text-align:left",
}


def text(blocks: Iterable[Block]) -> str:
    """Format blocks as a fragment of HTML."""
    return "\n".join(map(_block, blocks))


def notebook(result: Result) -> str:
    """Format a result for Jupyter, with the warnings and errors that a command would print."""
    blocks = view(result)
    for warning in result.warnings:
        blocks.append(Text(f"Warning: {warning.message}"))
    for failure in getattr(result, "failures", ()):
        blocks.append(Text(f"Error: {failure.error}", "bad"))
    # A notebook would typeset whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text(blocks)}</div>'


def escaped(words: str) -> str:
    """Make any text safe as the content of an element, or as the value of an attribute."""
    return escape(printable(words))


def _block(block: Block) -> str:
    match block:
        case Text(words, "heading"):
            return f"<h4>{escaped(words)}</h4>"
        case Text(words, "lead" | "good" | "bad" as tone):
            return f'<p class="{tone}"><b>{escaped(words)}</b></p>'
        case Text(words, tone):
            return f'<p class="{tone}">{escaped(words)}</p>'
        case Facts(rows):
            return _table("facts", rows, "lw")
        case Table(headers, align, rows):
            head = f"<thead>{_row('th', headers, align)}</thead>"
            return _table("grid", rows, align, head)
        case Bars():
            return _bars(block)


def _bars(chart: Bars) -> str:
    full_scale = chart.full_scale
    rows = []
    for bar in chart.rows:
        length = round(_BAR_LENGTH * bar.value / full_scale)
        rows.append((bar.label, bar.figure, "█" * length))
    return _table("facts", rows, "lrl")


def _table(css_class: str, rows: Iterable[Sequence[str]], align: str, head: str = "") -> str:
    body = "".join(_row("td", row, align) for row in rows)
    table = f'<table class="{css_class}">{head}<tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _row(tag: str, cells: Sequence[str], align: str) -> str:
    elements = [
        f'<{tag} style="{_CELL_STYLES[letter]}">{escaped(cell)}</{tag}>'
        for cell, letter in zip(cells, align, strict=True)
    ]
    return f"<tr>{''.join(elements)}</tr>"
