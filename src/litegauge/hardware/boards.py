"""The boards that --board can name, from `data/boards.csv`."""

import functools
import re
from collections.abc import Mapping

from litegauge.hardware.tables import read_table
from litegauge.results.records import Record


class Board(Record, frozen=True, kw_only=True):
    """A board as its makers and its build tools describe it. A size that is unknown is null.

    `ram_bytes` is the largest block of internal RAM. It is a ceiling: the application's data and
    stacks come out of it too, as its code comes out of `flash_bytes`. `build` is how its usual
    tools compile. `sources` says where each figure is from, as repository:path or an address.
    """

    name: str
    title: str
    chip: str
    core: str
    clock_hz: int
    ram_bytes: int
    psram_bytes: int | None
    flash_bytes: int | None
    target: str
    build: str
    note: str | None
    sources: dict[str, str]


@functools.cache
def all_boards() -> dict[str, Board]:
    """Every board, by its name."""
    return {row["board"]: _board(row) for row in read_table("boards.csv")}


def spelling(name: str) -> str:
    """Reduce a name to what all its spellings share: ESP32-S3, esp32_s3 and esp32s3 are one."""
    return re.sub("[^a-z0-9]", "", name.lower().replace("+", "plus"))


def boards_like(text: str) -> list[Board]:
    """The boards whose chip or core the text names, or else those with it in any of their names."""
    exact = boards_with_chip_or_core(text)
    if exact:
        return exact
    wanted = spelling(text)
    found = []
    for board in all_boards().values():
        names = (board.name, board.title, board.chip, board.core, board.target)
        if wanted and any(wanted in spelling(name) for name in names):
            found.append(board)
    return found


def boards_with_chip_or_core(name: str) -> list[Board]:
    """The boards that have exactly this chip or this core."""
    wanted = spelling(name)
    boards = all_boards().values()
    return [board for board in boards if wanted in (spelling(board.chip), spelling(board.core))]


def _board(row: Mapping[str, str]) -> Board:
    sources = {
        "clock_hz": row["mhz_source"],
        "ram_bytes": row["sram_source"],
        "psram_bytes": row["psram_source"],
        "flash_bytes": row["flash_source"],
    }
    return Board(
        name=row["board"],
        title=row["name"],
        chip=row["chip"],
        core=row["core"],
        clock_hz=int(row["mhz"]) * 1_000_000,
        ram_bytes=int(row["sram"]),
        psram_bytes=int(row["psram"]) if row["psram"] else None,
        flash_bytes=int(row["flash"]) if row["flash"] else None,
        target=row["target"],
        build=row["build"],
        note=row["note"] or None,
        sources={figure: source for figure, source in sources.items() if source},
    )
