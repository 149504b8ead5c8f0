"""What `run` returns."""

from litegauge.execution.destination import CasesResult
from litegauge.results.records import Machine, Record
from litegauge.tensors.input_info import InputInfo


class OutputInfo(Record, frozen=True):
    """An output as it was written.

    `shape` and `first_values` are the first case's. `min` and `max` span the finite real numbers
    of all cases. In `first_values`, what JSON has no number for is text.
    """

    name: str
    type: str
    shape: list[int]
    min: int | float | None
    max: int | float | None
    non_finite: int
    first_values: list[int | float | str]


class RunResult(CasesResult, frozen=True, kw_only=True):
    """What went in and what came out. `runtime_host` is the machine that ran the model."""

    label: str
    runtime_host: Machine
    inputs: list[InputInfo]
    outputs: list[OutputInfo]
