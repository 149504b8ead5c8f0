"""What `boards` returns."""

from litegauge.hardware.boards import Board
from litegauge.results.records import Result
from litegauge.results.table import MainTable


class BoardsResult(Result, frozen=True, kw_only=True):
    """Boards that --board can name. Their figures are from their sources; none was measured."""

    boards: list[Board]

    def _table(self) -> MainTable:
        columns = [name for name in Board.__struct_fields__ if name != "sources"]
        return MainTable(self.boards, columns)
