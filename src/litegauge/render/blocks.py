"""The pieces of a view. Their text is plain: each format does its own escaping."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "heading", "good", "bad", "quiet"] = "plain"


@dataclass(frozen=True)
class Facts:
    """Labelled values, one to a line."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: r for figures, l for short words that must not
    break, w for text that may wrap."""

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Bars:
    """A bar chart: each row is a label, a value and the value in words."""

    rows: Sequence[tuple[str, float, str]]


Block: TypeAlias = Text | Facts | Table | Bars


def printable(text: str) -> str:
    """Spell out control characters, so that a name from a model cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
