"""Blocks as HTML, for a notebook or a report."""

from collections.abc import Iterable, Sequence
from html import escape

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable
from litegauge.render.views import view
from litegauge.results.records import Result


def text(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def notebook(result: Result) -> str:
    blocks = [*view(result), *(Text(f"Warning: {each.message}") for each in result.warnings)]
    blocks += [Text(f"Error: {each.error}", "bad") for each in getattr(result, "failures", ())]
    # A notebook would typeset whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text(blocks)}</div>'


def plain(words: object) -> str:
    return escape(printable(str(words)))


def _block(block: Block) -> str:
    match block:
        case Text(words, "heading"):
            return f"<h4>{plain(words)}</h4>"
        case Text(words, tone):
            inner = f"<b>{plain(words)}</b>" if tone in ("good", "bad") else plain(words)
            return f'<p class="{tone}">{inner}</p>'
        case Facts(rows):
            return _table("facts", "", (_row("td", row, "lw") for row in rows))
        case Table(headers, align, rows):
            return _table("grid", _row("th", headers, align), (_row("td", r, align) for r in rows))
        case Bars(rows):
            top = max((value for _, value, _ in rows), default=0) or 1
            bars = ((label, words, "█" * round(24 * value / top)) for label, value, words in rows)
            return _table("facts", "", (_row("td", row, "lrl") for row in bars))


def _row(tag: str, cells: Sequence[str], align: str) -> str:
    sides = {"r": "right;white-space:nowrap", "l": "left;white-space:nowrap", "w": "left"}
    pairs = zip(cells, align, strict=True)
    return "<tr>{}</tr>".format(
        "".join(f'<{tag} style="text-align:{sides[a]}">{plain(cell)}</{tag}>' for cell, a in pairs)
    )


def _table(kind: str, head: str, rows: Iterable[str]) -> str:
    parts = f"<thead>{head}</thead>" * bool(head) + f"<tbody>{''.join(rows)}</tbody>"
    return f'<div class="scroll"><table class="{kind}">{parts}</table></div>'
