"""Blocks on a terminal, or as plain text in a pipe."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import IO, NamedTuple

from rich.cells import cell_len, chop_cells

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable
from litegauge.render.wrapping import width_of, wrapped

_TONE_STYLES = {
    "plain": "",
    "heading": "bold",
    "lead": "bold",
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
_NARROWEST = {"w": 8, "n": 22}  # By a column's letter.
_NARROW_TEXT = 12  # Text is wrapped to this before any word or name is broken.
_GAP_MARK = ".."


class _Line(NamedTuple):
    text: str
    style: str = ""


def show(blocks: Iterable[Block], file: IO[str]) -> None:
    """Write blocks to a file: in colour if it is a terminal, and at its width if it has one."""
    ascii_only = not (getattr(file, "encoding", None) or "utf-8").lower().startswith("utf")
    lines = _spaced_lines(blocks, width_of(file) or _PIPE_WIDTH, ascii_only)
    if file.isatty() or os.environ.get("FORCE_COLOR"):
        _print_in_colour(lines, file)
    else:
        file.write("".join(f"{line.text}\n" for line in lines))
    file.flush()


def _print_in_colour(lines: Iterable[_Line], file: IO[str]) -> None:
    # Lazily, as importing these takes longer than a short benchmark.
    from rich.console import Console
    from rich.text import Text as StyledText

    styled = StyledText("\n").join(StyledText(line.text, line.style) for line in lines)
    Console(file=file).print(styled, soft_wrap=True)


def _spaced_lines(blocks: Iterable[Block], width: int, ascii_only: bool) -> Iterator[_Line]:
    """Yield the blocks' lines, with an empty one between blocks, but not after a heading."""
    needs_space = False
    for block in blocks:
        if needs_space:
            yield _Line("")
        yield from _lines(block, width, ascii_only)
        is_heading = isinstance(block, Text) and block.tone == "heading"
        needs_space = not is_heading


def _lines(block: Block, width: int, ascii_only: bool) -> Iterable[_Line]:
    match block:
        case Text(text, tone):
            return [_Line(line, _TONE_STYLES[tone]) for line in wrapped(printable(text), width)]
        case Facts(rows):
            return _grid(rows, "lw", width, indent=_INDENT)
        case Table(headers, align, rows):
            return _grid([headers, *rows], align, width, has_header=True)
        case Bars():
            return _grid(_bar_rows(block, ascii_only=ascii_only), "wrl", width, indent=_INDENT)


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
    line_width: int,
    *,
    has_header: bool = False,
    indent: int = 0,
) -> Iterator[_Line]:
    """Lay out rows in columns. `align` is as in `Table`.

    rich's own Table cuts figures short when space is tight, and takes a millisecond a row.
    """
    printable_rows = [list(map(printable, row)) for row in rows]
    columns = [[row[column] for row in printable_rows] for column in range(len(align))]
    widths = _column_widths(columns, align, line_width - indent)
    for position, letter in enumerate(align):
        if letter == "n":
            columns[position] = _shortened(columns[position], widths[position])
    for number, row in enumerate(zip(*columns, strict=True)):
        style = _HEADER_STYLE if has_header and number == 0 else ""
        for line in _row_lines(row, widths, align):
            yield _Line((" " * indent + line).rstrip(), style)


def _column_widths(columns: Sequence[Sequence[str]], align: str, room: int) -> list[int]:
    """Give each column room for its widest cell, then narrow those that allow it until all fit.

    Text is first wrapped between its words. Only if that is not enough are words broken.
    """
    widths = []
    word_widths = {}
    for position, (column, letter) in enumerate(zip(columns, align, strict=True)):
        width = max(map(cell_len, column), default=0)
        widths.append(min(width, room) if letter in "wn" else width)
        if letter == "w":
            words = {word for cell in column for word in cell.split()}
            word_widths[position] = max([_NARROW_TEXT, *map(cell_len, words)])
    narrowest = {at: _NARROWEST[letter] for at, letter in enumerate(align) if letter in _NARROWEST}

    excess = sum(widths) + _COLUMN_GAP * (len(widths) - 1) - room
    for floors in (word_widths, narrowest):
        while excess > 0:
            wide = [position for position, floor in floors.items() if widths[position] > floor]
            if not wide:
                break
            widths[max(wide, key=lambda position: widths[position])] -= 1
            excess -= 1
    return widths


def _shortened(names: list[str], width: int) -> list[str]:
    """Take the middle out of the names that are too long, unless two would then look alike."""
    end = (width - len(_GAP_MARK)) // 2
    start = width - len(_GAP_MARK) - end
    short = [
        name if len(name) <= width else f"{name[:start]}{_GAP_MARK}{name[-end:]}" for name in names
    ]
    return short if len(set(short)) == len(set(names)) else names


def _row_lines(row: Sequence[str], widths: Sequence[int], align: str) -> Iterator[str]:
    """Yield one row as lines of text: several if a cell has to wrap."""
    cell_lines = [_folded(cell, width) for cell, width in zip(row[:-1], widths, strict=False)]
    # In the last column, a long path can run over the edge and stay in one piece.
    cell_lines.append(wrapped(row[-1], widths[-1]))
    for side_by_side in zip_longest(*cell_lines, fillvalue=""):
        padded = map(_padded, side_by_side, widths, align)
        yield (" " * _COLUMN_GAP).join(padded)


def _folded(cell: str, width: int) -> list[str]:
    """Wrap a cell, and break whatever is still too long."""
    if cell_len(cell) <= width:
        return [cell]
    return [piece for line in wrapped(cell, width) for piece in chop_cells(line, width)]


def _padded(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if align == "r" else text + padding
