"""Blocks: the paragraphs, tables and bar charts that a view is made of.

Their text is plain. Each format does its own escaping.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias


@dataclass(frozen=True)
class Text:
    """A paragraph or a heading. The tones 'good' and 'bad' are for verdicts."""

    text: str
    tone: Literal["plain", "heading", "good", "bad", "quiet"] = "plain"


Fact: TypeAlias = tuple[str, str]  # A label and its value.


@dataclass(frozen=True)
class Facts:
    """Labelled values, one to a line."""

    rows: Sequence[Fact]


@dataclass(frozen=True)
class Table:
    """Rows of cells under a row of headers.

    `align` has a letter for each column: r for figures, l for short words that must not break,
    and w for text that may wrap.
    """

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]


class Bar(NamedTuple):
    """One row of a bar chart. `figure` is the value as it is printed."""

    label: str
    value: float
    figure: str


@dataclass(frozen=True)
class Bars:
    """A chart of horizontal bars."""

    rows: Sequence[Bar]

    @property
    def full_scale(self) -> float:
        """The value that a bar of full length stands for. It is never 0."""
        return max((bar.value for bar in self.rows), default=0) or 1


Block: TypeAlias = Text | Facts | Table | Bars
# The blocks of a view that are about one subject. It may be empty.
Section: TypeAlias = list[Block]


def concatenate(sections: Iterable[Section]) -> list[Block]:
    """Join a view's sections, in their order."""
    return [block for section in sections for block in section]


def facts_if_any(rows: Iterable[Fact]) -> Section:
    """Make a `Facts` block, or no block if there are no rows."""
    facts = list(rows)
    return [Facts(facts)] if facts else []


def printable(text: str) -> str:
    """Spell out control characters, so that a name from a model cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable():
        return character
    return ascii(character).strip("'")
