"""What `inputs` returns."""

from litegauge.execution.cases_result import CasesResult
from litegauge.tensors.input_info import InputInfo


class InputsResult(CasesResult, frozen=True, kw_only=True):
    """The inputs that were made for a model, each with the range that it was drawn from and why.

    Their values, `cases` sets of them, are in `file`. If no file was written, the result that
    Python returns has them in `arrays`.
    """

    inputs: list[InputInfo]
