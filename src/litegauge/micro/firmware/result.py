"""What `firmware` returns."""

from litegauge.results.records import Result
from litegauge.results.table import MainTable


class FirmwareResult(Result, frozen=True, kw_only=True):
    """The runner's source files, and what they link. `model` is the one in flash, or null.

    `files` are all the paths. `kept` are those among them that were left as the user edited them.
    `sketch` is the one that the Arduino IDE opens. `ops` are the ops to register, of which an
    older TFLite Micro leaves out those that it lacks. `ram_bytes` is null if each port chooses.
    """

    folder: str
    files: list[str]
    kept: list[str]
    sketch: str
    ops: list[str]
    ram_bytes: int | None

    def _table(self) -> MainTable:
        items = [{"file": file, "kept": file in self.kept} for file in self.files]
        return MainTable(items, ["file", "kept"])
