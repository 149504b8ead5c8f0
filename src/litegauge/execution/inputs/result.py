"""What `inputs` returns."""

from litegauge.execution.cases_result import CasesResult
from litegauge.results.table import MainTable
from litegauge.tensors.input_info import InputInfo

_COLUMNS = (
    "name",
    "type",
    "shape",
    "size_bytes",
    "source",
    "file",
    "low",
    "high",
    "reason",
)


class InputsResult(CasesResult, frozen=True, kw_only=True):
    """The inputs that were made for a model, each with the range that it was drawn from and why.

    Their values, `cases` sets of them, are in `file`. If no file was written, the result that
    Python returns has them in `arrays`.
    """

    inputs: list[InputInfo]

    def _table(self) -> MainTable:
        return MainTable(self.inputs, _COLUMNS)
