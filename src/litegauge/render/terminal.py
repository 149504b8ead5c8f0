"""Blocks on a terminal, or as plain text in a pipe."""

from collections.abc import Iterable, Iterator
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as Styled

from litegauge.render.blocks import Bars, Block, Facts, Table, Text, printable

_STYLES = {"plain": "", "heading": "bold", "good": "bold green", "bad": "bold red", "quiet": "dim"}
_GAP = 2
_BAR = 32
_NARROWEST = 8


def show(blocks: Iterable[Block], file: IO[str]) -> None:
    console = Console(file=file, highlight=False, markup=False, emoji=False)
    if not file.isatty():
        console.width = 80
    lines: list[Styled] = []
    previous = None
    for block in blocks:
        if previous and not (isinstance(previous, Text) and previous.tone == "heading"):
            lines.append(Styled())
        lines += _lines(block, console)
        previous = block
    for line in lines:
        line.rstrip()
    if console.is_terminal:
        console.print(Styled("\n").join(lines), soft_wrap=True)
    else:
        file.write("".join(f"{line.plain}\n" for line in lines))
    file.flush()


def _lines(block: Block, console: Console) -> Iterable[Styled]:
    match block:
        case Text(text, tone):
            return Styled(printable(text), _STYLES[tone]).wrap(console, console.width)
        case Facts(rows):
            return _grid(rows, "lw", console, indent=2)
        case Table(headers, align, rows):
            return _grid([headers, *rows], align, console, header=True)
        case Bars(rows):
            top = max((value for _, value, _ in rows), default=0) or 1
            full, trace = ("#", ".") if console.options.ascii_only else ("█", "▏")
            bars = [
                (label, words, full * round(_BAR * value / top) or trace * (value > 0))
                for label, value, words in rows
            ]
            return _grid(bars, "wrl", console, indent=2)


def _grid(
    rows: Iterable[Iterable[str]],
    align: str,
    console: Console,
    *,
    header: bool = False,
    indent: int = 0,
) -> Iterator[Styled]:
    """rich's Table cuts figures short when space is tight, and takes a millisecond a row."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    flexible = [i for i, kind in enumerate(align[: len(widths)]) if kind == "w"]
    for i in flexible:
        widths[i] = min(widths[i], console.width)
    for _ in range(indent + sum(widths) + _GAP * (len(widths) - 1) - console.width):
        if flexible and widths[widest := max(flexible, key=widths.__getitem__)] > _NARROWEST:
            widths[widest] -= 1
    for number, row in enumerate(cells):
        folded = [
            [part.plain.rstrip() for part in Styled(cell).wrap(console, width)]
            if cell_len(cell) > width
            else [cell]
            for cell, width in zip(row, widths, strict=True)
        ]
        for level in range(max(map(len, folded))):
            parts = [cell[level] if level < len(cell) else "" for cell in folded]
            padded = [
                pad + part if kind == "r" else part + pad
                for part, width, kind in zip(parts, widths, align, strict=True)
                for pad in [" " * (width - cell_len(part))]
            ]
            style = "bold underline" if header and number == 0 else ""
            yield Styled(" " * indent + (" " * _GAP).join(padded), style)
