"""Break text into lines between words, so that what a user may copy stays in one piece."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import IO

from rich.cells import cell_len

# What is never broken, though it has spaces. The last pattern is any other word.
_UNBROKEN = (
    r"\(?'.{,200}?'(?!\w)\S*",  # A name or a command in quotes.
    r"(?<=: )litegauge \S+ .* --?[a-z].*",  # A command that ends the text.
    r"\(?--[a-z-]+ [A-Z]*[^\sa-z]\S*",  # A flag with its number or its placeholder.
    r"\(?--[a-z-]+ \S+=\S+",  # A flag with a NAME=VALUE pair.
    r"\(?--(?:accelerator|backend|base|board|build|precision|target) \S+",  # Or with a name.
    r"[^\s/\\]*[/\\]\S*\w(?: [\w()-]+){1,3}(?:[/\\]|\.[a-z])\S*",  # A path with spaces.
    r"\S+",
)


def width_of(file: IO[str]) -> int | None:
    """The columns that COLUMNS sets, or else the terminal's. A pipe or a file has no width."""
    columns = os.environ.get("COLUMNS", "")
    if columns.isdecimal() and int(columns):
        return int(columns)
    try:
        return os.get_terminal_size(file.fileno()).columns or None
    except (OSError, ValueError):  # The second is what Windows raises for a file.
        return None


def wrapped(text: str, width: int, whole: Iterable[str] = ()) -> list[str]:
    """Break text into lines of at most `width` columns. What cannot be broken may exceed that.

    `whole` lists further phrases to keep in one piece.
    """
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for space, word in _words(text, whole):
        if lines and cell_len(lines[-1] + space + word) <= width:
            lines[-1] += space + word
        else:
            lines.append(word)
    return lines or [""]


def _words(text: str, whole: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each piece that must not be broken, after the spaces before it."""
    phrases = [rf"\S*{re.escape(phrase)}\S*" for phrase in whole if " " in phrase.strip()]
    for match in re.finditer(rf"(\s*)({'|'.join([*phrases, *_UNBROKEN])})", text):
        yield match[1], match[2]
