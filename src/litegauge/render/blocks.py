"""Blocks: the paragraphs, tables and bar charts that a view is made of.

Their text is plain. Each format does its own escaping.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct


class Text(Struct, frozen=True):
    """A paragraph or a heading. A view's answer has the tone 'good' or 'bad', or else 'lead'."""

    text: str
    tone: Literal["plain", "heading", "lead", "good", "bad", "quiet"] = "plain"


class Cut(Struct, frozen=True):
    """How to choose among the rows of a block that can be long. --top sets their number.

    Attributes:
        noun: What a row is, such as "op".
        top: How many rows are shown by default.
        weights: One for each row, of which the heaviest are shown. Without them, the first are.
        names: What a warning would call each row: an op's index, or any other name.
        summary: Sums up the rows that are left out, given their positions.
        plural: That of `noun`, unless it only adds an s.
    """

    noun: str
    top: int = 20
    weights: Sequence[float] = ()
    names: Sequence[int | str] = ()
    summary: Callable[[Sequence[int]], str] | None = None
    plural: str = ""


Fact: TypeAlias = tuple[str, str]  # A label and its value.


class Facts(Struct, frozen=True):
    """Labelled values, one to a line."""

    rows: Sequence[Fact]
    cut: Cut | None = None


class Table(Struct, frozen=True):
    """Rows of cells under a row of headers.

    `align` has a letter for each column: r for figures, l for short words that must not break,
    w for text that may wrap, and n for names, which lose their middle if a terminal is too narrow.
    """

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    cut: Cut | None = None


class Bar(NamedTuple):
    """One row of a bar chart. `figure` is the value as it is printed."""

    label: str
    value: float
    figure: str


class Bars(Struct, frozen=True):
    """A chart of horizontal bars."""

    rows: Sequence[Bar]
    cut: Cut | None = None

    @property
    def full_scale(self) -> float:
        """The value that a bar of full length stands for. It is never 0."""
        return max((bar.value for bar in self.rows), default=0) or 1


Block: TypeAlias = Text | Facts | Table | Bars
# The blocks of a view that are about one subject. It may be empty.
Section: TypeAlias = list[Block]


class Details(Struct, frozen=True):
    """Blocks that a command shows only with --details. `subject` ends "--details adds ..."."""

    subject: str
    blocks: Sequence[Block]


Part: TypeAlias = Block | Details


def concatenate(sections: Iterable[Section]) -> list[Block]:
    """Join a view's sections, in their order."""
    return [block for section in sections for block in section]


def facts_if_any(rows: Iterable[Fact], cut: Cut | None = None) -> Section:
    """Make a `Facts` block, or no block if there are no rows."""
    facts = list(rows)
    return [Facts(facts, cut)] if facts else []


def printable(text: str) -> str:
    """Spell out control characters, so that a name from a model cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable():
        return character
    return ascii(character).strip("'")
