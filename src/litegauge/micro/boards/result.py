"""What `boards` returns."""

from litegauge.hardware.boards import Board
from litegauge.results.records import Result


class BoardsResult(Result, frozen=True, kw_only=True):
    """Boards that --board can name. Their figures are from their sources; none was measured."""

    boards: list[Board]
