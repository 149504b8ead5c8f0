"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable

# An underscore inside a word is not markup, and is far too common in names to escape.
_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>|~&$]
    | (?<![^\W_])_  # An underscore with no letter or digit before it,
    | _(?![^\W_])   # or with none after it.
    """,
    re.VERBOSE,
)
# GitHub makes mentions, references and links of these even when escaped, but not in a code span.
_AUTOLINK = re.compile(r"[@#]\w|://|www\.")
# What stands before the mark with which a line would start a heading, a list or a rule.
_BLOCK_START = re.compile(r"^(?=[#+-])|^\d+(?=[.)]( |$))")


def text(blocks: Iterable[Block]) -> str:
    """Format blocks as a Markdown document. A bar chart keeps only its figures."""
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Text(words, "heading" | "lead" | "good" | "bad"):
            return f"**{_escaped(words)}**"
        case Text(words):
            return _escaped_line(words)
        case Facts(rows):
            return "\n".join(_fact(label, value) for label, value in rows)
        case Table(headers, align, rows):
            return _table(headers, align, rows)
        case Bars(bars):
            return _table(("", ""), "lr", [(bar.label, bar.figure) for bar in bars])


def _fact(label: str, value: str) -> str:
    """A fact without a label goes on from the one before."""
    if not label:
        return f"  - {_escaped_line(value)}"
    return f"- {_escaped_line(label)}: {_escaped(value)}"


def _table(headers: Sequence[str], align: str, rows: Iterable[Sequence[str]]) -> str:
    rule = ["--:" if letter == "r" else "---" for letter in align]
    return "\n".join([_row(headers), _row(rule), *map(_row, rows)])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped_line(words: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", _escaped(words))


def _escaped(words: str) -> str:
    return " ".join(map(_escaped_word, printable(words).split()))


def _escaped_word(word: str) -> str:
    if _AUTOLINK.search(word):
        # A backtick would end the code span, and a bar would end a table's cell even inside one.
        code = word.replace("`", "'").replace("|", "\\|")
        return f"`{code}`"
    return _MARKUP.sub(r"\\\g<0>", word)
