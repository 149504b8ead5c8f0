"""The view of `boards`: a table of several, or all that is known of one."""

from collections.abc import Iterator

from litegauge.hardware.boards import Board
from litegauge.micro.boards.result import BoardsResult
from litegauge.render.blocks import Block, Cut, Facts, Table, Text
from litegauge.units import counted, megahertz, size

_TOP_BOARDS = 50
_CEILING = (
    "RAM is the largest internal block. RAM and flash are ceilings: the application needs some of "
    "each."
)


def view(result: BoardsResult) -> Iterator[Block]:
    """Yield the boards, and what their sizes mean."""
    if len(result.boards) == 1:
        yield from _one_board(result.boards[0])
    else:
        count = counted(len(result.boards), "board")
        yield Text(f"Found {count}; give a name from the first column to --board.", "lead")
        headers = ("board", "chip", "MHz", "RAM", "PSRAM", "flash", "target")
        rows = [_row(board) for board in result.boards]
        yield Table(headers, "llrrrrl", rows, Cut("board", _TOP_BOARDS))
    yield Text(_CEILING, "quiet")


def _row(board: Board) -> tuple[str, ...]:
    sizes = (board.ram_bytes, board.psram_bytes, board.flash_bytes)
    clock = f"{board.clock_hz / 1e6:g}"
    return board.name, board.chip, clock, *map(_short_size, sizes), board.target


def _short_size(count: int | None) -> str:
    """A size such as 256K or 7.75M, as data sheets write it, so that a row fits 80 columns."""
    if not count:
        return "?" if count is None else "-"
    return f"{count / 2**20:.3g}M" if count >= 2**20 else f"{count // 2**10}K"


def _one_board(board: Board) -> Iterator[Block]:
    flash = f" and {size(board.flash_bytes)} of flash" if board.flash_bytes else ""
    memory = f"{size(board.ram_bytes)} of RAM{flash}"
    clock = megahertz(board.clock_hz)
    yield Text(f"{board.name} is the {board.title}, with {memory} at {clock}.", "lead")
    rows = [
        ("chip", f"{board.chip} ({board.core})"),
        ("target", f"{board.target}, {board.build} build"),
        ("clock", megahertz(board.clock_hz) + _source(board, "clock_hz")),
        ("RAM", _bytes(board.ram_bytes) + _source(board, "ram_bytes")),
        ("PSRAM", _bytes(board.psram_bytes) + _source(board, "psram_bytes")),
        ("flash", _bytes(board.flash_bytes) + _source(board, "flash_bytes")),
    ]
    if board.note:
        rows.append(("note", board.note))
    yield Facts(rows)


def _bytes(count: int | None) -> str:
    if not count:
        return "unknown" if count is None else "none"
    return f"{count:,} bytes ({size(count)})"


def _source(board: Board, figure: str) -> str:
    source = board.sources.get(figure)
    return f", from {source}" if source else ""
