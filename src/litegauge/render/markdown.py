"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable

# An underscore inside a word is plain, and is far too common in names to escape.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes mentions, references and links of these even when escaped, but not in a code span.
_LIVE_WORD = re.compile(r"[@#]\w|://|www\.")


def text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _word(word: str) -> str:
    if _LIVE_WORD.search(word):
        return "`" + word.replace("`", "'").replace("|", "\\|") + "`"
    return _MARKUP.sub(r"\\\g<0>", word)


def _plain(words: str) -> str:
    return " ".join(map(_word, printable(words).split()))


def _block(block: Block) -> str:
    match block:
        case Text(words, tone):
            return f"**{_plain(words)}**" if tone in ("heading", "good", "bad") else _plain(words)
        case Facts(rows):
            return "\n".join(f"- {_plain(label)}: {_plain(value)}" for label, value in rows)
        case Table(headers, align, rows):
            return _table(headers, align, rows)
        case Bars(rows):
            return _table(("", ""), "lr", [(label, words) for label, _, words in rows])


def _table(headers: Sequence[str], align: str, rows: Iterable[Sequence[str]]) -> str:
    rule = ["--:" if kind == "r" else "---" for kind in align]
    lines = [map(_plain, headers), rule, *(map(_plain, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
