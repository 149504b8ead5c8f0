"""Blocks on a terminal, or as plain text in a pipe."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as StyledText

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable

_TONE_STYLES = {
    "plain": "",
    "heading": "bold",
    "good": "bold green",
    "bad": "bold red",
    "quiet": "dim",
}
_HEADER_STYLE = "bold underline"

# Widths, in characters.
_PIPE_WIDTH = 80
_COLUMN_GAP = 2
_INDENT = 2
_BAR_LENGTH = 32
_NARROWEST_COLUMN = 8


def show(blocks: Iterable[Block], file: IO[str]) -> None:
    """Write blocks to a file: in colour and at its own width if it is a terminal."""
    console = Console(file=file, highlight=False, markup=False, emoji=False)
    if not file.isatty():
        console.width = _PIPE_WIDTH
    lines = list(_spaced_lines(blocks, console))
    for line in lines:
        line.rstrip()  # In place, unlike a string's.
    if console.is_terminal:
        console.print(StyledText("\n").join(lines), soft_wrap=True)
    else:
        file.write("".join(f"{line.plain}\n" for line in lines))
    file.flush()


def _spaced_lines(blocks: Iterable[Block], console: Console) -> Iterator[StyledText]:
    """Yield the blocks' lines, with an empty one between blocks, but not after a heading."""
    needs_space = False
    for block in blocks:
        if needs_space:
            yield StyledText()
        yield from _lines(block, console)
        is_heading = isinstance(block, Text) and block.tone == "heading"
        needs_space = not is_heading


def _lines(block: Block, console: Console) -> Iterable[StyledText]:
    match block:
        case Text(text, tone):
            return StyledText(printable(text), _TONE_STYLES[tone]).wrap(console, console.width)
        case Facts(rows):
            return _grid(rows, "lw", console, indent=_INDENT)
        case Table(headers, align, rows):
            return _grid([headers, *rows], align, console, has_header=True)
        case Bars():
            rows_with_bars = _bar_rows(block, ascii_only=console.options.ascii_only)
            return _grid(rows_with_bars, "wrl", console, indent=_INDENT)


def _bar_rows(chart: Bars, *, ascii_only: bool) -> Iterator[Sequence[str]]:
    full = "#" if ascii_only else "█"
    sliver = "." if ascii_only else "▏"
    full_scale = chart.full_scale
    for bar in chart.rows:
        drawn = full * round(_BAR_LENGTH * bar.value / full_scale)
        if not drawn and bar.value > 0:
            drawn = sliver
        yield bar.label, bar.figure, drawn


def _grid(
    rows: Iterable[Iterable[str]],
    align: str,
    console: Console,
    *,
    has_header: bool = False,
    indent: int = 0,
) -> Iterator[StyledText]:
    """Lay out rows in columns. `align` is as in `Table`.

    rich's own Table cuts figures short when space is tight, and takes a millisecond a row.
    """
    printable_rows = [list(map(printable, row)) for row in rows]
    widths = _column_widths(printable_rows, align, console.width, indent)
    for number, row in enumerate(printable_rows):
        style = _HEADER_STYLE if has_header and number == 0 else ""
        for line in _row_lines(row, widths, align, console):
            yield StyledText(" " * indent + line, style)


def _column_widths(
    rows: Sequence[Sequence[str]], align: str, line_width: int, indent: int
) -> list[int]:
    """Give each column room for its widest cell, then narrow those that may wrap until all fit."""
    widths = []
    wrapping = []
    for column, letter in enumerate(align):
        width = max((cell_len(row[column]) for row in rows), default=0)
        if letter == "w":
            wrapping.append(column)
            width = min(width, line_width)
        widths.append(width)

    excess = indent + sum(widths) + _COLUMN_GAP * (len(widths) - 1) - line_width
    while wrapping and excess > 0:
        widest = max(wrapping, key=lambda column: widths[column])
        if widths[widest] <= _NARROWEST_COLUMN:
            break
        widths[widest] -= 1
        excess -= 1
    return widths


def _row_lines(
    row: Sequence[str], widths: Sequence[int], align: str, console: Console
) -> Iterator[str]:
    """Yield one row as lines of text: several if a cell has to wrap."""
    cell_lines = [_wrapped(cell, width, console) for cell, width in zip(row, widths, strict=True)]
    for side_by_side in zip_longest(*cell_lines, fillvalue=""):
        padded = map(_padded, side_by_side, widths, align)
        yield (" " * _COLUMN_GAP).join(padded)


def _wrapped(cell: str, width: int, console: Console) -> list[str]:
    if cell_len(cell) <= width:
        return [cell]
    return [line.plain.rstrip() for line in StyledText(cell).wrap(console, width)]


def _padded(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if align == "r" else text + padding
