"""What `inputs` returns."""

from litegauge.execution.destination import CasesResult
from litegauge.tensors.input_info import InputInfo


class InputsResult(CasesResult, frozen=True, kw_only=True):
    """Each input with the range that it was drawn from, and why."""

    inputs: list[InputInfo]
